/* One simulation from its start to `flight.until`, and its scalar path: simultaneous impacts,
 * corners that skim a wall, and lasting contact. */
#ifndef ROLLSWEEP_CUP_RUN_H
#define ROLLSWEEP_CUP_RUN_H

#include "model/cup/impact.h"
#include "model/cup/kernel.h"
#include "model/cup/stride.h"

struct run {
    struct flight flight;
    bool airborne; /* the kernel moves it */
    bool stalled;  /* the kernel gave it up, and nothing has happened since */
    gap_set held;  /* in lasting contact */
    double held_gap[GAPS];
    double solver_steps, contact_time, first_contact_time;
};

void run_start(struct run *run, const struct plant *plant, const struct motion *motion,
               double until);

static inline double run_steps(const struct run *run) {
    return run->flight.tally.impacts + run->solver_steps;
}

/* Holds the gaps of `held` at their present values, with no rate, and moves the run to `motion`. */
void run_displace(struct run *run, const struct plant *plant, const struct motion *motion,
                  gap_set held);

/* The scalar path goes round these three. The first finds the contacts and resolves an impact;
 * it is false if the run has diverged. */
bool run_collide(struct run *run, const struct plant *plant, struct contacts *contacts,
                 struct impact *impact);
/* Decides which corners rest. False if the run is airborne instead, and needs no stride. */
bool run_plan(struct run *run, const struct plant *plant, const struct contacts *contacts,
              double tolerance, struct stride *stride);
void run_stride(struct run *run, const struct plant *plant, const struct stride *stride);

#endif
