/* One build of one model's source: a shared library, as bytes and in memory. */
#ifndef ROLLSWEEP_LIBRARY_H
#define ROLLSWEEP_LIBRARY_H

#include "model/isa.h"
#include "util/text.h"

struct library {
    /* On rank 0 only. */
    char *source;
    enum isa isa;
    size_t sweep;           /* the first that needs it */
    struct phrase compiler; /* that made it */

    bool narrow; /* for GSL's integrators */
    char *bytes;
    size_t size;
    void *handle; /* NULL until it is loaded */
};

/* Loads the bytes, which need no file that another process could reach. They stay loaded. */
bool library_load(struct library *library, struct error *error);

/* Gives the wide one's solver to a model. `narrow` is NULL if no case has a GSL integrator. */
struct model;
void library_attach(const struct model *model, const struct library *wide,
                    const struct library *narrow);

#endif
