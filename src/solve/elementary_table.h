/* The functions of elementary.h on arrays, in each build of them. */
#ifndef ROLLSWEEP_ELEMENTARY_TABLE_H
#define ROLLSWEEP_ELEMENTARY_TABLE_H

#include "formula/operations.h"
#include "model/isa.h"

enum {
    ELEMENTARY_BLOCK = 8 /* the most lanes */
};

/* Fills a block of values from blocks of operands. False if elementary.h lacks the operation. */
typedef bool elementary_applier(enum operation operation, const double *a, const double *b,
                                double *values);
ISA_DECLARE(elementary_applier, elementary_apply);
ISA_DECLARE(elementary_applier, elementary_narrow_apply);

#endif
