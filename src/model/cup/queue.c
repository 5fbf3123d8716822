#include "model/cup/queue.h"

#include "solve/frames.h"

#include <string.h>

WIDE_INLINE struct system spread(const double *scalar) {
    struct system sys;
#pragma GCC unroll 64
    for (size_t i = 0; i < WIDES_IN(sys); i++)
        ((wide *)&sys)[i] = wide_all(scalar[i]);
    return sys;
}

WIDE_INLINE wide load(const double *values) {
    wide vector;
    memcpy(&vector, values, sizeof vector);
    return vector;
}

void WIDE_NAME(cup_compute_frames)(const struct cup_params *c, const void *first,
                                   const struct frame_queue *queue, struct window *window) {
    const struct system at_start = spread(first), sys = spread(queue->sys);
    const struct wave wave = first_wave(c, &at_start);
    double columns[WIDES_IN(struct frame_row)][QUEUED_FRAMES];
    for (size_t i = 0; i < queue->count; i += LANES) {
        struct motion motion;
#pragma GCC unroll 16
        for (int part = 0; part < MOTION_PARTS; part++)
            ((wide *)&motion)[part] = load(&queue->motion[part][i]);
        fly(&sys, &motion, load(&queue->flight[i]));
        const struct shaking s =
            at_start.record_scale[0] != 0
                ? (struct shaking){.once = load(&queue->once[i]), .twice = load(&queue->twice[i])}
                : shake_since_start(&at_start, wave, time_shaken(&at_start, &motion));
        struct frame_row row = frame_of(c, &at_start, s, &motion);
        row.time = load(&queue->time[i]);
#pragma GCC unroll 32
        for (size_t column = 0; column < COUNT_OF(columns); column++)
            memcpy(&columns[column][i], &((wide *)&row)[column], sizeof(wide));
    }
    frames_to_window(window, columns[0], QUEUED_FRAMES, queue->count);
}
