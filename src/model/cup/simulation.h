/* One simulation from its start to its end, and its scalar path: simultaneous impacts,
 * corners that skim a wall, and lasting contact. */
#ifndef ROLLSWEEP_CUP_SIMULATION_H
#define ROLLSWEEP_CUP_SIMULATION_H

#include "model/cup/kernel.h"
#include "model/cup/segment.h"

/* What a simulation does next. */
enum phase {
    PHASE_CONTACTS, /* finds its contacts, resolves an impact, and plans a segment or flies */
    PHASE_STALLED,  /* the same, but it has just been found that the kernel must not get it */
    PHASE_SERIES,   /* waits for the Taylor solver to go through its segment */
    PHASE_SEGMENT,  /* takes the planned segment */
    PHASE_FLIGHT,   /* is between two rounds of the kernel */
    PHASE_KERNEL,   /* waits for the kernel, which holds its `flight` meanwhile */
    PHASE_ARRIVED,
};

/* What it last did, as far as that tells which corners bear a force. */
enum past {
    PAST_UNCLEAR,
    PAST_BOUNCE,    /* a flight or an impact */
    PAST_KNOT,      /* a segment without an event, that a knot cut */
    PAST_EXHAUSTED, /* one that went as far as its series */
};

struct simulation {
    const struct system *sys; /* the next in its array holds from its shake_end on */
    struct flight flight;
    double end;
    enum phase phase;
    gap_set held; /* in lasting contact */
    double held_gap[GAPS];
    bool posed;
    struct pose pose; /* if so, as the last segment left it */
    enum past past;
    double solver_steps, jams;
    double cut_time; /* in segments that knots have cut, since the last that counted as a step */
    double contact_time, slip_time, first_contact_time;
    double rest_time; /* since when the die has been still; infinite while it moves */
};

void cup_start(struct simulation *sim, const struct system *sys, const struct motion *motion,
               double end);
void cup_set_end(struct simulation *sim, double end);

/* Whether it has reached its end. If it has only reached that of the shaking, that stops. */
bool cup_arrive(struct simulation *sim);

static inline double steps_taken(const struct simulation *sim) {
    return sim->flight.impacts.count + sim->solver_steps;
}

/* Holds the gaps of `held` at their present values, with no rate, and moves to `motion`. */
void cup_displace(struct simulation *sim, const struct motion *motion, gap_set held);

/* The scalar path goes round these four. The first finds the contacts and resolves an impact;
 * it is false if the simulation has diverged. */
bool cup_collide(struct simulation *sim, struct contacts *contacts, struct impact *impact);
/* Goes on to PHASE_FLIGHT, or decides from the touching gaps' rates which corners rest and goes on
 * to PHASE_SERIES, or to PHASE_SEGMENT if nothing moves. After a jam it stays in PHASE_CONTACTS. */
void cup_plan(struct simulation *sim, const struct contacts *contacts, const double rate[GAPS],
              struct segment *segment);
/* After the Taylor solver: goes on to PHASE_SEGMENT, or back to PHASE_STALLED. */
void cup_settle(struct simulation *sim, struct segment *segment);
void cup_take_segment(struct simulation *sim, const struct segment *segment);

#endif
