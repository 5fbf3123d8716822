#include "model/cup/simulation.h"

#include "model/cup/playback.h"

enum {
    MAX_CORRECTIONS = 8,   /* Newton steps; one is enough at the default tolerance */
    SEGMENT_SEARCHES = 20, /* of the kernel, which take about as long as one segment */
};

/* Over the die's size. A corner that may be this deep in a wall means that the solver has failed,
 * or that the cup is too large for a double to resolve the die. */
static const double ESCAPED = 1e-2;

void cup_start(struct simulation *sim, const struct segment_solver *solver,
               const struct system *sys, const struct motion *motion, double end) {
    *sim = (struct simulation){
        .solver = solver,
        .sys = sys,
        .flight = {.motion = *motion,
                   .ledger = ledger_open(energy_of(sys, motion)),
                   .impacts.first_time = INFINITY},
        .first_contact_time = INFINITY,
        .rest_time = INFINITY,
    };
    cup_set_end(sim, end);
}

void cup_set_end(struct simulation *sim, double end) {
    sim->end = end;
    sim->flight.until = real_min(end, sim->sys->shake_end);
}

bool cup_arrive(struct simulation *sim) {
    if (sim->flight.motion.time >= sim->end)
        return true;
    sim->sys++;
    sim->phase = PHASE_CONTACTS;
    cup_set_end(sim, sim->end);
    return false;
}

/* Undoes the solver's drift in the held gaps. Like push_out, it is not booked in the ledger, so
 * any energy that it adds shows as an error. */
static void restore_held(struct simulation *sim, const struct system *sys, struct contacts *c) {
    double *q = sim->flight.motion.q;
    cup_contacts_find(sys, q, sim->held, c);
    for (int i = 0; i < MAX_CORRECTIONS; i++) {
        double drift[GAPS], largest = 0;
        FOR_EACH_GAP (gap, sim->held) {
            drift[gap] = c->gap[gap] - sim->held_gap[gap];
            largest = real_max(largest, fabs(drift[gap]));
        }
        struct basis basis;
        if (largest <= real_max(4 * sys->closed, sys->touching / 64) ||
            !cup_contacts_basis(sys, c, sim->held, &basis))
            return;
        response_apply(cup_basis_solve(sys, c, &basis, drift), q);
        cup_contacts_find(sys, q, sim->held, c);
    }
}

/* Moves the bodies by the least that leaves no corner in a wall, once round-off has added up. */
static void push_out(struct simulation *sim, const struct system *sys, struct contacts *c) {
    double *q = sim->flight.motion.q;
    for (int i = 0; i < MAX_CORRECTIONS && c->depth > sys->touching / 2; i++) {
        const struct complementarity problem = {
            .unilateral = c->near, .bias = c->gap, .negligible = sys->closed};
        struct basis basis;
        response_apply(cup_contacts_solve(sys, c, problem, &basis), q);
        cup_contacts_find(sys, q, sim->held, c);
    }
}

static void hold(struct simulation *sim, const struct system *sys, const struct contacts *c,
                 gap_set held) {
    sim->held = held;
    FOR_EACH_GAP (i, held)
        sim->held_gap[i] = real_min(c->gap[i], sys->touching / 2);
}

void cup_displace(struct simulation *sim, const struct motion *motion, gap_set held) {
    const struct system *sys = sim->sys;
    struct contacts c;
    cup_contacts_find(sys, sim->flight.motion.q, held, &c);
    hold(sim, sys, &c, held);
    sim->flight.motion = *motion;
    restore_held(sim, sys, &c);
    push_out(sim, sys, &c);
    cup_impact_arrest(sys, &c, 0, held, &sim->flight.motion);
}

static void book_impact(const struct system *sys, struct flight *f, const struct impact *impact) {
    unsigned walls = 0;
    FOR_EACH_GAP (i, impact->gaps)
        walls |= 1U << gap_wall(i);
    count_impact(&f->impacts, true, f->motion.time, impact_largest(impact));
    for (int wall = 0; wall < WALLS; wall++)
        f->impacts.at_wall[wall] += walls >> wall & 1;
    book_step(sys, &f->motion, &f->ledger, 0);
}

bool cup_collide(struct simulation *sim, struct contacts *c, struct impact *impact) {
    const struct system *sys = sim->sys;
    struct flight *f = &sim->flight;
    struct motion *m = &f->motion;
    restore_held(sim, sys, c);
    if (!isfinite(c->depth + f->ledger.error_max + agitation(sys, m->v)) ||
        c->depth + sys->touching > ESCAPED * sys->die_size)
        return false;
    f->penetration_max = real_max(c->depth, f->penetration_max);
    push_out(sim, sys, c);

    /* The solver's drift in a held gap's rate is no impact. */
    FOR_EACH_GAP (i, sim->held) {
        const double rate = gap_rate(&c->gradient[i], m->v);
        if (rate * rate > agitation(sys, m->v) * sys->touching) {
            cup_impact_arrest(sys, c, 0, sim->held, m);
            break;
        }
    }
    if (!cup_impact_resolve(sys, c, m, impact))
        return false;
    if (impact->gaps) {
        book_impact(sys, f, impact);
        sim->rest_time = INFINITY;
        sim->phase = PHASE_CONTACTS;
    }
    return true;
}

