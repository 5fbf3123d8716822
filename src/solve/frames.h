/* When a trajectory's frames are due, and writing them. */
#ifndef ROLLSWEEP_FRAMES_H
#define ROLLSWEEP_FRAMES_H

#include "model/model.h"

struct frames {
    struct feed *feed;
    struct job *job;
    size_t next;
    double duration;
    double energy_scale; /* of the whole simulation, which is why frames take a pass of their own */
};

/* Frames are evenly spaced, and the last is at `duration` exactly. Infinite after that one. */
double frames_next_time(const struct frames *frames);

/* Writes the next frame. The row starts with COMMON_FRAME, whose time is set here and whose
 * energy_error is made relative. */
void frames_record(struct frames *frames, double *row);

#endif
