/* The ball's equations, as the integrators of solve/ take them. */
#include "model/ball/ball.h"
#include "model/ball/forces.h"
#include "model/ball/jumps.h"

#define SYSTEM ball
#define SYSTEM_PARAMS BALL_PARAMS
#define SYSTEM_RESULTS BALL_RESULTS
#define SYSTEM_FRAME BALL_FRAME
#define SYSTEM_ADMITS
#define SYSTEM_CONSTRAINED
#define SYSTEM_WATCHES
#define SYSTEM_PARTS 5
#define SYSTEM_EVENTS
#define SYSTEM_KNOTS
#define SYSTEM_PLACE 0 /* x */
#define system_place_pieces(system) (&(system)->ball.street_curve)
#define SYSTEM_LOG BALL_BOUNCE
#define SYSTEM_LOG_SERIES SERIES_BOUNCES

/* A rolling ball has neither clearance nor slip. */
#define CORE_STATES 9
#define system_moves_all(needs) ((needs).loose)

/* Round, undamped balls with exact kinematics, on a street of one harmonic, without curves */
#define IS_PLAIN(any)                                                                              \
    (!(any).uneven && !(any).arc_length && !(any).damped && !(any).curved && !(any).recorded &&    \
     (any).harmonics <= 1)
#define PLAIN .round = true, .exact = true, .harmonics = 1
#define SYSTEM_SHORTCUTS(X, any)                                                                   \
    X(IS_PLAIN(any) && !(any).guarded, (struct needs){PLAIN})                                      \
    X(IS_PLAIN(any) && !(any).loose, (struct needs){PLAIN, .guarded = true})                       \
    X(IS_PLAIN(any), (struct needs){PLAIN, .guarded = true, .loose = true})

enum {
    GUARD_CONTACT, /* the ball lands, or leaves the street */
    GUARD_SLIP,    /* a slide begins or ends */
    GUARD_JAM,
    GUARDS,
};

/* Magnitudes are squared, which makes them smooth. */
enum {
    REACTION2,
    HEIGHT,
    DISTANCE2,
    PEAKS,
    PULL = PEAKS,
    TANGENTIAL2,
    FIRST_GUARD,
    WATCHED = FIRST_GUARD + GUARDS,
};

struct system {
    struct ball ball;
    wide steady_pace;
    wide_mask knotted;
};

struct scratch {
    struct anchor anchor_x, anchor_z;
    struct contact at;
    struct rolling rolling;
    wide shaking;
    /* Only if some lane is loose */
    struct motion motion;
    struct mobility mobility;
    wide pressing;
    struct sliding sliding;
};

struct notes {
    struct forces forces;
    struct episodes episodes;
    wide low[2], high[2]; /* of x and z */
};

#include "solve/system.h"

#include "model/ball/curves.h"
#include "model/ball/setup.h"

