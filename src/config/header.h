/* Finds a table's header among titles and comments, and with it the delimiter. */
#ifndef ROLLSWEEP_HEADER_H
#define ROLLSWEEP_HEADER_H

#include "config/csv.h"

/* What a reader looks for in a table. */
struct vocabulary {
    bool (*is_heading)(const void *context, const char *cell); /* of a column that it wants */
    bool (*is_value)(const void *context, const char *cell);   /* for some such column */
    const void *context;
    bool by_place; /* it takes columns of numbers whatever their headings, and even without any */
};

struct header {
    size_t row;      /* 0 if no row could be one */
    size_t data_row; /* the first, if the header was looked for above numbers; else 0 */
    char delimiter;
    bool commented;
};

/* Where no row has a wanted heading, it gives the likeliest to be a header with mistakes. */
bool header_find(struct csv *csv, const struct vocabulary *vocabulary, struct header *header,
                 struct error *error);

#endif
