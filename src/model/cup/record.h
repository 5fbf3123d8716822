/* Turns a case's main simulation into results and trajectory rows. */
#ifndef ROLLSWEEP_CUP_RECORD_H
#define ROLLSWEEP_CUP_RECORD_H

#include "model/cup/case.h"

/* Sets the job's results and the scale of its frames, however the first pass has ended. False if
 * some have overflowed. */
bool cup_record_results(struct cup_case *c);

void cup_record_frame(struct cup_case *c, const struct motion *motion);

/* For a window's next frame, at `time`, which the motion reaches by so long a flight. */
void cup_queue_frame(struct cup_case *c, const struct motion *motion, double flight, double time);
void cup_flush_frames(struct cup_case *c);

static inline bool logs_impacts(const struct cup_case *c) {
    return c->lane->pass == PASS_FRAMES && c->impact_rows < c->lane->job->rows[SERIES_IMPACTS];
}

/* Logs a contact of the impact that has just happened, if the log wants it. */
void cup_record_impact(struct cup_case *c, int gap, double impulse);

#endif
