/* Creates the datasets of a results file. xarray and ncdump need a dimension scale on every axis of
 * every dataset, in the dataset's own group, and variable-length strings. */
#ifndef ROLLSWEEP_DATASET_H
#define ROLLSWEEP_DATASET_H

#include "store/coordinates.h"
#include "store/h5.h"

struct shape {
    int rank;
    hsize_t sizes[PLAN_MAX_AXES];
    hid_t scales[PLAN_MAX_AXES];
};

struct about {
    const char *name, *unit, *help;
};
#define ABOUT(thing) ((struct about){(thing)->name, (thing)->unit, (thing)->help})

hid_t dataset_group(hid_t parent, const char *name);

/* Contiguous, with its room allotted now. A scale of 0 is not attached. */
hid_t dataset_create(hid_t group, struct about about, hid_t type, const struct shape *shape);

hid_t dataset_scale(hid_t group, struct about about, hid_t type, size_t count);

void shape_add_axis(struct shape *shape, hid_t scale, size_t count);

/* A scale of whole numbers: the tracked cases of a sweep, or without one 0, 1, 2, ... */
hid_t dataset_indices(hid_t group, struct about about, size_t count, const struct sweep *tracked);

/* An axis becomes a scale; any other coordinate lies along some of the grid's. */
hid_t dataset_coordinate(hid_t group, struct coordinate coordinate, const struct shape *grid);

/* A 1-D dataset along a dimension of its own, which has no values. */
void dataset_flat(hid_t group, struct about about, hid_t type, size_t count);

#endif
