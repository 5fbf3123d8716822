/* One step of the scalar path, as Taylor series in time. They are the ODE solver for lasting
 * contact, and in flight they serve only to search the gaps. */
#ifndef ROLLSWEEP_CUP_SEGMENT_H
#define ROLLSWEEP_CUP_SEGMENT_H

#include "model/cup/contacts.h"
#include "model/isa.h"
#include "solve/roots.h"

enum {
    SEGMENT_ORDER = ROOTS_MAX_DEGREE
};

/* Four doubles of one case: its freedoms, or the two offsets and two reaches of a pose. */
typedef double quad
    __attribute__((vector_size(4 * sizeof(double)), aligned(sizeof(double)), may_alias));

struct segment {
    double length;   /* no gap closes, no force reaches its limit and no slip ends before that */
    double unit;     /* of time in the series, which keeps their terms in range */
    int order;       /* 0 if nothing moves */
    bool held;       /* some corner bears a force */
    bool slides;     /* and slips */
    bool rubs;       /* against friction */
    bool still;      /* the die does not move in the cup */
    bool cut;        /* it ends only because a record has a knot there */
    double foreseen; /* if so, when a gap would close at its present acceleration */
    quad q[SEGMENT_ORDER + 1];
    /* Of the shaking and of friction, from the term of order 1 */
    double work[2 * SEGMENT_ORDER], loss[2 * SEGMENT_ORDER];
};

struct segment_solver {
    /* Plans a step of at most `limit`, under the forces of a basis. */
    void (*plan)(const struct system *sys, const struct motion *motion,
                 const struct contacts *contacts, const struct basis *basis, double limit,
                 struct segment *segment);
    /* Moves from the segment's start by h, which is at most its length. A flight must have had
     * its record's kick. */
    void (*move)(const struct system *sys, const struct segment *segment, struct motion *motion,
                 double h);
    /* Widens the ledger's range by the energy inside a segment that starts from `motion`. */
    void (*widen)(const struct segment *segment, const struct motion *motion,
                  struct ledger *ledger);
};

ISA_DECLARE(const struct segment_solver, cup_segment_solver);

#endif
