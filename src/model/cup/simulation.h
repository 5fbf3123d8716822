/* One simulation from its start to `flight.until`, and its scalar path: simultaneous impacts,
 * corners that skim a wall, and lasting contact. */
#ifndef ROLLSWEEP_CUP_SIMULATION_H
#define ROLLSWEEP_CUP_SIMULATION_H

#include "model/cup/impact.h"
#include "model/cup/kernel.h"
#include "model/cup/segment.h"

/* What a simulation does next. */
enum phase {
    PHASE_CONTACTS, /* finds its contacts, resolves an impact, and plans a segment or flies */
    PHASE_STALLED,  /* the same, but the kernel has just given it up and must not get it back */
    PHASE_SEGMENT,  /* takes the planned segment */
    PHASE_FLIGHT,   /* is between two rounds of the kernel */
    PHASE_KERNEL,   /* waits for the kernel, which holds its `flight` meanwhile */
    PHASE_ARRIVED,
};

struct simulation {
    struct flight flight;
    enum phase phase;
    gap_set held; /* in lasting contact */
    double held_gap[GAPS];
    double solver_steps, contact_time, first_contact_time;
};

void cup_start(struct simulation *sim, const struct system *sys, const struct motion *motion,
               double until);

static inline double steps_taken(const struct simulation *sim) {
    return sim->flight.impacts.count + sim->solver_steps;
}

/* Holds the gaps of `held` at their present values, with no rate, and moves to `motion`. */
void cup_displace(struct simulation *sim, const struct system *sys, const struct motion *motion,
                  gap_set held);

/* The scalar path goes round these three. The first finds the contacts and resolves an impact;
 * it is false if the simulation has diverged. */
bool cup_collide(struct simulation *sim, const struct system *sys, struct contacts *contacts,
                 struct impact *impact);
/* Goes on to PHASE_FLIGHT, or decides which corners rest and goes on to PHASE_SEGMENT. */
void cup_plan(struct simulation *sim, const struct system *sys, const struct contacts *contacts,
              double tolerance, struct segment *segment);
void cup_take_segment(struct simulation *sim, const struct system *sys,
                      const struct segment *segment);

#endif
