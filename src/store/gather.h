/* The store's part in a reduced sweep: gathers the members of points that no one thread had whole,
 * and keeps the checkpoint. The functions that give an int give 0 or an errno. */
#ifndef ROLLSWEEP_GATHER_H
#define ROLLSWEEP_GATHER_H

#include "store/archive.h"
#include "store/partial.h"
#include "store/writer.h"

struct gather {
    struct partials partials;
    bool *stored; /* which of the reducer's results the file has */
    int64_t offset;
    size_t room;     /* of half the checkpoint */
    uint64_t number; /* of the latest one */
    uint64_t ticket; /* of the writer, for that */
    bool changed;    /* since then */
};

/* Takes up the file's checkpoint. The caller frees it whatever the outcome. */
bool gather_open(struct gather *gather, const struct stored_sweep *stored,
                 const struct reducer *reducer, struct error *error);
void gather_free(struct gather *gather);

/* Hands the writer a checkpoint, if there is news and the one before is in the file. */
int gather_save(struct gather *gather, struct writer *writer);
/* The last one, after the writer has finished. */
int gather_save_now(struct gather *gather, int descriptor);
/* Writes zeros, which give a new file its space. */
int gather_blank(const struct gather *gather, int descriptor);
/* The same for a complete sweep, whose file then does not tell how it was run. */
int gather_clear(const struct gather *gather, int descriptor);

#endif
