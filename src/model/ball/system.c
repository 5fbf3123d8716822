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
#define SYSTEM_PARTS (MOTION_PARTS + LOOSE_PARTS)
#define SYSTEM_EVENTS
#define SYSTEM_KNOTS
#define SYSTEM_PLACE 0 /* x */
#define system_place_pieces(system) (&(system)->ball.street_curve)
#define SYSTEM_LOG BALL_BOUNCE
#define SYSTEM_LOG_SERIES SERIES_BOUNCES

/* A rolling ball has neither clearance nor slip. */
#define DRIVING_STATES 9
#define CORE_STATES 10
#define system_moves_all(needs) ((needs).loose)

#define LEADING_STATES 2
#define system_leading_frame(needs)                                                                \
    (FRAME_FIELD(time) | FRAME_FIELD(x) | FRAME_FIELD(y) | FRAME_FIELD(z) |                        \
     ((needs).loose ? 0 : FRAME_FIELD(centre)))

/* The kinds of ball that get code of their own, if all lanes are of one and have no curves. A plain
 * ball is undamped, on a street of one harmonic. */
#define IS_USUAL(any) (!(any).curved && !(any).recorded)
#define IS_ROUND(any) (IS_USUAL(any) && !(any).uneven && !(any).arc_length)
#define IS_PLAIN(any) (IS_ROUND(any) && !(any).damped && (any).harmonics <= 1)
#define PLAIN .round = true, .exact = true, .harmonics = 1
#define GLUED(any) .damped = (any).damped, .harmonics = (any).harmonics
#define SYSTEM_SHORTCUTS(X, any)                                                                   \
    X(plain, IS_PLAIN(any) && !(any).guarded, (struct needs){PLAIN})                               \
    X(guarded, IS_PLAIN(any) && !(any).loose, (struct needs){PLAIN, .guarded = true})              \
    X(loose, IS_PLAIN(any), (struct needs){PLAIN, .guarded = true, .loose = true})                 \
    X(round, IS_ROUND(any) && !(any).guarded,                                                      \
      (struct needs){GLUED(any), .round = true, .exact = true})                                    \
    X(uneven, IS_USUAL(any) && !(any).guarded && !(any).round && !(any).arc_length,                \
      (struct needs){GLUED(any), .uneven = true, .exact = true})                                   \
    X(arc_length, IS_USUAL(any) && !(any).guarded && !(any).uneven && !(any).exact,                \
      (struct needs){GLUED(any), .round = true, .arc_length = true})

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
    struct anchor anchor_x, anchor_z, anchor_shaking;
    struct motion motion;
    struct loose loose;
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

WIDE_INLINE void system_anchor(const struct system *system, struct scratch *scratch, wide t,
                               const state *y) {
    const struct ball *ball = &system->ball;
    struct anchor *shaking = &scratch->anchor_shaking;
    scratch->anchor_x = street_anchor(&ball->street, y->x);
    scratch->anchor_z = street_anchor(&ball->street, y->z);
    shaking->angle = ball->shake_omega * t;
    wide_sincos(shaking->angle + ball->shake_phase, &shaking->phase.sine, &shaking->phase.cosine);
}

WIDE_INLINE void system_part(const struct system *system, struct needs needs,
                             struct scratch *scratch, int part, struct stage_kind kind, wide t,
                             const state *y) {
    const struct ball *ball = &system->ball;
    struct motion *motion = &scratch->motion;
    const wide k = ball->street.frequency;
    if (part == 0 && kind.anchored)
        contact_survey(&motion->at, ball, needs, y, phase_near(&scratch->anchor_x, k, y->x),
                       phase_near(&scratch->anchor_z, k, y->z), !kind.rate_only);
    else if (part == 0)
        motion_start(motion, ball, needs, t, y);
    else if (part < MOTION_PARTS)
        motion_continue(motion, ball, needs, part, y);
    else if (needs.loose)
        loose_continue(&scratch->loose, motion, ball, needs, part - MOTION_PARTS, y);
    if (part == 1 && kind.anchored) /* which fills the wait for a square root */
        motion->shaking = ball_shaking(
            ball, needs, t, phase_near(&scratch->anchor_shaking, ball->shake_omega, t).cosine);
}

/* N and T are the normal and tangential force, and R is the force that would keep the slip. */
WIDE_INLINE void ball_guards(const struct ball *ball, struct needs needs,
                             const struct scratch *scratch, vec3 R, wide N, wide T2, const state *y,
                             wide guards[GUARDS]) {
    const struct loose *loose = &scratch->loose;
    const wide pressing =
        needs.loose ? loose->flight.pressing : flight_of(&scratch->motion, ball, needs, y).pressing;
    guards[GUARD_CONTACT] = -wide_select(ball->free, pressing, N);
    wide_update(&guards[GUARD_SLIP], ball->free & ~ball->flying,
                wide_fma(-ball->friction, N, wide_sqrt(T2)));
    if (!needs.loose)
        return;
    wide_update(&guards[GUARD_CONTACT], ball->flying, -y->clearance);
    if (wide_any(ball->sliding))
        wide_update(&guards[GUARD_SLIP], ball->sliding,
                    sliding_last_speed(ball, y, in_axes(loose->mobility.axes, R)) - y->slip.y);
    if (wide_any(ball->sliding & ball->may_jam))
        wide_update(&guards[GUARD_JAM], ball->sliding & ball->may_jam,
                    sliding_jam(ball, y, &loose->mobility, pressing));
}

WIDE_INLINE struct instant system_evaluate(const struct system *system, struct needs needs,
                                           const struct scratch *scratch, struct stage_kind kind,
                                           UNUSED wide t, const state *y) {
    const struct ball *ball = &system->ball;
    const struct motion *motion = &scratch->motion;
    const struct contact *at = &motion->at;
    struct response response = motion_held(motion, ball, needs, y);
    const vec3 n = contact_normal(at), held = response.reaction;
    if (needs.loose)
        loose_respond(&response, &scratch->loose, at, ball, needs, y);
    const wide pull = -vec3_dot(response.reaction, n);
    const vec3 tangential = vec3_scale_add(pull, n, response.reaction);
    const wide tangential2 = vec3_dot(tangential, tangential);
    wide guards[GUARDS] = {wide_all(-1), wide_all(-1), wide_all(-1)};
    if (needs.guarded && !kind.rate_only)
        ball_guards(ball, needs, scratch, held, -pull, tangential2, y, guards);
    return (struct instant){
        .rate = response.rate,
        .energy = motion_energy(motion, ball, needs, y),
        .energy_leak = motion_energy_leak(motion, ball, needs, y),
        .watched = {[REACTION2] = wide_fma(pull, pull, tangential2),
                    [HEIGHT] = contact_height(at),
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
 * An offset in the length of its vector is none, and one in the twist is one in the attitude. */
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
    const wide zero = wide_all(0);
    const quat turn = quat_times(y->attitude, (quat){zero, {change->twist, zero, zero}});
    change->attitude = (quat){change->attitude.w + turn.w, vec3_add(change->attitude.v, turn.v)};
    change->twist = zero;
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
