/* One Runge-Kutta step for several packs of lanes, each lane with its own step size. */
#ifndef ROLLSWEEP_BALL_STEP_H
#define ROLLSWEEP_BALL_STEP_H

#include "model/ball/extremes.h"
#include "model/ball/verner.h"

/* A step under way: from y at time t to `end` at t + h. */
struct step {
    const struct ball *ball;
    struct needs needs;
    wide t, h;
    state y, end;
    struct energy energy; /* at the end */
    struct span span;
    state rates[VERNER_STAGES];
};

/* The span's node that each stage samples, or 0 for none. */
static const int step_samples[VERNER_STAGES] = {[10] = 1, [8] = 2, [12] = 3, [VERNER_END] = 4};

/* The first `count` components of a sum over the stages. */
WIDE_INLINE state step_sum(const struct step *step, const struct verner_sum *sum, int count) {
    state total = {.all = {{0}}};
    for (int j = 0; j < sum->count; j++) {
        const wide weight = wide_all(sum->terms[j].weight);
        const state *rate = &step->rates[sum->terms[j].stage];
#pragma GCC unroll 16
        for (int i = 0; i < count; i++)
            total.all[i] = wide_fma(weight, rate->all[i], total.all[i]);
    }
    return total;
}

WIDE_INLINE state step_to_stage(const struct step *step, int stage, int count) {
    state y = step_sum(step, &verner_stages[stage], count);
#pragma GCC unroll 16
    for (int i = 0; i < count; i++)
        y.all[i] = wide_fma(step->h, y.all[i], step->y.all[i]);
    return y;
}

WIDE_INLINE void step_inner_stage(struct step *step, struct needs needs, int stage) {
    const struct ball *ball = step->ball;
    const state y = step_to_stage(step, stage, MOVING_STATES);
    const wide t = wide_fma(wide_all(verner_nodes[stage]), step->h, step->t);
    const struct contact at = ball_contact(ball, needs, y.x, y.z);
    const struct motion motion = ball_motion(ball, needs, &at, ball_shaking(ball, t), &y);
    step->rates[stage] = motion.rate;
    if (step_samples[stage])
        span_sample(&step->span, step_samples[stage], &at, &y, motion.reaction);
}

WIDE_INLINE void step_end_stage(struct step *step, struct needs needs) {
    const struct ball *ball = step->ball;
    state y = step_to_stage(step, VERNER_END, STATES);
    /* One Newton step takes the attitude back to unit length. */
    const wide length2 = quat_dot(y.attitude, y.attitude);
    y.attitude = quat_scale(wide_fma(wide_all(-0.5), length2, wide_all(1.5)), y.attitude);
    const struct contact at = ball_contact(ball, needs, y.x, y.z);
    const wide shaking = ball_shaking(ball, step->t + step->h);
    const struct motion motion = ball_motion(ball, needs, &at, shaking, &y);
    step->end = y;
    step->rates[VERNER_END] = motion.rate;
    step->energy = ball_energy(ball, needs, &at, &y, &motion);
    span_sample(&step->span, SPAN_NODES - 1, &at, &y, motion.reaction);
}

/* The steps take turns at each stage, so that the processor has another's work to do while one
 * waits for a division. */
static void step_stages(struct step *const *steps, int count, int first, int last) {
    for (int stage = first; stage <= last; stage++)
        for (int i = 0; i < count; i++)
            if (stage == VERNER_END)
                step_end_stage(steps[i], steps[i]->needs);
            else
                step_inner_stage(steps[i], steps[i]->needs, stage);
}

/* The square of the error estimate, relative to 1 plus the size of position, spin or attitude. */
WIDE_INLINE wide step_error2(const struct step *step) {
    const state e = step_sum(step, &verner_error, MOVING_STATES);
    const state *y = &step->y;
    const wide position =
        wide_fma(e.x, e.x, e.z * e.z) / wide_fma(y->x, y->x, wide_fma(y->z, y->z, wide_all(1)));
    const wide spin = vec3_dot(e.spin, e.spin) / (1 + vec3_dot(y->spin, y->spin));
    return step->h * step->h * (position + spin + quat_dot(e.attitude, e.attitude)) *
           (1.0 / MOVING_STATES);
}

/* The factor for the next step size, about 0.8 error^(-1/9), given the error's square over the
 * tolerance's. It is between 0.1 and 4, and the least for NaN. */
WIDE_INLINE wide step_factor(wide error2) {
    wide power;
    const wide mantissa =
        wide_split(wide_max(wide_min(error2, wide_all(1e12)), wide_all(1e-14)), &power);
    const wide log2_error2 = power + mantissa - 1;
    const wide x = wide_fma(log2_error2, wide_all(-M_LN2 / (2 * VERNER_ORDER)), wide_all(-0.223));
    return wide_fma(x, wide_fma(x, wide_fma(x, wide_all(0.1), wide_all(0.5)), wide_all(1)),
                    wide_all(1));
}

/* The solution within a step, as a polynomial in the fraction of the step. */
struct interpolant {
    state powers[VERNER_DENSE_DEGREE];
};

static void step_interpolant(struct step *step, struct interpolant *interpolant) {
    step_stages(&step, 1, VERNER_END + 1, VERNER_STAGES - 1);
    for (int power = 0; power < VERNER_DENSE_DEGREE; power++)
        interpolant->powers[power] = step_sum(step, &verner_dense[power], STATES);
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
