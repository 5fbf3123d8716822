#include "model/cup/record.h"

static double frame_time(size_t frame, size_t frames, double duration) {
    return frame + 1 == frames ? duration : duration * (double)frame / (double)(frames - 1);
}

struct frame_row {
    COMMON_FRAME(AS_FIELD)
    struct world world;
};

struct impact_row {
    CUP_IMPACT(AS_FIELD)
    struct world world;
};

double record_energy_scale(const struct recorder *r, const struct run *run) {
    const struct plant *p = r->plant;
    const double scale =
        run->flight.tally.kinetic_max + p->mass[Q_X] * r->params->gravity * p->die_size;
    /* A weightless die that the shaking pins to a wall has only round-off for a scale. */
    return scale < p->mass[Q_X] * p->acceleration_max * p->closed ? 0 : scale;
}

static double relative(const struct recorder *r, double error) {
    return r->energy_scale > 0 ? error / r->energy_scale : 0;
}

static double energy_error(const struct recorder *r, const struct motion *m) {
    return relative(r, ledger_energy(r->plant, m) - ledger_balance(r->plant, m));
}

/* Edge i faces the bottom when the die is turned by -i quarter turns in the cup. */
static double lowest_edge(const struct motion *m) {
    return (double)(lround((m->q[Q_CUP] - m->q[Q_DIE]) * M_2_PI) & 3);
}

static double time_or_nan(double time) {
    return time < INFINITY ? time : NAN;
}

bool record_results(const struct recorder *r, const struct run *run, struct cup_results *results) {
    const struct motion *m = &run->flight.motion;
    const struct tally *t = &run->flight.tally;
    const struct world w = world_of(r->params, r->plant, m);
    const double range = t->energy_max - t->energy_min, final_error = fabs(energy_error(r, m));
    *results = (struct cup_results){
        .energy_error_max = real_max(relative(r, t->error_max), final_error),
        .energy_error_rms = relative(r, sqrt(t->error_square_integral / m->time)),
        .energy_error_final = final_error,
        .energy_initial = r->plant->energy_initial,
        .energy_spread = range > 0 ? range / fabs(t->energy_max) : 0,
        .work = m->work,
        .dissipated = m->dissipated,
        .steps = run_steps(run),
        .lyapunov_exponent = NAN,
        .predictable_time = NAN,
        .impacts = t->impacts,
        .impacts_bottom = t->wall_impacts[0],
        .impacts_right = t->wall_impacts[1],
        .impacts_top = t->wall_impacts[2],
        .impacts_left = t->wall_impacts[3],
        .first_impact_time = time_or_nan(t->first_impact_time),
        .impulse_max = t->impulse_max,
        .penetration_max = t->penetration_max,
        .contact_fraction = run->contact_time / m->time,
        .first_contact_time = time_or_nan(run->first_contact_time),
        .final_face = lowest_edge(m),
        .final_cup_x = w.cup.x,
        .final_cup_y = w.cup.y,
        .final_cup_angle = w.cup.angle,
        .final_cup_vx = w.cup_velocity.x,
        .final_cup_vy = w.cup_velocity.y,
        .final_cup_spin = w.cup_velocity.angle,
        .final_die_x = w.die.x,
        .final_die_y = w.die.y,
        .final_die_angle = w.die.angle,
        .final_die_vx = w.die_velocity.x,
        .final_die_vy = w.die_velocity.y,
        .final_die_spin = w.die_velocity.angle,
    };
    return isfinite(r->energy_scale + results->energy_error_max + results->energy_error_rms +
                    w.cup.x + w.cup.y + w.cup.angle + w.die.angle);
}

void record_first_times(const struct run *run, double *results) {
    results[offsetof(struct cup_results, first_impact_time) / sizeof(double)] =
        time_or_nan(run->flight.tally.first_impact_time);
    results[offsetof(struct cup_results, first_contact_time) / sizeof(double)] =
        time_or_nan(run->first_contact_time);
}

double record_next_time(const struct recorder *r) {
    const size_t frames = r->job->rows[SERIES_FRAMES];
    return r->frames + 1 < frames ? frame_time(r->frames, frames, r->params->duration) : INFINITY;
}

void record_frame(struct recorder *r, const struct motion *m) {
    const size_t frames = r->job->rows[SERIES_FRAMES];
    if (r->frames == frames)
        return;
    struct frame_row row = {
        .time = frame_time(r->frames++, frames, r->params->duration),
        .work = m->work,
        .dissipated = m->dissipated,
        .energy_error = energy_error(r, m),
        .world = world_of(r->params, r->plant, m),
    };
    row.kinetic = world_kinetic(r->params, r->plant, &row.world);
    row.potential = world_potential(r->params, &row.world);
    r->feed->record(r->feed, r->job, SERIES_FRAMES, (const double *)&row);
}

bool record_wants_impacts(const struct recorder *r) {
    return r->contacts < r->job->rows[SERIES_IMPACTS];
}

void record_impact(struct recorder *r, const struct motion *after, const struct impact *impact) {
    FOR_EACH_GAP(i, impact->gaps) {
        if (!record_wants_impacts(r))
            return;
        const int corner = gap_corner(i);
        const struct impact_row row = {
            .impact_time = after->time,
            .impact_corner = corner,
            .impact_wall = gap_wall(i),
            .impact_impulse = impact->impulse[i],
            .world = world_of(r->params, r->plant, after),
        };
        r->feed->record(r->feed, r->job, SERIES_IMPACTS, (const double *)&row);
        r->contacts++;
    }
}
