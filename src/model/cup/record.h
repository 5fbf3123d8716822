/* Turns a run into results and trajectory rows. */
#ifndef ROLLSWEEP_CUP_RECORD_H
#define ROLLSWEEP_CUP_RECORD_H

#include "model/cup/run.h"
#include "model/cup/world.h"

struct recorder {
    struct feed *feed;
    struct job *job;
    const struct cup_params *params;
    const struct plant *plant;
    double energy_scale;
    size_t frames, contacts; /* rows written */
};

/* What energy errors are relative to, once the run is over. */
double record_energy_scale(const struct recorder *recorder, const struct run *run);

/* Everything but the Lyapunov results. False if some have overflowed. */
bool record_results(const struct recorder *recorder, const struct run *run,
                    struct cup_results *results);

/* The results that a run already knows when it is cut short, into a job's. */
void record_first_times(const struct run *run, double *results);

/* The time of the next frame; infinite if none is left but the last, which is the final state. */
double record_next_time(const struct recorder *recorder);
/* Writes the next frame, if there is one. */
void record_frame(struct recorder *recorder, const struct motion *motion);

bool record_wants_impacts(const struct recorder *recorder);
void record_impact(struct recorder *recorder, const struct motion *after,
                   const struct impact *impact);

#endif
