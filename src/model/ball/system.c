/* The ball's equations, as the integrators of solve/ take them. */
#include "model/ball/ball.h"
#include "model/ball/equations.h"
#include "model/ball/forces.h"

#define SYSTEM ball
#define SYSTEM_PARAMS BALL_PARAMS
#define SYSTEM_RESULTS BALL_RESULTS
#define SYSTEM_FRAME BALL_FRAME
#define SYSTEM_ADMITS
#define SYSTEM_CONSTRAINED
#define SYSTEM_WATCHES
#define SYSTEM_PARTS 2

/* Round, undamped balls with exact kinematics, on a street of one harmonic */
#define SYSTEM_SHORTCUTS(X, any)                                                                   \
    X(!(any).uneven && !(any).arc_length && !(any).damped && (any).harmonics <= 1,                 \
      (struct needs){.round = true, .exact = true, .harmonics = 1})

/* Magnitudes are squared, which makes them smooth. */
enum {
    REACTION2,
    HEIGHT,
    DISTANCE2,
    PEAKS,
    PULL = PEAKS,
    TANGENTIAL2,
    WATCHED,
};

struct system {
    struct ball ball;
    wide steady_pace;
};

struct scratch {
    struct anchor anchor_x, anchor_z;
    struct contact at;
    struct rolling rolling;
    wide shaking;
};

struct notes {
    struct forces forces;
    wide low[2], high[2]; /* of x and z */
};

#include "solve/system.h"

#include "model/ball/setup.h"

static inline enum status system_admit(UNUSED const struct model *model, double *params,
                                       double *results) {
    return ball_admit(params, results);
}

static inline struct scales system_setup(struct system *system, const struct params *p) {
    setup_ball(&system->ball, p);
    system->steady_pace = setup_steady_pace(&system->ball);
    return setup_scales(&system->ball, p);
}

static inline state system_start(const struct system *system, const struct params *p) {
    return setup_state(&system->ball, p);
}

static inline void system_add_needs(struct needs *needs, const struct system *system,
                                    wide_mask lanes) {
    setup_needs(needs, &system->ball, lanes);
}

WIDE_INLINE void system_anchor(const struct system *system, struct scratch *scratch,
                               const state *y) {
    scratch->anchor_x = street_anchor(&system->ball.street, y->x);
    scratch->anchor_z = street_anchor(&system->ball.street, y->z);
}

/* There is a division in each part, and one in the rest. */
WIDE_INLINE void system_part(const struct system *system, struct needs needs,
                             struct scratch *scratch, int part, struct stage_kind kind, wide t,
                             const state *y) {
    const struct ball *ball = &system->ball;
    if (part == 1) {
        scratch->rolling = ball_rolling(ball, needs, &scratch->at, y->spin);
        return;
    }
    struct phase x, z;
    if (kind.anchored) {
        x = street_phase_near(&ball->street, &scratch->anchor_x, y->x);
        z = street_phase_near(&ball->street, &scratch->anchor_z, y->z);
    } else {
        x = street_phase(&ball->street, y->x);
        z = street_phase(&ball->street, y->z);
    }
    struct contact at = ball_contact(ball, needs, y, x, z);
    if (kind.rate_only)
        at.height = wide_all(0); /* which saves computing it */
    scratch->at = at;
    scratch->shaking = ball_shaking(ball, t);
}

WIDE_INLINE struct instant system_evaluate(const struct system *system, struct needs needs,
                                           const struct scratch *scratch, UNUSED wide t,
                                           const state *y) {
    const struct contact *at = &scratch->at;
    const struct motion motion =
        ball_motion(&system->ball, needs, at, &scratch->rolling, scratch->shaking, y);
    const wide pull = -vec3_dot(motion.reaction, at->n);
    const vec3 tangential = vec3_scale_add(pull, at->n, motion.reaction);
    const wide tangential2 = vec3_dot(tangential, tangential);
    return (struct instant){
        .rate = motion.rate,
        .energy = ball_energy(&system->ball, needs, at, y, &motion),
        .energy_rate = motion.energy_rate,
        .watched = {[REACTION2] = wide_fma(pull, pull, tangential2),
                    [HEIGHT] = at->height,
                    [DISTANCE2] = wide_fma(y->x, y->x, y->z * y->z),
                    [PULL] = pull,
                    [TANGENTIAL2] = tangential2},
    };
}

/* The contact point passes the street's finest bumps. */
WIDE_INLINE wide system_pace(const struct system *system, const state *rate) {
    const wide speed = wide_max(wide_abs(rate->x), wide_abs(rate->z));
    return wide_max(system->ball.street.finest * speed, system->steady_pace);
}

