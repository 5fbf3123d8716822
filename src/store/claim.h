/* The sole right to write one output path. A new file is built beside it and renamed into place,
 * so the path always names the whole old file or the whole new one. */
#ifndef ROLLSWEEP_CLAIM_H
#define ROLLSWEEP_CLAIM_H

#include "util/error.h"

struct claim {
    const char *name;     /* as the user gave it */
    char *path, *partial; /* with links resolved */
    int existing, fresh;  /* locked descriptors, or -1 */
    bool published, warned;
};

/* Locks the file if there is one. The caller releases the claim whatever the outcome. */
bool claim_take(struct claim *claim, const char *path, struct error *error);

/* Fails if a new file of that size cannot fit beside the path. */
bool claim_require_room(const struct claim *claim, double bytes, struct error *error);

/* Opens and locks an empty `partial` as `fresh`. */
bool claim_start_fresh(struct claim *claim, struct error *error);
bool claim_publish(struct claim *claim, struct error *error);

/* Removes a fresh file that was not published. */
void claim_release(struct claim *claim);

#endif
