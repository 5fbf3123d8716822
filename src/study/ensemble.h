/* What is kept of some members of one grid point. Members may be added, and ensembles merged, in
 * any order: the bits are the same. */
#ifndef ROLLSWEEP_ENSEMBLE_H
#define ROLLSWEEP_ENSEMBLE_H

#include "model/model.h"
#include "study/histogram.h"
#include "study/sums.h"

/* These structs are stored in a checkpoint, so they leave room for later statuses. */
enum {
    STATUS_ROOM = 16
};

/* Of one result, over the ok members with a finite value. */
struct moments {
    int64_t count;
    union {
        struct {
            double min, max;
            struct sums sums;
        };
        int64_t in_class[MAX_CLASSES];
    };
};

struct census {
    int64_t counts[STATUS_ROOM];
    int64_t first[STATUS_ROOM]; /* the first member with each status whose count is not 0 */
    int64_t histogram[HISTOGRAM_BINS];
    double error_max; /* of the ok members, if there are any */
    int64_t worst_member;
};

/* Starts zeroed. */
struct ensemble {
    struct census census;
    struct moments results[];
};

/* Consecutive members of a point, or cases of a sweep. */
struct stretch {
    size_t first, count;
};

/* How a sweep's ensembles are made. */
struct reducer {
    size_t members; /* of a grid point */
    size_t count;
    const struct result **results;
    size_t error; /* which of them is energy_error_max; `count` if none is */
    struct bins bins;
};

/* Of these results of the model, which must outlast it. */
struct reducer *reducer_create(const struct model *model, const int *columns, size_t count,
                               size_t members);
/* Accepts NULL. */
void reducer_free(struct reducer *reducer);

/* In bytes, a multiple of 8. */
size_t ensemble_size(const struct reducer *reducer);
size_t ensemble_members(const struct ensemble *ensemble);

/* Adds `count` members from the member `first`. Result r of the i-th is values[r * stride + i]. */
void ensemble_add(const struct reducer *reducer, struct ensemble *ensemble, size_t first,
                  size_t count, const double *values, size_t stride, const int8_t *statuses);
void ensemble_merge(const struct reducer *reducer, struct ensemble *ensemble,
                    const struct ensemble *other);

#endif
