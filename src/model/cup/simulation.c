#include "model/cup/simulation.h"

enum {
    MAX_CORRECTIONS = 8,   /* Newton steps; one is enough at the default tolerance */
    SEGMENT_SEARCHES = 20, /* of the kernel, which take about as long as one segment */
};

/* Over the die's size. A corner that may be this deep in a wall means that the solver has failed,
 * or that the cup is too large for a double to resolve the die. */
static const double ESCAPED = 1e-2;

void cup_start(struct simulation *sim, const struct system *sys, const struct motion *motion,
               double until) {
    *sim = (struct simulation){
        .flight = {.motion = *motion,
                   .ledger = ledger_open(energy_of(sys, motion)),
                   .impacts.first_time = INFINITY,
                   .until = until},
        .first_contact_time = INFINITY,
    };
}

/* Undoes the solver's drift in the held gaps. Like push_out, it is not booked in the ledger, so
 * any energy that it adds shows as an error. */
static void restore_held(struct simulation *sim, const struct system *sys, struct contacts *c) {
    double *q = sim->flight.motion.q;
    cup_contacts_find(sys, q, sim->held, c);
    for (int i = 0; i < MAX_CORRECTIONS; i++) {
        double drift[GAPS] = {0}, shift[GAPS], largest = 0;
        FOR_EACH_GAP (gap, sim->held) {
            drift[gap] = c->gap[gap] - sim->held_gap[gap];
            largest = real_max(largest, fabs(drift[gap]));
        }
        if (largest <= 4 * sys->closed)
            return;
        cup_contacts_push(sys, c, cup_contacts_solve(sys, c, 0, sim->held, drift, 0, shift), shift,
                          q);
        cup_contacts_find(sys, q, sim->held, c);
    }
}

/* Moves the bodies by the least that leaves no corner in a wall, once round-off has added up. */
static void push_out(struct simulation *sim, const struct system *sys, struct contacts *c) {
    double *q = sim->flight.motion.q;
    for (int i = 0; i < MAX_CORRECTIONS && c->depth > sys->touching / 2; i++) {
        double shift[GAPS];
        cup_contacts_push(
            sys, c, cup_contacts_solve(sys, c, c->near, 0, c->gap, sys->closed, shift), shift, q);
        cup_contacts_find(sys, q, sim->held, c);
    }
}

static void hold(struct simulation *sim, const struct system *sys, const struct contacts *c,
                 gap_set held) {
    sim->held = held;
    FOR_EACH_GAP (i, held)
        sim->held_gap[i] = real_min(c->gap[i], sys->touching / 2);
}

void cup_displace(struct simulation *sim, const struct system *sys, const struct motion *motion,
                  gap_set held) {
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
    double largest = 0;
    FOR_EACH_GAP (i, impact->gaps) {
        walls |= 1U << gap_wall(i);
        largest = real_max(largest, impact->impulse[i]);
    }
    count_impact(&f->impacts, true, f->motion.time, largest);
    for (int wall = 0; wall < WALLS; wall++)
        f->impacts.at_wall[wall] += walls >> wall & 1;
    book_step(sys, &f->motion, &f->ledger, 0);
}

bool cup_collide(struct simulation *sim, const struct system *sys, struct contacts *c,
                 struct impact *impact) {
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
        sim->phase = PHASE_CONTACTS;
    }
    return true;
}

/* Whether the kernel would make headway: with a margin over its own test, no corner skims a wall,
 * and none that touches is about to hit. */
static bool can_fly(const struct system *sys, const struct contacts *c, const struct motion *m) {
    FOR_EACH_GAP (i, c->near) {
        const double rate = gap_rate(&c->gradient[i], m->v);
        if (rate * rate <= 2 * agitation(sys, m->v) * sys->skimming ||
            (rate < 0 && (c->touching >> i & 1)))
            return false;
    }
    return true;
}

void cup_plan(struct simulation *sim, const struct system *sys, const struct contacts *c,
              double tolerance, struct segment *segment) {
    struct flight *f = &sim->flight;
    struct motion *m = &f->motion;
    if (sim->phase != PHASE_STALLED && can_fly(sys, c, m)) {
        sim->held = 0;
        sim->phase = PHASE_FLIGHT;
        f->step = f->stuck = f->impulse = 0;
        return;
    }

    const double speed = rest_speed(sys, m);
    gap_set resting = 0;
    FOR_EACH_GAP (i, c->touching)
        resting |= (gap_set)(fabs(gap_rate(&c->gradient[i], m->v)) <= speed) << i;
    hold(sim, sys, c, resting ? cup_segment_held(sys, m, c, resting) : 0);
    if (resting)
        cup_impact_arrest(sys, c, resting, sim->held, m);
    cup_segment_plan(sys, m, c, sim->held, f->until - m->time, tolerance, segment);
    sim->phase = PHASE_SEGMENT;
}

void cup_take_segment(struct simulation *sim, const struct system *sys,
                      const struct segment *segment) {
    struct flight *f = &sim->flight;
    if (sim->held) {
        sim->solver_steps++;
        sim->contact_time += segment->length;
        sim->first_contact_time = real_min(sim->first_contact_time, f->motion.time);
    } else {
        f->searches += SEGMENT_SEARCHES;
    }
    cup_segment_widen(segment, &f->motion, &f->ledger);
    cup_segment_move(sys, segment, &f->motion, segment->length);
    book_step(sys, &f->motion, &f->ledger, segment->length);
    sim->phase = PHASE_CONTACTS;
}
