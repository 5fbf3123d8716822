#include "solve/frames.h"

#include "model/common.h"
#include "solve/ledger.h"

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

static void window_append(struct window *window, const double *row) {
    for (size_t c = 0; c < window->column_count; c++)
        window->block[c][window->filled] = row[window->columns[c]];
    if (++window->filled == WINDOW_BLOCK)
        window->empty(window);
}

void frames_record(struct frames *frames, double *row) {
    row[INDEX_OF(struct common_frame, time)] = frames_next_time(frames);
    frames->next++;
    if (frames->window) {
        window_append(frames->window, row);
        return;
    }
    double *error = &row[INDEX_OF(struct common_frame, energy_error)];
    *error = ledger_relative(*error, frames->energy_scale) + 0.0;
    frames->feed->record(frames->feed, frames->job, SERIES_FRAMES, row);
}