static inline enum status system_admit(const struct model *model, double *params, double *results) {
    return ball_admit(model->curves, params, results);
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

WIDE_INLINE void part_touch(const struct ball *ball, struct needs needs, struct scratch *scratch,
                            struct stage_kind kind, wide t, const state *y) {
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
    scratch->shaking = ball_shaking(ball, needs, t);
}

WIDE_INLINE void part_roll(const struct ball *ball, struct needs needs, struct scratch *scratch,
                           const state *y) {
    const struct rolling rolling = ball_rolling(ball, needs, &scratch->at, y);
    if (needs.loose) {
        WIDE_COPY(&scratch->rolling, &rolling);
    } else {
        scratch->rolling.contact_rate = rolling.contact_rate;
        scratch->rolling.n_rate = rolling.n_rate;
    }
}

WIDE_INLINE void part_hold(const struct ball *ball, struct needs needs, struct scratch *scratch,
                           const state *y) {
    const struct motion held =
        ball_motion(ball, needs, &scratch->at, &scratch->rolling, scratch->shaking, y);
    WIDE_COPY(&scratch->motion, &held);
}

WIDE_INLINE void part_respond(const struct ball *ball, struct needs needs, struct scratch *scratch,
                              const state *y) {
    const vec3 n = scratch->at.n;
    const struct body body = body_of(ball, needs, y, n, scratch->motion.d);
    scratch->pressing =
        body_pressing(ball, needs, &body, n, &scratch->rolling, scratch->motion.reaction);
    const struct mobility mobility = mobility_of(ball, &body, n, scratch->rolling.heading);
    WIDE_COPY(&scratch->mobility, &mobility);
}

/* Each part has a division, and the last three are only for balls that slide or fly. */
WIDE_INLINE void system_part(const struct system *system, struct needs needs,
                             struct scratch *scratch, int part, struct stage_kind kind, wide t,
                             const state *y) {
    const struct ball *ball = &system->ball;
    if (part == 0)
        part_touch(ball, needs, scratch, kind, t, y);
    else if (part == 1)
        part_roll(ball, needs, scratch, y);
    else if (part == 2 && needs.loose)
        part_hold(ball, needs, scratch, y);
    else if (part == 3 && needs.loose)
        part_respond(ball, needs, scratch, y);
    else if (part == 4 && needs.loose && wide_any(ball->sliding))
        scratch->sliding =
            sliding_of(ball, y, &scratch->mobility, scratch->motion.reaction, scratch->pressing);
}

/* The motion in the ball's mode. */
WIDE_INLINE struct motion ball_move(const struct ball *ball, struct needs needs,
                                    const struct scratch *scratch, const state *y) {
    if (!needs.loose)
        return ball_motion(ball, needs, &scratch->at, &scratch->rolling, scratch->shaking, y);
    return motion_loosened(&scratch->motion, ball, y, &scratch->rolling, &scratch->mobility,
                           &scratch->sliding);
}

/* N and T are the normal and tangential force. */
WIDE_INLINE void ball_guards(const struct ball *ball, struct needs needs,
                             const struct scratch *scratch, const struct motion *motion, wide N,
                             wide T2, const state *y, wide guards[GUARDS]) {
    wide pressing = scratch->pressing;
    if (!needs.loose) {
        const struct body body = body_of(ball, needs, y, scratch->at.n, motion->d);
        pressing =
            body_pressing(ball, needs, &body, scratch->at.n, &scratch->rolling, motion->reaction);
    }
    guards[GUARD_CONTACT] = -wide_select(ball->free, (1 + ball->mu) * pressing, N);
    wide_update(&guards[GUARD_SLIP], ball->free & ~ball->flying,
                wide_fma(-ball->friction, N, wide_sqrt(T2)));
    if (!needs.loose)
        return;
    wide_update(&guards[GUARD_CONTACT], ball->flying, -y->clearance);
    const vec3 R = in_axes(scratch->mobility.axes, scratch->motion.reaction);
    wide_update(&guards[GUARD_SLIP], ball->sliding, sliding_last_speed(ball, y, R) - y->slip.y);
    if (wide_any(ball->sliding & ball->may_jam))
        wide_update(&guards[GUARD_JAM], ball->sliding & ball->may_jam,
                    sliding_jam(ball, y, &scratch->mobility, pressing));
}

WIDE_INLINE struct instant system_evaluate(const struct system *system, struct needs needs,
                                           const struct scratch *scratch, struct stage_kind kind,
                                           UNUSED wide t, const state *y) {
    const struct contact *at = &scratch->at;
    const struct motion motion = ball_move(&system->ball, needs, scratch, y);
    const wide pull = -vec3_dot(motion.reaction, at->n);
    const vec3 tangential = vec3_scale_add(pull, at->n, motion.reaction);
    const wide tangential2 = vec3_dot(tangential, tangential);
    wide guards[GUARDS] = {wide_all(-1), wide_all(-1), wide_all(-1)};
    if (needs.guarded && !kind.rate_only)
        ball_guards(&system->ball, needs, scratch, &motion, -pull, tangential2, y, guards);
    return (struct instant){
        .rate = motion.rate,
        .energy = ball_energy(&system->ball, needs, at, y, &motion),
        .energy_leak = motion.energy_leak,
        .watched = {[REACTION2] = wide_fma(pull, pull, tangential2),
                    [HEIGHT] = at->height,
                    [DISTANCE2] = wide_fma(y->x, y->x, y->z * y->z),
                    [PULL] = pull,
                    [TANGENTIAL2] = tangential2,
                    [FIRST_GUARD + GUARD_CONTACT] = guards[GUARD_CONTACT],
                    [FIRST_GUARD + GUARD_SLIP] = guards[GUARD_SLIP],
                    [FIRST_GUARD + GUARD_JAM] = guards[GUARD_JAM]},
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

/* The heading matters by the slip that it turns, and an error in it also by the force meanwhile.
 * An offset in the length of its vector is none. */
WIDE_INLINE void system_weigh(const struct system *system, const state *y, bool error,
                              state *change) {
    const struct ball *ball = &system->ball;
    const wide x = y->slip.x, z = y->slip.z, speed = wide_abs(y->slip.y);
    vec3 weighed = change->slip;
    if (error) {
        const wide weight = speed / ball->spin_unit + 0.1 * ball->settling;
        weighed.x *= weight, weighed.z *= weight;
    } else {
        const wide angle = (x * weighed.z - z * weighed.x) / wide_fma(x, x, z * z);
        weighed.x = speed * angle, weighed.z = wide_all(0);
    }
    change->slip = vec3_select(ball->sliding, weighed, change->slip);
}

/* One Newton step takes the attitude back to unit length. */
WIDE_INLINE void system_project(state *y) {
    const wide length2 = quat_dot(y->attitude, y->attitude);
    y->attitude = quat_scale(wide_fma(wide_all(-0.5), length2, wide_all(1.5)), y->attitude);
}

WIDE_INLINE void system_project_offset(const struct system *system, const state *y, state *offset) {
    const quat q = y->attitude;
    const wide stretch = quat_dot(offset->attitude, q) / quat_dot(q, q);
    offset->attitude.w = wide_fma(-stretch, q.w, offset->attitude.w);
    offset->attitude.v = vec3_scale_add(-stretch, q.v, offset->attitude.v);

    const struct ball *ball = &system->ball;
    offset->clearance = wide_only(ball->flying, offset->clearance);
    offset->slip = vec3_select(ball->flying | ball->sliding, offset->slip, (vec3){0});
}

WIDE_INLINE wide_mask system_eventful(const struct system *system) {
    return system->ball.free | system->ball.stops;
}

static inline struct guards system_guards(const struct system *system,
                                          UNUSED const struct segment *segment, const state *y,
                                          const state *rate) {
    const struct ball *ball = &system->ball;
    const wide force = ball_force_noise(ball, y);
    return (struct guards){
        .noise = {wide_select(ball->flying, wide_all(0.01 * TOUCHING), force),
                  wide_select(ball->sliding, ball->precision * ball->spin_unit, force),
                  ball->precision},
        .slope = {-rate->clearance},
    };
}

/* Until its first jump, a ball that does not simply roll counts as flying. */
static inline void system_rewind(struct system *system, wide_mask lanes, const state *y) {
    const wide_mask rolls = (y->clearance == 0) & (vec3_dot(y->slip, y->slip) == 0);
    system->ball.sliding &= ~lanes;
    system->ball.flying = (system->ball.flying & ~lanes) | (lanes & ~rolls);
}

static struct jump system_jump(struct system *system, struct needs needs, struct notes *notes,
                               wide_mask lanes, wide guard, wide t, state *y) {
    struct ball *ball = &system->ball;
    struct episodes *episodes = &notes->episodes;
    const struct causes why = {guard == (double)GUARD_START, guard == (double)GUARD_CONTACT,
                               guard == (double)GUARD_SLIP, guard == (double)GUARD_JAM};
    wide_mask lifts = lanes & ~ball->free & why.contact;
    if (wide_any(lanes & ~ball->free & why.starts)) {
        const struct touch touch = touch_of(ball, needs, t, y);
        const wide_mask pulled =
            lanes & ~ball->free & why.starts & (touch.R.x < -touch.force_noise);
        wide_update(&notes->forces.pull, pulled, -touch.R.x);
        lifts |= pulled;
    }
    struct bounce bounce = {0};
    const wide jams = episodes->jams;
    const wide_mask bounces =
        ball_jump(ball, needs, lanes & ball->free, why, episodes, t, y, &bounce);
    const wide_mask stops = ball->stops & (lifts | (lanes & ball->flying));
    wide_update(&episodes->liftoff_time, stops, t);
    return (struct jump){
        .stops = stops,
        .logged = bounces,
        .next_event = wide_only(bounces & ball->flying, bounce.flight),
        .first_step = wide_only(ball->sliding, sliding_first_step(ball, y)),
        .branch = ball_mode(ball) + wide_only(bounces, wide_all(4)) + 8 * (episodes->jams - jams),
        .row = {t, y->x, y->z, ball->radius * bounce.speed, ball->force_unit * bounce.impulse,
                ball->force_unit * ball->radius * bounce.loss},
    };
}

#include "model/ball/report.h"

#include "solve/solver.h"
