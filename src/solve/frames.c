#include "solve/frames.h"

#include "model/common.h"
#include "solve/ledger.h"

#include <string.h>

struct common_frame {
    COMMON_FRAME(AS_FIELD)
};

struct frames frames_of_window(struct feed *feed, struct job *job) {
    struct frames frames = {.feed = feed, .job = job, .window = job->window};
    if (job->window) {
        frames.count = job->window->frames;
        frames.from = job->window->from;
        frames.duration = job->window->duration;
    }
    return frames;
}

void frames_turn_to_trajectory(struct frames *frames) {
    frames->window = NULL;
    frames->next = 0;
    frames->count = frames->job->rows[SERIES_FRAMES];
    frames->from = frames->job->rows_from;
}

void frames_to_window(struct window *window, const double *values, size_t stride, size_t count) {
    while (count > 0) {
        const size_t room = WINDOW_BLOCK - window->filled, taken = count < room ? count : room;
        for (size_t c = 0; c < window->column_count; c++)
            memcpy(&window->block[c][window->filled], &values[window->columns[c] * stride],
                   taken * sizeof *values);
        values += taken;
        count -= taken;
        window->filled += taken;
        if (window->filled == WINDOW_BLOCK)
            window->empty(window);
    }
}

void frames_record_plain(struct frames *frames, double *row) {
    row[INDEX_OF(struct common_frame, time)] = frames_next_time(frames);
    frames->next++;
    if (frames->window)
        frames_to_window(frames->window, row, 1, 1);
    else
        frames->feed->record(frames->feed, frames->job, SERIES_FRAMES, row);
}

void frames_record(struct frames *frames, double *row) {
    double *error = &row[INDEX_OF(struct common_frame, energy_error)];
    if (!frames->window)
        *error = ledger_relative(*error, frames->energy_scale) + 0.0;
    frames_record_plain(frames, row);
}
