/* What the ball notes along the way, and the results and frames that it gives. It is a part of
 * system.c, whose types it uses. */
#ifndef ROLLSWEEP_BALL_REPORT_H
#define ROLLSWEEP_BALL_REPORT_H

static inline struct notes system_start_notes(const struct system *system, const struct params *p,
                                              const state *y) {
    const wide weight = ball_field(&system->ball), never = wide_all(NAN);
    return (struct notes){
        forces_start(weight, p->tolerance),
        {.liftoff_time = never, .slip_time = never, .clearance_max = y->clearance},
        {y->x, y->z},
        {y->x, y->z},
    };
}

static inline void system_note(const struct system *system, struct notes *notes, wide_mask lanes,
                               const struct segment *segment, const state *y, const wide *peaks,
                               struct probe probe) {
    const struct ball *ball = &system->ball;
    const struct force_samples samples = {
        segment->t, segment->h, segment->watched[PULL], segment->watched[TANGENTIAL2], probe, PULL};
    /* Once a free ball has flown and slid, its forces can tell no more. */
    const struct episodes *e = &notes->episodes;
    const wide_mask told = ball->flying | ((e->flight_time > 0) & (e->slide_time > 0));
    if (wide_any(lanes & ~told))
        forces_add(&notes->forces, lanes & ~told, ~ball->sliding, &samples, peaks[REACTION2]);
    /* With events, a step may end a little past the lift-off. */
    wide_update(&notes->forces.pull, lanes & system_eventful(system),
                wide_min(notes->forces.pull, wide_all(0)));
    if (wide_any(lanes & ball->flying)) {
        wide clearance[NODES];
        for (int i = 0; i < NODES; i++)
            clearance[i] = -segment->watched[FIRST_GUARD + GUARD_CONTACT][i];
        extreme_raise(&notes->episodes.clearance_max, lanes & ball->flying, clearance);
        wide_update(&notes->episodes.penetration_max, lanes & ball->flying,
                    wide_max(-clearance[0], e->penetration_max));
    }
    for (int i = 0; i < 2; i++) {
        wide_update(&notes->low[i], lanes, wide_min(y->all[i], notes->low[i]));
        wide_update(&notes->high[i], lanes, wide_max(y->all[i], notes->high[i]));
    }
}

WIDE_INLINE quat orientation_of(const struct ball *ball, const state *y) {
    quat twist = {0};
    wide_sincos(y->twist, &twist.v.x, &twist.w);
    return quat_unit(quat_times(quat_times(y->attitude, twist), ball->body));
}

static inline void report_contact(const struct ball *ball, const struct notes *notes, wide t,
                                  struct results *results) {
    const struct forces *forces = &notes->forces;
    struct episodes e = notes->episodes;
    episodes_close(&e, ball, ball->free, t);
    const wide_mask eventful = ball->free | ball->stops;
    const wide liftoff_time = wide_select(eventful, e.liftoff_time, forces->liftoff_time);
    const wide_mask lifted = liftoff_time >= 0;
    const wide pull = wide_select(lifted, wide_max(forces->pull, wide_all(0)), forces->pull);
    const wide needed = wide_sqrt(forces->friction2);
    results->normal_force_min = -ball->force_unit * pull;
    results->liftoff_time = liftoff_time;
    results->friction_required = wide_select(
        ball->free, wide_select(e.slide_time > 0, ball->friction, wide_min(needed, ball->friction)),
        wide_select(lifted, wide_all(INFINITY), needed));

    const wide if_free = wide_select(ball->free, wide_all(1), wide_all(NAN));
    results->flight_fraction = if_free * ledger_relative(e.flight_time, t);
    results->slip_fraction =
        if_free * ledger_relative(wide_min(e.slide_time, t - e.flight_time), t);
    results->slip_time = e.slip_time;
    results->bounces = if_free * e.bounces;
    results->jams = if_free * e.jams;
    results->clearance_max = if_free * ball->radius * e.clearance_max;
    results->impulse_max = if_free * ball->force_unit * e.impulse_max;
    results->penetration_max = if_free * ball->radius * e.penetration_max;
}

