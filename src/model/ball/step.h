/* One Runge-Kutta step for several packs of lanes, each lane with its own step size. */
#ifndef ROLLSWEEP_BALL_STEP_H
#define ROLLSWEEP_BALL_STEP_H

#include "model/ball/span.h"
#include "model/ball/verner.h"

/* The street's phase near the middle of a step. The inner stages turn it by a short series, which
 * is exact to the method's order and much quicker than a sine and cosine of their own. */
struct anchor {
    wide angle;
    struct phase phase;
};

WIDE_INLINE struct phase anchor_turn(const struct anchor *anchor, wide frequency, wide s) {
    static const double S[] = {1 / 362880.0, -1 / 5040.0, 1 / 120.0, -1 / 6.0};
    static const double C[] = {1 / 40320.0, -1 / 720.0, 1 / 24.0, -1 / 2.0};
    const wide angle = wide_fma(frequency, s, -anchor->angle), angle2 = angle * angle;
    wide sine = wide_all(S[0]), cosine = wide_all(C[0]);
    for (int i = 1; i < 4; i++) {
        sine = wide_fma(sine, angle2, wide_all(S[i]));
        cosine = wide_fma(cosine, angle2, wide_all(C[i]));
    }
    sine = wide_fma(sine, angle * angle2, angle);
    cosine = wide_fma(cosine, angle2, wide_all(1));
    const struct phase from = anchor->phase;
    return (struct phase){wide_fma(from.cosine, sine, from.sine * cosine),
                          wide_fma(-from.sine, sine, from.cosine * cosine)};
}

/* A step under way: from y at time t to `end` at t + h. */
struct step {
    const struct ball *ball;
    wide t, h;
    state y, end;
    struct energy energy; /* at the end */
    struct span span;
    struct anchor anchors[POSITION_STATES];
    /* The stage in hand. */
    state stage;
    struct contact at;
    struct rolling rolling;
    wide shaking;
    state rates[VERNER_STAGES];
};

/* The span's node that each stage samples, or 0 for none. */
static const int step_samples[VERNER_STAGES] = {[10] = 1, [8] = 2, [12] = 3, [VERNER_END] = 4};

/* Components `first` up to `last` of a sum over the stages. */
WIDE_INLINE state step_sum(const struct step *step, const struct verner_sum *sum, int first,
                           int last) {
    state total;
    for (int i = first; i < last; i++)
        total.all[i] = sum->terms[0].weight * step->rates[0].all[i];
    for (int j = 1; j < sum->count; j++) {
        const wide weight = wide_all(sum->terms[j].weight);
        const state *rate = &step->rates[sum->terms[j].stage];
        for (int i = first; i < last; i++)
            total.all[i] = wide_fma(weight, rate->all[i], total.all[i]);
    }
    return total;
}

WIDE_INLINE void stage_reach(struct step *step, int stage, int first, int last) {
    const state slope = step_sum(step, &verner_stages[stage], first, last);
    for (int i = first; i < last; i++)
        step->stage.all[i] = wide_fma(step->h, slope.all[i], step->y.all[i]);
}

/* Each stage of a step gets its own copy of the sum, with constant weights and addresses. */
WIDE_INLINE void stage_start(struct step *step, int stage) {
    /* clang-format off */
#define COPY(each) case each: stage_reach(step, each, 0, MOVING_STATES); return;
    switch (stage) {
        COPY(1) COPY(2) COPY(3) COPY(4) COPY(5) COPY(6) COPY(7) COPY(8)
        COPY(9) COPY(10) COPY(11) COPY(12) COPY(13) COPY(14) COPY(15)
        default: stage_reach(step, stage, 0, MOVING_STATES);
    }
#undef COPY
    /* clang-format on */
}

WIDE_INLINE void step_anchor(struct step *step) {
    const struct street *street = &step->ball->street;
    for (int i = 0; i < POSITION_STATES; i++) {
        const wide middle = wide_fma(0.5 * step->h, step->rates[0].all[i], step->y.all[i]);
        step->anchors[i] =
            (struct anchor){street->frequency * middle, street_phase(street, middle)};
    }
}

WIDE_INLINE void stage_touch(struct step *step, struct needs needs, int stage) {
    const struct street *street = &step->ball->street;
    const state *y = &step->stage;
    stage_start(step, stage);
    struct phase x, z;
    if (stage == 0 || stage == VERNER_END) {
        x = street_phase(street, y->x);
        z = street_phase(street, y->z);
    } else {
        x = anchor_turn(&step->anchors[0], street->frequency, y->x);
        z = anchor_turn(&step->anchors[1], street->frequency, y->z);
    }
    struct contact at = ball_contact(step->ball, needs, y, x, z);
    if (!step_samples[stage])
        at.height = wide_all(0); /* which saves computing it */
    step->at = at;
    step->shaking =
        ball_shaking(step->ball, wide_fma(wide_all(verner_nodes[stage]), step->h, step->t));
}

WIDE_INLINE struct motion stage_move(struct step *step, struct needs needs, int stage) {
    const struct motion motion =
        ball_motion(step->ball, needs, &step->at, &step->rolling, step->shaking, &step->stage);
    for (int i = 0; i < MOVING_STATES; i++)
        step->rates[stage].all[i] = motion.rate.all[i];
    if (stage >= VERNER_WEIGHTED || stage == 0) {
        step->rates[stage].work = motion.rate.work;
        step->rates[stage].dissipated = motion.rate.dissipated;
        if (step_samples[stage])
            span_sample(&step->span, step_samples[stage], &step->at, &step->stage, &motion);
    }
    return motion;
}