/* Without a force, a die that drifts no faster than round-off is at rest. */
static bool floats(const struct system *sys, const struct contacts *c, const struct motion *m,
                   double speed) {
    if (sys->acceleration_max > 0)
        return false;
    double fastest = 0;
    for (int i = 0; i < GAPS; i++) {
        const struct gradient gradient = gap_gradient(&c->pose, i);
        fastest = real_max(fastest, fabs(gap_rate(&gradient, m->v)));
    }
    return fastest <= 1e-3 * speed;
}

/* In a cup that does not yield, a die that three gaps hold is still but for round-off. */
static void clear_round_off(const struct system *sys, const struct basis *basis, double speed,
                            double *v) {
    const double moving = fabs(v[Q_X]) + fabs(v[Q_Y]) + sys->die_radius * fabs(v[Q_DIE]);
    if (is_moved(sys) && moving <= (basis->count == MAX_RANK ? 1 : 1e-6) * speed)
        v[Q_X] = v[Q_Y] = v[Q_DIE] = 0;
}

void cup_plan(struct simulation *sim, const struct contacts *c, struct segment *segment) {
    const struct system *sys = sim->sys;
    struct flight *f = &sim->flight;
    struct motion *m = &f->motion;
    const double speed = rest_speed(sys, m), limit = f->until - m->time;
    gap_set resting = 0, leaving = 0;
    FOR_EACH_GAP (i, c->touching) {
        const double rate = gap_rate(&c->gradient[i], m->v);
        resting |= (gap_set)(fabs(rate) <= speed) << i;
        leaving |= (gap_set)(rate > 1.01 * speed) << i;
    }
    /* The kernel makes headway if every corner that touches is clearly leaving. */
    if (sim->phase != PHASE_STALLED && leaving == c->touching && !floats(sys, c, m, speed)) {
        sim->held = 0;
        sim->cut_time = 0;
        sim->rest_time = INFINITY;
        sim->phase = PHASE_FLIGHT;
        f->step = f->stuck = f->impulse[0] = f->short_steps = 0;
        return;
    }

    struct basis basis;
    if (!cup_support(sys, c, resting, sim->held, m, &basis)) {
        f->impacts.impulse_max =
            real_max(cup_impact_jam(sys, c, resting, m), f->impacts.impulse_max);
        book_step(sys, m, &f->ledger, 0);
        sim->jams++;
        sim->solver_steps++;
        sim->held = 0;
        sim->phase = PHASE_CONTACTS;
        return;
    }
    hold(sim, sys, c, basis_normals(&basis));
    clear_round_off(sys, &basis, speed, m->v);
    const double still_time = cup_still_time(sys, c, resting, &basis, m, limit);
    if (still_time > 0) {
        segment->length = still_time;
        segment->order = 0;
        segment->held = basis.count > 0;
        segment->slides = segment->cut = false;
        segment->still = true;
    } else {
        sim->solver->plan(sys, m, c, &basis, limit, segment);
    }
    sim->phase = PHASE_SEGMENT;
}

void cup_move_along(const struct simulation *sim, const struct segment *segment,
                    struct motion *motion, double h) {
    if (is_recorded(sim->sys) && segment->order > 0 && !segment->held)
        cup_playback_kick(sim->sys, motion, h, NULL);
    sim->solver->move(sim->sys, segment, motion, h);
}

/* Segments that knots have cut count as one step for each unit of time, so that a finer record
 * takes no more. */
static void count_segment(struct simulation *sim, const struct segment *segment) {
    const bool short_of_step = segment->cut && sim->cut_time + segment->length < segment->unit;
    sim->cut_time = short_of_step ? sim->cut_time + segment->length : 0;
    if (segment->held && !short_of_step)
        sim->solver_steps++;
    else
        sim->flight.searches += SEGMENT_SEARCHES;
}

void cup_take_segment(struct simulation *sim, const struct segment *segment) {
    struct flight *f = &sim->flight;
    const double start = f->motion.time;
    count_segment(sim, segment);
    if (segment->held) {
        sim->contact_time += segment->length;
        sim->slip_time += segment->slides ? segment->length : 0;
        sim->first_contact_time = real_min(sim->first_contact_time, start);
    }
    sim->rest_time = segment->still ? real_min(sim->rest_time, start) : INFINITY;
    sim->solver->widen(segment, &f->motion, &f->ledger);
    cup_move_along(sim, segment, &f->motion, segment->length);
    /* A record is read by the clock, so a force near its limit passes that only if time does. */
    if (is_recorded(sim->sys) && f->motion.time == start)
        f->motion.time = nextafter(start, INFINITY);
    book_step(sim->sys, &f->motion, &f->ledger, segment->length);
    sim->phase = PHASE_CONTACTS;
}
