#include "model/cup/run.h"

enum {
    MAX_CORRECTIONS = 8
}; /* Newton steps; one is enough at the default tolerance */

enum {
    STRIDE_SEARCHES = 20
}; /* of the kernel, which take about as long as one stride */

/* Over the die's size. A corner that may be this deep in a wall means that the solver has failed,
 * or that the cup is too large for a double to resolve the die. */
static const double ESCAPED = 1e-2;

void run_start(struct run *run, const struct plant *p, const struct motion *motion, double until) {
    *run = (struct run){
        .flight = {.motion = *motion,
                   .tally = {.energy_max = p->energy_initial,
                             .energy_min = p->energy_initial,
                             .kinetic_max = kinetic_energy(p, motion->v),
                             .first_impact_time = INFINITY},
                   .until = until},
        .first_contact_time = INFINITY,
    };
}

/* Undoes the solver's drift in the held gaps. Like push_out, it is not booked in the ledger, so
 * any energy that it adds shows as an error. */
static void restore_held(struct run *run, const struct plant *p, struct contacts *c) {
    double *q = run->flight.motion.q;
    contacts_find(p, q, run->held, c);
    for (int i = 0; i < MAX_CORRECTIONS; i++) {
        double drift[GAPS] = {0}, shift[GAPS], largest = 0;
        FOR_EACH_GAP(gap, run->held) {
            drift[gap] = c->gap[gap] - run->held_gap[gap];
            largest = real_max(largest, fabs(drift[gap]));
        }
        if (largest <= 4 * p->closed)
            return;
        contacts_push(p, c, contacts_solve(p, c, 0, run->held, drift, 0, shift), shift, q);
        contacts_find(p, q, run->held, c);
    }
}

/* Moves the bodies by the least that leaves no corner in a wall, once round-off has added up. */
static void push_out(struct run *run, const struct plant *p, struct contacts *c) {
    double *q = run->flight.motion.q;
    for (int i = 0; i < MAX_CORRECTIONS && c->gap[c->nearest] < -p->touching / 2; i++) {
        double shift[GAPS];
        contacts_push(p, c, contacts_solve(p, c, c->near, 0, c->gap, p->closed, shift), shift, q);
        contacts_find(p, q, run->held, c);
    }
}

static void hold(struct run *run, const struct plant *p, const struct contacts *c, gap_set held) {
    run->held = held;
    FOR_EACH_GAP(i, held) {
        run->held_gap[i] = real_min(c->gap[i], p->touching / 2);
    }
}

void run_displace(struct run *run, const struct plant *p, const struct motion *motion,
                  gap_set held) {
    struct contacts c;
    contacts_find(p, run->flight.motion.q, held, &c);
    hold(run, p, &c, held);
    run->flight.motion = *motion;
    restore_held(run, p, &c);
    push_out(run, p, &c);
    impact_arrest(p, &c, 0, held, &run->flight.motion);
}

static void tally_impact(struct tally *t, const struct impact *impact, double time) {
    unsigned walls = 0;
    FOR_EACH_GAP(i, impact->gaps) {
        walls |= 1U << gap_wall(i);
        t->impulse_max = real_max(t->impulse_max, impact->impulse[i]);
    }
    for (int wall = 0; wall < WALLS; wall++)
        t->wall_impacts[wall] += walls >> wall & 1;
    t->impacts++;
    t->first_impact_time = real_min(t->first_impact_time, time);
}

bool run_collide(struct run *run, const struct plant *p, struct contacts *c,
                 struct impact *impact) {
    struct motion *m = &run->flight.motion;
    struct tally *t = &run->flight.tally;
    restore_held(run, p, c);
    const double depth = -c->gap[c->nearest];
    if (!isfinite(depth + t->error_max + agitation(p, m->v)) ||
        depth + p->touching > ESCAPED * p->die_size)
        return false;
    t->penetration_max = real_max(depth, t->penetration_max);
    push_out(run, p, c);

    /* The solver's drift in a held gap's rate is no impact. */
    FOR_EACH_GAP(i, run->held) {
        const double rate = gap_rate(&c->gradient[i], m->v);
        if (rate * rate > agitation(p, m->v) * p->touching) {
            impact_arrest(p, c, 0, run->held, m);
            break;
        }
    }
    if (!impact_resolve(p, c, m, impact))
        return false;
    if (impact->gaps) {
        tally_impact(t, impact, m->time);
        tally_step(p, m, t, 0);
        run->stalled = false;
    }
    return true;
}

/* Whether the kernel would make headway: with a margin over its own test, no corner skims a wall,
 * and none that touches is about to hit. */
static bool can_fly(const struct plant *p, const struct contacts *c, const struct motion *m) {
    FOR_EACH_GAP(i, c->near) {
        const double rate = gap_rate(&c->gradient[i], m->v);
        if (rate * rate <= 2 * agitation(p, m->v) * p->skimming ||
            (rate < 0 && (c->touching >> i & 1)))
            return false;
    }
    return true;
}

bool run_plan(struct run *run, const struct plant *p, const struct contacts *c, double tolerance,
              struct stride *stride) {
    struct flight *f = &run->flight;
    struct motion *m = &f->motion;
    if (!run->stalled && can_fly(p, c, m)) {
        run->held = 0;
        run->airborne = true;
        f->step = f->stuck = f->impulse = 0;
        return false;
    }

    const double speed = rest_speed(p, m);
    gap_set resting = 0;
    FOR_EACH_GAP(i, c->touching) {
        resting |= (gap_set)(fabs(gap_rate(&c->gradient[i], m->v)) <= speed) << i;
    }
    hold(run, p, c, resting ? stride_held(p, m, c, resting) : 0);
    if (resting)
        impact_arrest(p, c, resting, run->held, m);
    stride_plan(p, m, c, run->held, f->until - m->time, tolerance, stride);
    return true;
}

void run_stride(struct run *run, const struct plant *p, const struct stride *stride) {
    struct flight *f = &run->flight;
    if (run->held) {
        run->solver_steps++;
        run->contact_time += stride->length;
        run->first_contact_time = real_min(run->first_contact_time, f->motion.time);
    } else {
        f->searches += STRIDE_SEARCHES;
    }
    stride_tally(p, stride, &f->motion, &f->tally);
    stride_move(p, stride, &f->motion, stride->length);
    tally_step(p, &f->motion, &f->tally, stride->length);
    run->stalled = false;
}
