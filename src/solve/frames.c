#include "solve/frames.h"

#include "model/common.h"
#include "solve/ledger.h"

struct common_frame {
    COMMON_FRAME(AS_FIELD)
};

double frames_next_time(const struct frames *frames) {
    const size_t count = frames->job->rows[SERIES_FRAMES];
    if (frames->next + 1 >= count)
        return frames->next < count ? frames->duration : INFINITY;
    return frames->duration * (double)frames->next / (double)(count - 1);
}

void frames_record(struct frames *frames, double *row) {
    double *error = &row[INDEX_OF(struct common_frame, energy_error)];
    *error = ledger_relative(*error, frames->energy_scale) + 0.0;
    row[INDEX_OF(struct common_frame, time)] = frames_next_time(frames);
    frames->feed->record(frames->feed, frames->job, SERIES_FRAMES, row);
    frames->next++;
}
