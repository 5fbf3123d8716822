/* What the program carries to compile a model. The build generates it; see embedded.cmake. */
#ifndef ROLLSWEEP_EMBEDDED_H
#define ROLLSWEEP_EMBEDDED_H

#include "model/isa.h"

struct embedded_header {
    const char *path, *text; /* the path is relative to src/ */
};
extern const struct embedded_header embedded_headers[]; /* ends with a NULL path */

/* For each instruction set, between blanks; NULL for one that this architecture lacks. */
extern const char *const embedded_flags[ISA_COUNT];

#endif
