/* When the frames of a pass are due, and writing them: to the job's window in the first pass, and
 * to its trajectory in the last. */
#ifndef ROLLSWEEP_FRAMES_H
#define ROLLSWEEP_FRAMES_H

#include "model/model.h"

struct frames {
    struct feed *feed;
    struct job *job;
    struct window *window; /* NULL for a trajectory */
    size_t next, count;
    double from, duration;
    double energy_scale; /* of the whole simulation, which is why a trajectory takes another pass */
};

/* For the job's window, if it has one. */
struct frames frames_of_window(struct feed *feed, struct job *job);
/* The duration and the energy scale must be set by now. */
void frames_turn_to_trajectory(struct frames *frames);

/* Frames are evenly spaced, and the last is at `duration` exactly. Infinite after that one. */
static inline double frames_next_time(const struct frames *frames) {
    if (frames->next + 1 >= frames->count)
        return frames->next < frames->count ? frames->duration : INFINITY;
    const double length = frames->duration - frames->from;
    return frames->from + length * (double)frames->next / (double)(frames->count - 1);
}

/* Writes the next frame. The row starts with COMMON_FRAME, whose time is set here and whose
 * energy_error is made relative. */
void frames_record(struct frames *frames, double *row);
/* The same for a model without a ledger, whose row has only the time in common. */
void frames_record_plain(struct frames *frames, double *row);

/* Appends some frames, whose columns are `stride` apart. For a caller that counts them itself. */
void frames_to_window(struct window *window, const double *values, size_t stride, size_t count);

#endif
