/* The datasets that a sweep stores for each grid point: its results, or what is left of them when
 * the point's members are reduced. */
#ifndef ROLLSWEEP_FIELDS_H
#define ROLLSWEEP_FIELDS_H

#include "study/ensemble.h"

/* A point's first member of each status, and then its histogram, for the sweep's statistics. */
#define DIGEST_PATH "members/digest"
enum {
    DIGEST_WIDTH = STATUS_ROOM + HISTOGRAM_BINS
};

struct field {
    char *name, *help;
    const char *unit;
    const char *dimension; /* a last one, of classes; else NULL */
    size_t width;          /* values for each point */
    size_t whole_size;     /* the bytes of a value if it is an unsigned number; 0 for a double */
};

/* Starts zeroed. */
struct fields {
    size_t count;
    struct field *each;
    size_t size; /* of a point's values in all of them, in bytes */
};

void fields_add_result(struct fields *fields, const struct result *result);
void fields_add_reduced(struct fields *fields, const struct reducer *reducer);
void fields_free(struct fields *fields);

/* The bytes of a point's values, a multiple of 8. */
size_t field_size(const struct field *field);

/* Writes a whole ensemble's values as point `index` of `count`, into a block that has the values of
 * those points for each field in turn. Gives the point's status. */
enum status fields_report(const struct fields *fields, const struct reducer *reducer,
                          const struct ensemble *ensemble, void *block, size_t index, size_t count);

#endif
