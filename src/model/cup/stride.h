/* One step of the scalar path, as Taylor series in time. They are the ODE solver for lasting
 * contact, and in flight they serve only to search the gaps. */
#ifndef ROLLSWEEP_CUP_STRIDE_H
#define ROLLSWEEP_CUP_STRIDE_H

#include "model/cup/contacts.h"
#include "model/cup/roots.h"

enum {
    STRIDE_ORDER = ROOTS_MAX_DEGREE
};

struct stride {
    double length; /* no gap closes and no force vanishes before its end */
    double unit;   /* of time in the series, which keeps their terms in range */
    int order;
    struct basis held; /* the gaps in lasting contact */
    double q[STRIDE_ORDER + 1][FREEDOMS];
    struct pose pose[STRIDE_ORDER + 1];
    double shake[STRIDE_ORDER + 1];
    double force[MAX_RANK][STRIDE_ORDER + 1];             /* times unit^2 */
    struct gradient gradient[MAX_RANK][STRIDE_ORDER + 1]; /* of the held gaps */
    double work[2 * STRIDE_ORDER]; /* of the shaking, from the term of order 1 */
};

/* Those of the resting gaps that bear a force, by 0 <= force, 0 <= gap'', complementary. */
gap_set stride_held(const struct plant *plant, const struct motion *motion,
                    const struct contacts *contacts, gap_set resting);

/* Plans a step of at most `limit`. */
void stride_plan(const struct plant *plant, const struct motion *motion,
                 const struct contacts *contacts, gap_set held, double limit, double tolerance,
                 struct stride *stride);

/* Moves from the stride's start by h, which is at most its length. */
void stride_move(const struct plant *plant, const struct stride *stride, struct motion *motion,
                 double h);

/* Tallies the extremes of the energy inside a stride that starts from `motion`. */
void stride_tally(const struct plant *plant, const struct stride *stride,
                  const struct motion *motion, struct tally *tally);

#endif