WIDE_INLINE void stage_end(struct step *step, struct needs needs) {
    state *y = &step->stage;
    stage_reach(step, VERNER_END, MOVING_STATES, STATES);
    /* One Newton step takes the attitude back to unit length. */
    const wide length2 = quat_dot(y->attitude, y->attitude);
    y->attitude = quat_scale(wide_fma(wide_all(-0.5), length2, wide_all(1.5)), y->attitude);
    const struct motion motion = stage_move(step, needs, VERNER_END);
    step->energy = ball_energy(step->ball, needs, &step->at, y, &motion);
    step->end = *y;
}

/* A stage is one long chain of operations, with a division in each third. The steps take turns at
 * each third, so that the processor has another's work to do while one waits. */
WIDE_INLINE void stages_run(struct step *const *steps, int count, struct needs needs, int first,
                            int last) {
    for (int stage = first; stage <= last; stage++) {
        for (int i = 0; i < count && stage == 1; i++)
            step_anchor(steps[i]);
        for (int i = 0; i < count; i++)
            stage_touch(steps[i], needs, stage);
        for (int i = 0; i < count; i++)
            steps[i]->rolling =
                ball_rolling(steps[i]->ball, needs, &steps[i]->at, steps[i]->stage.spin);
        for (int i = 0; i < count; i++)
            if (stage == VERNER_END)
                stage_end(steps[i], needs);
            else
                stage_move(steps[i], needs, stage);
    }
}

/* Round, undamped balls with exact kinematics on a street of one harmonic get a copy without
 * branches. */
static void step_stages(struct step *const *steps, int count, struct needs needs, int first,
                        int last) {
    if (needs.uneven || needs.arc_length || needs.damped || needs.harmonics > 1)
        stages_run(steps, count, needs, first, last);
    else
        stages_run(steps, count, (struct needs){.round = true, .exact = true, .harmonics = 1},
                   first, last);
}

/* The estimated error of the step, over its length. */
WIDE_INLINE state step_error(const struct step *step) {
    return step_sum(step, &verner_error, 0, MOVING_STATES);
}

/* The square of that error, relative to the size of position, spin or attitude plus its unit. */
WIDE_INLINE wide step_error2(const struct step *step) {
    const state e = step_error(step);
    const state *y = &step->y;
    const wide radius = step->ball->radius;
    const wide position =
        wide_fma(e.x, e.x, e.z * e.z) / wide_fma(y->x, y->x, wide_fma(y->z, y->z, radius * radius));
    const wide spin =
        vec3_dot(e.spin, e.spin) / (step->ball->spin_unit2 + vec3_dot(y->spin, y->spin));
    return step->h * step->h * (position + spin + quat_dot(e.attitude, e.attitude)) *
           (1.0 / MOVING_STATES);
}

/* The fastest that bumps pass at the step's start, middle and end. */
WIDE_INLINE wide step_bump_rate(const struct step *step) {
    return wide_max(wide_max(ball_bump_rate(step->ball, &step->rates[0]),
                             ball_bump_rate(step->ball, &step->rates[8])),
                    ball_bump_rate(step->ball, &step->rates[VERNER_END]));
}

/* The factor for the next step size, about 0.8 error^(-1/8), given the error's square over the
 * tolerance's. It is between 0.1 and 4, and the least for NaN. */
WIDE_INLINE wide step_factor(wide error2) {
    wide power;
    const wide mantissa =
        wide_split(wide_max(wide_min(error2, wide_all(1e12)), wide_all(1e-14)), &power);
    const wide log2_error2 = power + mantissa - 1;
    const wide x =
        wide_fma(log2_error2, wide_all(-M_LN2 / (2 * VERNER_ERROR_POWER)), wide_all(-0.223));
    return wide_fma(x, wide_fma(x, wide_fma(x, wide_all(0.1), wide_all(0.5)), wide_all(1)),
                    wide_all(1));
}

/* The solution within a step, as a polynomial in the fraction of the step. */
struct interpolant {
    state powers[VERNER_DENSE_DEGREE];
};

static void step_interpolant(struct step *step, struct needs needs,
                             struct interpolant *interpolant) {
    step_stages(&step, 1, needs, VERNER_END + 1, VERNER_STAGES - 1);
    for (int power = 0; power < VERNER_DENSE_DEGREE; power++)
        interpolant->powers[power] = step_sum(step, &verner_dense[power], 0, STATES);
}

static state step_interpolate(const struct step *step, const struct interpolant *interpolant,
                              wide t) {
    const wide elapsed = t - step->t, fraction = elapsed / step->h;
    const wide_mask at_end = elapsed >= step->h;
    state y;
    for (int i = 0; i < STATES; i++) {
        wide rate = interpolant->powers[VERNER_DENSE_DEGREE - 1].all[i];
        for (int power = VERNER_DENSE_DEGREE - 2; power >= 0; power--)
            rate = wide_fma(rate, fraction, interpolant->powers[power].all[i]);
        y.all[i] = wide_select(at_end, step->end.all[i], wide_fma(elapsed, rate, step->y.all[i]));
    }
    return y;
}

#endif