WIDE_INLINE state system_size2(const state *unit, const state *y) {
    const wide position = wide_fma(y->x, y->x, wide_fma(y->z, y->z, unit->x * unit->x));
    const wide spin = wide_fma(unit->spin.x, unit->spin.x, vec3_dot(y->spin, y->spin));
    return state_of(position, spin, wide_all(1), wide_all(0));
}

/* One Newton step takes the attitude back to unit length. */
WIDE_INLINE void system_project(state *y) {
    const wide length2 = quat_dot(y->attitude, y->attitude);
    y->attitude = quat_scale(wide_fma(wide_all(-0.5), length2, wide_all(1.5)), y->attitude);
}

WIDE_INLINE void system_project_offset(const state *y, state *offset) {
    const quat q = y->attitude;
    const wide stretch = quat_dot(offset->attitude, q) / quat_dot(q, q);
    offset->attitude.w = wide_fma(-stretch, q.w, offset->attitude.w);
    offset->attitude.v = vec3_scale_add(-stretch, q.v, offset->attitude.v);
}

static inline struct notes system_start_notes(const struct system *system, const struct params *p,
                                              const state *y) {
    const wide weight = (1 + system->ball.mu) * ball_field(&system->ball);
    return (struct notes){forces_start(weight, p->tolerance), {y->x, y->z}, {y->x, y->z}};
}

static inline void system_note(struct notes *notes, wide_mask lanes, const struct segment *segment,
                               const state *y, const wide *peaks, struct probe probe) {
    const struct force_samples samples = {
        segment->t, segment->h, segment->watched[PULL], segment->watched[TANGENTIAL2], probe, PULL};
    forces_add(&notes->forces, lanes, &samples, peaks[REACTION2]);
    for (int i = 0; i < 2; i++) {
        wide_update(&notes->low[i], lanes, wide_min(y->all[i], notes->low[i]));
        wide_update(&notes->high[i], lanes, wide_max(y->all[i], notes->high[i]));
    }
}

WIDE_INLINE quat orientation_of(const struct ball *ball, const state *y) {
    return quat_unit(quat_times(y->attitude, ball->body));
}

static inline void system_results(const struct system *system, const state *y, const wide *peaks,
                                  const struct notes *notes, struct results *results) {
    const struct ball *ball = &system->ball;
    const struct forces *forces = &notes->forces;
    const vec3 u = quat_turn(quat_conjugate(orientation_of(ball, y)), y->spin);
    results->normal_force_min = -ball->force_unit * forces->pull;
    results->reaction_max = ball->force_unit * wide_sqrt(peaks[REACTION2]);
    results->liftoff_time = forces->liftoff_time;
    results->friction_required =
        wide_select(forces->pull > 0, wide_all(INFINITY), wide_sqrt(forces->friction2));
    results->height_max = peaks[HEIGHT];
    results->distance_max = wide_sqrt(peaks[DISTANCE2]);
    results->final_x = y->x;
    results->final_z = y->z;
    results->final_u1 = u.x;
    results->final_u2 = u.y;
    results->final_u3 = u.z;
}

static inline void system_frame(const struct system *system, struct needs needs, wide t,
                                const state *y, struct frame *frame) {
    const struct ball *ball = &system->ball;
    struct scratch now;
#pragma GCC unroll 4
    for (int part = 0; part < SYSTEM_PARTS; part++)
        system_part(system, needs, &now, part, (struct stage_kind){0}, t, y);
    const struct motion motion = ball_motion(ball, needs, &now.at, &now.rolling, now.shaking, y);
    frame->x = y->x;
    frame->y = now.at.height;
    frame->z = y->z;
    frame->orientation = orientation_of(ball, y);
    frame->u = quat_turn(quat_conjugate(frame->orientation), y->spin);
    frame->centre = vec3_scale_add(ball->radius, now.at.n, (vec3){y->x, now.at.height, y->z});
    frame->observer = vec3_scale_add(ball->radius, motion.d, frame->centre);
    frame->reaction = vec3_scale(ball->force_unit, motion.reaction);
    frame->normal_force = ball->force_unit * vec3_dot(motion.reaction, now.at.n);
}

static void system_record_series(const struct params *p, const struct notes *notes, int lane,
                                 struct feed *feed, struct job *job) {
    struct ball_params one;
    double low[2], high[2];
    wide_get_lane((double *)&one, p, WIDES_IN(*p), lane);
    wide_get_lane(low, notes->low, 2, lane);
    wide_get_lane(high, notes->high, 2, lane);
    ball_record_street(&one, low, high, feed, job);
}

#include "solve/solver.h"
