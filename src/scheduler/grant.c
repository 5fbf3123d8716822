#include "scheduler/grant.h"

#include "util/memory.h"

/* Short grants balance a small job best; a large job needs long ones, to spare the one writer. It
 * gets 1,000 requests a second as long as grants stay short, and 10,000 until they last a second.
 */
double grant_seconds(const struct team *team) {
    double threads = 0;
    for (int rank = 0; rank < team->size; rank++)
        threads += team->threads_of[rank];
    return fmax(fmin(fmax(1e-3 * threads, 0.05), 0.25), fmin(1e-4 * threads, 1));
}

/* Filling empty lanes takes no time and so promises any rate; hence the limit on growth. */
size_t grant_next_size(size_t size, size_t cases, double share_of_time) {
    const double fitting = (double)cases / fmax(share_of_time, 1e-9);
    const size_t most = size_min(size_max(size, 4 * cases), GRANT_MAX_CASES);
    return (size_t)fmax(GRANT_MIN_CASES, fmin(fitting, (double)most));
}

size_t grant_limit(const struct sweep *sweep) {
    const size_t points = size_max(GRANT_BYTES / (sweep->fields.size + 1), 1);
    const size_t row = sweep->sample.table ? sweep->sample.dimensions * sizeof(double) : 0;
    return size_min(points * size_min(sweep_members(sweep), GRANT_MAX_CASES),
                    GRANT_BYTES / size_max(row, 1));
}
