/* Goes through the cases of a stored sweep in order, with all their parameters. */
#ifndef ROLLSWEEP_REUSE_READER_H
#define ROLLSWEEP_REUSE_READER_H

#include "store/archive.h"
#include "store/reuse_join.h"

struct case_reader {
    const struct stored_sweep *sweep;
    double *params; /* of the case in hand */
    bool *changed;
    size_t column_count;
    struct stored_column *columns; /* the parameters that vary */
};

/* Sets the parameters to those of case 0, and marks in `varies` those that are axes or sampled.
 * The caller closes the reader whatever the outcome. */
bool reuse_reader_open(struct case_reader *reader, const struct stored_sweep *sweep, bool *varies,
                       struct error *error);
void reuse_reader_close(struct case_reader *reader);

/* Loads up to REUSE_BLOCK cases; and sets the parameters to those of one of them. */
bool reuse_reader_load(struct case_reader *reader, size_t first, size_t count, struct error *error);
void reuse_reader_move(struct case_reader *reader, size_t in_block);

#endif