static inline void system_results(const struct system *system, wide t, const state *y,
                                  const wide *peaks, const struct notes *notes,
                                  struct results *results) {
    const struct ball *ball = &system->ball;
    const quat orientation = orientation_of(ball, y);
    const vec3 u = quat_turn(quat_conjugate(orientation), y->spin);
    report_contact(ball, notes, t, results);
    results->reaction_max = ball->force_unit * wide_sqrt(peaks[REACTION2]);
    results->height_max = peaks[HEIGHT];
    results->distance_max = wide_sqrt(peaks[DISTANCE2]);
    results->final_x = y->x;
    results->final_z = y->z;
    results->final_u1 = u.x;
    results->final_u2 = u.y;
    results->final_u3 = u.z;
    results->final_qw = orientation.w;
    results->final_qx = orientation.v.x;
    results->final_qy = orientation.v.y;
    results->final_qz = orientation.v.z;
    results->final_time = t;
    results->off_curve_time = wide_select(pieces_outside(&ball->street_curve), t, wide_all(NAN));
}

WIDE_INLINE void frame_place(const struct ball *ball, const struct contact *at, const state *y,
                             struct frame *frame) {
    frame->y = contact_height(at);
    frame->centre = vec3_scale_add(ball->radius, contact_normal(at),
                                   (vec3){y->x, frame->y + frame->clearance, y->z});
}

static void frame_motion(const struct system *system, struct needs needs, wide t, const state *y,
                         struct frame *frame) {
    const struct ball *ball = &system->ball;
    struct scratch now = {0};
#pragma GCC unroll 16
    for (int part = 0; part < SYSTEM_PARTS; part++)
        system_part(system, needs, &now, part, (struct stage_kind){0}, t, y);
    const struct contact *at = &now.motion.at;
    struct response response = motion_held(&now.motion, ball, needs, y);
    if (needs.loose)
        loose_respond(&response, &now.loose, at, ball, needs, y);
    const vec3 n = contact_normal(at), along = vec3_scale_add(-vec3_dot(at->slip, n), n, at->slip);
    frame_place(ball, at, y, frame);
    frame->observer = vec3_scale_add(
        ball->radius, carried(ball, needs, y->attitude, ball->observer), frame->centre);
    frame->reaction = vec3_scale(ball->force_unit, response.reaction);
    frame->normal_force = ball->force_unit * vec3_dot(response.reaction, n);
    frame->velocity = vec3_scale(ball->radius, velocity_at(at, needs, y->spin, n));
    frame->slip = ball->radius * wide_sqrt(vec3_dot(along, along));
}

static inline void system_frame(const struct system *system, struct needs needs, wide t,
                                const state *y, frame_set wanted, struct frame *frame) {
    const struct ball *ball = &system->ball;
    frame->x = y->x;
    frame->z = y->z;
    frame->omega = y->spin;
    frame->clearance = ball->radius * y->clearance;
    frame->mode = ball_mode(ball);
    if (wanted & (FRAME_FIELD(orientation) | FRAME_FIELD(u))) {
        frame->orientation = orientation_of(ball, y);
        frame->u = quat_turn(quat_conjugate(frame->orientation), y->spin);
    }
    if (wanted & (FRAME_FIELD(observer) | FRAME_FIELD(reaction) | FRAME_FIELD(normal_force) |
                  FRAME_FIELD(velocity) | FRAME_FIELD(slip))) {
        frame_motion(system, needs, t, y, frame);
    } else if (wanted & (FRAME_FIELD(y) | FRAME_FIELD(centre))) {
        struct contact at = {0};
        contact_find(&at, ball, needs, y);
        frame_place(ball, &at, y, frame);
    }
}

static void system_record_series(const struct system *system, const struct params *p,
                                 const struct notes *notes, int lane, struct feed *feed,
                                 struct job *job) {
    struct ball_params one;
    double low[2], high[2];
    wide_get_lane((double *)&one, p, WIDES_IN(*p), lane);
    wide_get_lane(low, notes->low, 2, lane);
    wide_get_lane(high, notes->high, 2, lane);
    ball_record_street(&one, system->ball.street_curve.curve[lane], low, high, feed, job);
}

#endif
