/* The windows of a vector's cases, in the native integrator. Their frames cost no further stages,
 * and have only the quantities that are wanted. */
#ifndef ROLLSWEEP_WINDOWS_H
#define ROLLSWEEP_WINDOWS_H

#include "solve/report.h"
#include "solve/stepper.h"

struct windows {
    wide next, last; /* numbers of frames */
    wide from, duration;
    wide time; /* of the next frame */
    wide_mask open;
    wide_mask filled;
    struct window *each[LANES];
    double *blocks[LANES]; /* the first column of each */
    const size_t *columns;
    size_t column_count;
    frame_set wanted;
};

/* As frames_next_time gives it. */
WIDE_INLINE wide windows_time(const struct windows *w) {
    const wide inner = w->from + (w->duration - w->from) * w->next / w->last;
    return wide_select(w->next < w->last, inner,
                       wide_select(w->next == w->last, w->duration, wide_all(INFINITY)));
}

/* Gives a lane a window, or with NULL none. */
static inline void windows_assign(struct windows *w, int i, struct window *window) {
    w->open[i] = -(window != NULL);
    w->each[i] = window;
    if (!window)
        return;
    w->next[i] = 0;
    w->last[i] = (double)(window->frames - 1);
    w->time[i] = w->from[i] = window->from;
    w->duration[i] = window->duration;
    w->filled[i] = 0;
    w->blocks[i] = window->block[0];
    w->columns = window->columns;
    w->column_count = window->column_count;
    w->wanted = 0;
    for (size_t c = 0; c < window->column_count; c++)
        w->wanted |= FRAME_COLUMN(window->columns[c]);
}

/* Before a lane's case is finished. */
static inline void windows_close(const struct windows *w, int i) {
    if (w->open[i])
        w->each[i]->filled = (size_t)w->filled[i];
}

/* Appends the next frame, with the state y, in these lanes. */
WIDE_INLINE void windows_append(struct windows *w, const struct batch *batch, struct needs needs,
                                wide_mask lanes, const state *y) {
    struct frame frame;
    report_frame(batch, needs, w->time, y, w->wanted, &frame);
    /* The others write too, where their next frame will go. That spares a branch for each. */
    for (size_t c = 0; c < w->column_count; c++) {
        const wide values = ((const wide *)&frame)[w->columns[c]] + 0.0;
#pragma GCC unroll 8
        for (int i = 0; i < LANES; i++)
            if (w->each[i])
                w->blocks[i][c * WINDOW_BLOCK + (size_t)w->filled[i]] = values[i];
    }
    w->filled -= lanes;
    w->next += wide_only(lanes, wide_all(1));
    w->time = windows_time(w);
    FOR_EACH_LANE (i, w->filled == WINDOW_BLOCK) {
        w->each[i]->filled = WINDOW_BLOCK;
        w->each[i]->empty(w->each[i]);
        w->filled[i] = 0;
    }
}

/* Appends the frames of a step up to the time `end`, in these lanes. */
static void windows_record(struct windows *w, const struct batch *batch, struct needs needs,
                           wide_mask lanes, const struct step *step, wide end, struct pool *pool) {
    wide_mask due = lanes & (w->time <= end);
    if (!wide_any(due))
        return;
    struct interpolant interpolant;
    state y;
    const frame_set leading = system_leading_frame(needs);
    const bool few = leading && !(w->wanted & ~leading);
    if (few) {
        step_power_range(step, verner_free, VERNER_FREE_DEGREE, 0, LEADING_STATES, &interpolant);
        WIDE_COPY(&y, &step->y);
    } else {
        step_powers(step, needs, verner_free, VERNER_FREE_DEGREE, &interpolant);
    }
    do {
        if (few)
            step_polynomial(step, needs, &interpolant, VERNER_FREE_DEGREE, w->time, LEADING_STATES,
                            &y);
        else
            step_polynomial(step, needs, &interpolant, VERNER_FREE_DEGREE, w->time, STATES, &y);
        windows_append(w, batch, needs, due, &y);
        due &= w->time <= end;
    } while (pool_work(pool, 1) && wide_any(due));
}

#endif
