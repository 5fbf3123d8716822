#include "model/cup/simulation.h"

#include "model/cup/playback.h"

enum {
    MAX_CORRECTIONS = 8,   /* Newton steps; one is enough at the default tolerance */
    SEGMENT_SEARCHES = 20, /* of the kernel, which take about as long as one segment */
};

/* Over the die's size. A corner that may be this deep in a wall means that the solver has failed,
 * or that the cup is too large for a double to resolve the die. */
static const double ESCAPED = 1e-2;

/* Over the rest speed. Stopping the resting corners cannot stop a die that is faster. */
static const double SLOW = 100;

void cup_start(struct simulation *sim, const struct system *sys, const struct motion *motion,
               double end) {
    *sim = (struct simulation){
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
    sim->past = PAST_UNCLEAR;
    cup_set_end(sim, sim->end);
    return false;
}

static void find_contacts(const struct simulation *sim, struct contacts *c) {
    const struct pose pose = pose_of(sim->sys, sim->flight.motion.q);
    cup_contacts_find(sim->sys, &pose, sim->held, c);
}

static double drift_allowed(const struct system *sys) {
    return real_max(4 * sys->closed, sys->touching / 64);
}

/* Undoes the solver's drift in the held gaps. Like push_out, it is not booked in the ledger, so
 * any energy that it adds shows as an error. */
static void restore_held(struct simulation *sim, const struct system *sys, struct contacts *c) {
    double *q = sim->flight.motion.q;
    for (int i = 0; i < MAX_CORRECTIONS; i++) {
        double drift[GAPS], largest = 0;
        FOR_EACH_GAP (gap, sim->held) {
            drift[gap] = c->gap[gap] - sim->held_gap[gap];
            largest = real_max(largest, fabs(drift[gap]));
        }
        struct basis basis;
        if (largest <= drift_allowed(sys) || !cup_contacts_basis(c, sim->held, &basis))
            return;
        response_apply(cup_basis_solve(c, &basis, drift), q);
        find_contacts(sim, c);
    }
}

/* Moves the bodies by the least that leaves no corner in a wall, once round-off has added up. */
static void push_out(struct simulation *sim, const struct system *sys, struct contacts *c) {
    double *q = sim->flight.motion.q;
    for (int i = 0; i < MAX_CORRECTIONS && c->depth > sys->touching / 2; i++) {
        const struct complementarity problem = {
            .unilateral = c->near, .bias = c->gap, .negligible = sys->closed};
        struct basis basis;
        response_apply(cup_contacts_solve(c, &problem, &basis), q);
        find_contacts(sim, c);
    }
}

/* Each gap stays as wide as it is, unless a drift could then end its touching. In a corner the
 * fourth gap is the sum of two others less the third. If it just fails to touch, the die would rock
 * for ever, so the others are narrowed. */
static void hold(struct simulation *sim, const struct system *sys, const struct contacts *c,
                 gap_set held) {
    double room = sys->touching;
    FOR_EACH_GAP (i, rank_of(c->touching) == MAX_RANK ? c->near & ~c->touching : 0)
        room = c->gap[i] <= 3 * sys->touching ? sys->touching / 2 : room;
    sim->held = held;
    FOR_EACH_GAP (i, held)
        sim->held_gap[i] = real_min(c->gap[i], room - 2 * drift_allowed(sys));
}

void cup_displace(struct simulation *sim, const struct motion *motion, gap_set held) {
    const struct system *sys = sim->sys;
    struct contacts c;
    sim->held = held;
    find_contacts(sim, &c);
    hold(sim, sys, &c, held);
    sim->flight.motion = *motion;
    find_contacts(sim, &c);
    restore_held(sim, sys, &c);
    push_out(sim, sys, &c);
    cup_impact_arrest(&c, 0, held, &sim->flight.motion);
}

static void book_impact(const struct system *sys, struct flight *f, const struct impact *impact) {
    count_impact(&f->impacts, true, f->motion.time, impact->largest);
    for (int wall = 0; wall < WALLS; wall++)
        f->impacts.at_wall[wall] += (impact->gaps & gaps_at(wall)) != 0;
    book_step(sys, &f->motion, &f->ledger, 0);
}

bool cup_collide(struct simulation *sim, struct contacts *c, struct impact *impact) {
    const struct system *sys = sim->sys;
    struct flight *f = &sim->flight;
    struct motion *m = &f->motion;
    if (sim->posed)
        cup_contacts_find(sys, &sim->pose, sim->held, c);
    else
        find_contacts(sim, c);
    sim->posed = false;
    restore_held(sim, sys, c);
    const double scale = agitation(sys, m->v);
    if (!isfinite(c->depth + f->ledger.error_max + scale) ||
        c->depth + sys->touching > ESCAPED * sys->die_size)
        return false;
    f->penetration_max = real_max(c->depth, f->penetration_max);
    push_out(sim, sys, c);

    /* The solver's drift in a held gap's rate is no impact. */
    FOR_EACH_GAP (i, sim->held) {
        const double rate = gap_rate(&c->gradient[i], m->v);
        if (rate * rate > scale * sys->touching) {
            cup_impact_arrest(c, 0, sim->held, m);
            break;
        }
    }
    if (!cup_impact_resolve(sys, c, m, impact))
        return false;
    if (impact->gaps) {
        book_impact(sys, f, impact);
        sim->rest_time = INFINITY;
        sim->past = PAST_BOUNCE;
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

static double relative_speed(const struct system *sys, const double *v) {
    return fabs(v[Q_X]) + fabs(v[Q_Y]) + sys->die_radius * fabs(v[Q_DIE]);
}

/* In a cup that does not yield, a die that three gaps hold is still but for round-off. */
static void clear_round_off(const struct system *sys, const struct basis *basis, double speed,
                            double *v) {
    if (is_moved(sys) && relative_speed(sys, v) <= (basis->count == MAX_RANK ? 1 : 1e-6) * speed)
        v[Q_X] = v[Q_Y] = v[Q_DIE] = 0;
}

/* Without friction the corners that bear a force can mostly be told without solving for it, and the
 * Taylor solver checks them. A die that may have come to rest needs the solution. */
static bool presume(const struct simulation *sim, gap_set resting, double speed,
                    struct basis *basis) {
    const struct system *sys = sim->sys;
    if (sys->friction > 0 || sim->past == PAST_UNCLEAR ||
        relative_speed(sys, sim->flight.motion.v) <= SLOW * speed)
        return false;
    const gap_set set = sim->past == PAST_BOUNCE ? resting : sim->held;
    const int rank = rank_of(set);
    if (rank < MAX_RANK ? set != resting : sim->past == PAST_BOUNCE || (set & ~resting))
        return false;
    basis_clear(basis);
    FOR_EACH_GAP (i, set)
        basis_add(basis, i, 0, 0);
    return true;
}

void cup_plan(struct simulation *sim, const struct contacts *c, const double rate[GAPS],
              struct segment *segment) {
    const struct system *sys = sim->sys;
    struct flight *f = &sim->flight;
    struct motion *m = &f->motion;
    const double speed = rest_speed(sys, m), limit = f->until - m->time;
    gap_set resting = 0, leaving = 0;
    FOR_EACH_GAP (i, c->touching) {
        resting |= (gap_set)(fabs(rate[i]) <= speed) << i;
        leaving |= (gap_set)(rate[i] > 1.01 * speed) << i;
    }
    /* The kernel makes headway if every corner that touches is clearly leaving. */
    if (sim->phase != PHASE_STALLED && leaving == c->touching && !floats(sys, c, m, speed)) {
        sim->held = 0;
        sim->cut_time = 0;
        sim->past = PAST_BOUNCE;
        sim->rest_time = INFINITY;
        sim->phase = PHASE_FLIGHT;
        f->step = f->stuck = f->impulse[0] = f->short_steps = 0;
        return;
    }

    struct basis basis;
    const bool presumed = presume(sim, resting, speed, &basis);
    if (!presumed && !cup_support(sys, c, resting, sim->held, m, &basis)) {
        f->impacts.impulse_max =
            real_max(cup_impact_jam(sys, c, resting, m), f->impacts.impulse_max);
        book_step(sys, m, &f->ledger, 0);
        sim->jams++;
        sim->solver_steps++;
        sim->held = 0;
        sim->phase = PHASE_CONTACTS;
        return;
    }
    hold(sim, sys, c, basis.normals);
    if (!presumed) {
        clear_round_off(sys, &basis, speed, m->v);
        const double still_time = cup_still_time(sys, c, resting, &basis, m, limit);
        if (still_time > 0) {
            cup_segment_stay(still_time, basis.count > 0, segment);
            sim->phase = PHASE_SEGMENT;
            return;
        }
    }
    const bool locked = basis.count == MAX_RANK && sys->friction == 0;
    cup_segment_hold(&basis, locked ? resting & ~basis.gaps : 0, presumed, segment);
    cup_segment_set_out(sys, m, &f->ledger, c, resting, limit, sim->past == PAST_EXHAUSTED,
                        segment);
    sim->phase = PHASE_SERIES;
}

void cup_settle(struct simulation *sim, struct segment *segment) {
    sim->phase = PHASE_SEGMENT;
    if (cup_segment_settle(segment))
        return;
    sim->past = PAST_UNCLEAR;
    sim->phase = PHASE_STALLED;
}

/* Segments that knots have cut count as one step for each unit of time, so that a finer record
 * takes no more. */
static void count_segment(struct simulation *sim, const struct segment *segment) {
    const bool short_of_step =
        segment->cut && sim->cut_time + segment->length < segment->step.outset.unit;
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
    sim->past = segment->exhausted ? PAST_EXHAUSTED : segment->cut ? PAST_KNOT : PAST_UNCLEAR;
    sim->posed = segment->order > 0;
    if (sim->posed) {
        const struct outcome *to = &segment->step.outcome;
        f->motion = to->motion;
        f->ledger.energy_min = to->energy_min;
        f->ledger.energy_max = to->energy_max;
        sim->pose = to->pose;
    } else {
        cup_segment_move(sim->sys, segment, &f->motion, segment->length);
    }
    /* A record is read by the clock, so a force near its limit passes that only if time does. */
    if (is_recorded(sim->sys) && f->motion.time == start)
        f->motion.time = nextafter(start, INFINITY);
    book_step(sim->sys, &f->motion, &f->ledger, segment->length);
    sim->phase = PHASE_CONTACTS;
}
