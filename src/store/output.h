/* The sole right to write one output path. A new file is built beside it and renamed into place,
 * so the path always names the whole old file or the whole new one. */
#ifndef ROLLSWEEP_OUTPUT_H
#define ROLLSWEEP_OUTPUT_H

#include "util/error.h"

struct output {
    const char *name;     /* as the user gave it */
    char *path, *partial; /* with links resolved */
    int existing, fresh;  /* locked descriptors, or -1 */
    bool published, warned;
};

/* Locks the file if there is one. The caller releases the output whatever the outcome. */
bool output_lock(struct output *output, const char *path, struct error *error);

/* Fails if a new file of that size cannot fit beside the path. */
bool output_require_room(const struct output *output, double bytes, struct error *error);

/* Opens and locks an empty `partial` as `fresh`. */
bool output_start_fresh(struct output *output, struct error *error);
bool output_publish(struct output *output, struct error *error);

/* Removes a fresh file that was not published. */
void output_release(struct output *output);

#endif
