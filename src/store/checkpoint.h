/* A reduced sweep's partial points in the file. The dataset has two halves, which are written in
 * turn, so that one is whole whenever a kill tears the other. Any whole one is right, however old:
 * members that it lacks are computed again. */
#ifndef ROLLSWEEP_CHECKPOINT_H
#define ROLLSWEEP_CHECKPOINT_H

#include "store/archive.h"
#include "store/partial.h"

#define CHECKPOINT_PATH "members/checkpoint"

/* The bytes of one half, for a new file. */
size_t checkpoint_room(const struct reducer *reducer, size_t points);

/* Adds the stored points that are still pending, and gives the number of the latest checkpoint,
 * which is 0 if there is none. Number n goes into half n % 2. */
bool checkpoint_read(const struct stored_sweep *sweep, struct partials *partials, uint64_t *number,
                     struct error *error);

/* Writes the points with the most members that fit, with those of the reducer's results that are
 * `stored`. Gives the bytes used, or 0 if not even the first fits. */
size_t checkpoint_pack(struct partials *partials, const bool *stored, uint64_t number, void *bytes,
                       size_t room);

#endif
