/* One step of the scalar path, as Taylor series in time. They are the ODE solver for lasting
 * contact, and in flight they serve only to search the gaps. */
#ifndef ROLLSWEEP_CUP_SEGMENT_H
#define ROLLSWEEP_CUP_SEGMENT_H

#include "model/cup/contacts.h"
#include "solve/roots.h"

enum {
    SEGMENT_ORDER = ROOTS_MAX_DEGREE
};

struct segment {
    double length; /* no gap closes and no force vanishes before its end */
    double unit;   /* of time in the series, which keeps their terms in range */
    int order;
    struct basis held; /* the gaps in lasting contact */
    double q[SEGMENT_ORDER + 1][FREEDOMS];
    struct pose pose[SEGMENT_ORDER + 1];
    double shake[SEGMENT_ORDER + 1];
    double force[MAX_RANK][SEGMENT_ORDER + 1];             /* times unit^2 */
    struct gradient gradient[MAX_RANK][SEGMENT_ORDER + 1]; /* of the held gaps */
    double work[2 * SEGMENT_ORDER]; /* of the shaking, from the term of order 1 */
};

/* Those of the resting gaps that bear a force, by 0 <= force, 0 <= gap'', complementary. */
gap_set cup_segment_held(const struct system *sys, const struct motion *motion,
                         const struct contacts *contacts, gap_set resting);

/* Plans a step of at most `limit`. */
void cup_segment_plan(const struct system *sys, const struct motion *motion,
                      const struct contacts *contacts, gap_set held, double limit, double tolerance,
                      struct segment *segment);

/* Moves from the segment's start by h, which is at most its length. */
void cup_segment_move(const struct system *sys, const struct segment *segment,
                      struct motion *motion, double h);

/* Widens the ledger's range by the energy inside a segment that starts from `motion`. */
void cup_segment_widen(const struct segment *segment, const struct motion *motion,
                       struct ledger *ledger);

#endif
