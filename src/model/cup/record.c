#include "model/cup/record.h"

#include <string.h>

struct impact_row {
    CUP_IMPACT(AS_FIELD)
    struct world world;
};

static double energy_scale(const struct cup_case *c) {
    const struct system *sys = c->systems;
    const double scale =
        c->main.flight.ledger.kinetic_max + sys->mass[Q_X] * c->params.gravity * sys->die_size;
    /* A weightless die that the shaking pins to a wall has only round-off for a scale. */
    return scale < sys->mass[Q_X] * sys->acceleration_max * sys->closed ? 0 : scale;
}

/* Edge i faces the bottom when the die is turned by -i quarter turns in the cup. */
static double lowest_edge(const struct system *sys, const struct motion *m) {
    const long quarters = lround((m->q[Q_CUP] - m->q[Q_DIE]) * M_2_PI);
    return (double)((quarters + lround(sys->cup_quarters - sys->die_quarters)) & 3);
}

static struct shaking shaken_so_far(struct cup_case *c, const struct motion *m) {
    const struct system *sys = c->systems;
    return is_recorded(sys)
               ? cup_playback_since_start(sys, &c->playhead, time_shaken(sys, m))
               : shake_since_start(sys, first_wave(&c->params, sys), time_shaken(sys, m));
}

static struct world world_now(struct cup_case *c) {
    const struct motion *m = &c->main.flight.motion;
    return world_of(&c->params, c->systems, shaken_so_far(c, m), m);
}

static double time_or_nan(double time) {
    return time < INFINITY ? time : NAN;
}

#define FINAL(body, position, velocity)                                                            \
    .final_##body##_x = (position).x, .final_##body##_y = (position).y,                            \
    .final_##body##_angle = (position).angle, .final_##body##_vx = (velocity).x,                   \
    .final_##body##_vy = (velocity).y, .final_##body##_spin = (velocity).angle

bool cup_record_results(struct cup_case *c) {
    struct flight *f = &c->main.flight;
    const struct motion *m = &f->motion;
    const struct world w = world_now(c);
    const struct growth *growth = has_neighbour(c) ? &c->lyapunov.growth : NULL;
    double at_wall[WALLS];
    for (int wall = 0; wall < WALLS; wall++)
        at_wall[world_wall(c->systems, wall)] = f->impacts.at_wall[wall];
    struct cup_results results = {
        .work = m->work,
        .dissipated = m->dissipated,
        .steps = real_min(steps_taken(&c->main), c->params.max_steps),
        .lyapunov_exponent = growth ? growth_exponent(growth, 0, c->params.duration) : NAN,
        .predictable_time = growth ? growth->predictable_time[0] : NAN,
        .impacts = f->impacts.count,
        .impacts_bottom = at_wall[0],
        .impacts_right = at_wall[1],
        .impacts_top = at_wall[2],
        .impacts_left = at_wall[3],
        .first_impact_time = time_or_nan(f->impacts.first_time),
        .impulse_max = f->impacts.impulse_max,
        .penetration_max = f->penetration_max,
        .contact_fraction = c->main.contact_time / m->time,
        .first_contact_time = time_or_nan(c->main.first_contact_time),
        .final_face = lowest_edge(c->systems, m),
        .final_tilt = fabs(remainder(m->q[Q_DIE] - m->q[Q_CUP], M_PI_2)),
        .rest_time = time_or_nan(c->main.rest_time),
        .slip_fraction = c->main.slip_time / m->time,
        .jams = c->main.jams,
        FINAL(cup, w.cup, w.cup_velocity),
        FINAL(die, w.die, w.die_velocity),
    };
    book_step(c->systems, m, &f->ledger,
              0); /* the kernel books an impact only with the next step */
    const double scale = energy_scale(c);
    LEDGER_REPORT(&results, &f->ledger, scale, m->time, 1);
    memcpy(c->lane->job->results, &results, sizeof results);
    c->lane->frames.duration = c->params.duration;
    c->lane->frames.energy_scale = scale;
    return isfinite(scale + results.energy_error_max + results.energy_error_rms + w.cup.x +
                    w.cup.y + w.cup.angle + w.die.angle);
}

void cup_record_frame(struct cup_case *c, const struct motion *m) {
    cup_flush_frames(c);
    struct frame_row row = frame_of(&c->params, c->systems, shaken_so_far(c, m), m);
    row.energy_error =
        ledger_error(&c->main.flight.ledger, energy_of(c->systems, m), m->work, m->dissipated);
    frames_record(&c->lane->frames, (double *)&row);
}

void cup_flush_frames(struct cup_case *c) {
    if (c->queue.count > 0)
        c->compute_frames(&c->params, c->systems, &c->queue, c->lane->frames.window);
    c->queue.count = 0;
}

static void put_motion(struct frame_queue *queue, size_t i, const struct motion *m) {
#pragma GCC unroll 16
    for (int part = 0; part < MOTION_PARTS; part++)
        queue->motion[part][i] = ((const double *)m)[part];
}

static void put_recorded(struct cup_case *c, size_t i, struct motion m, double flight) {
    if (is_recorded(c->main.sys) && flight > 0)
        cup_playback_kick(c->main.sys, &m, flight, NULL);
    put_motion(&c->queue, i, &m);
    m.time += flight;
    const struct shaking s = shaken_so_far(c, &m);
    c->queue.once[i] = s.once;
    c->queue.twice[i] = s.twice;
}

void cup_queue_frame(struct cup_case *c, const struct motion *m, double flight, double time) {
    struct frame_queue *queue = &c->queue;
    if (queue->count == QUEUED_FRAMES || queue->sys != c->main.sys)
        cup_flush_frames(c);
    const size_t i = queue->count++;
    queue->sys = c->main.sys;
    if (is_recorded(c->systems))
        put_recorded(c, i, *m, flight);
    else
        put_motion(queue, i, m);
    queue->flight[i] = flight;
    queue->time[i] = time;
    c->lane->frames.next++;
}

void cup_record_impact(struct cup_case *c, int gap, double impulse) {
    if (!logs_impacts(c) || c->main.flight.motion.time < c->lane->job->rows_from)
        return;
    const struct impact_row row = {
        .impact_time = c->main.flight.motion.time,
        .impact_corner = world_corner(c->systems, gap_corner(gap)),
        .impact_wall = world_wall(c->systems, gap_wall(gap)),
        .impact_impulse = impulse,
        .world = world_now(c),
    };
    c->pool->feed->record(c->pool->feed, c->lane->job, SERIES_IMPACTS, (const double *)&row);
    c->impact_rows++;
}
