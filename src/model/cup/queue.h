/* The frames of a window wait here, to be computed a vector at a time. */
#ifndef ROLLSWEEP_CUP_QUEUE_H
#define ROLLSWEEP_CUP_QUEUE_H

#include "model/cup/bodies.h"

enum {
    QUEUED_FRAMES = 32, /* a whole number of vectors */
    MOTION_PARTS = sizeof(struct motion) / sizeof(real),
};

/* Each frame is a motion, and the time that this still has to fly. A record has given it its
 * kick already. */
struct frame_queue {
    double motion[MOTION_PARTS][QUEUED_FRAMES];
    double flight[QUEUED_FRAMES], time[QUEUED_FRAMES];
    double once[QUEUED_FRAMES], twice[QUEUED_FRAMES]; /* of a record, from the start */
    size_t count;
    const void *sys; /* the scalar system under which they all fly */
};

/* Appends the frames to a window. `first` is the case's first scalar system. */
typedef void frame_computer(const struct cup_params *c, const void *first,
                            const struct frame_queue *queue, struct window *window);
ISA_DECLARE(frame_computer, cup_compute_frames);

#endif
