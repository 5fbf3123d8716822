/* The 16 gaps at one instant, and the complementarity problem over those that touch. */
#ifndef ROLLSWEEP_CUP_CONTACTS_H
#define ROLLSWEEP_CUP_CONTACTS_H

#include "model/cup/equations.h"

enum {
    MAX_RANK = 3, /* turning both bodies together changes no gap, which leaves three freedoms */
};

/* Bit i stands for gap i. */
typedef unsigned gap_set;
#define FOR_EACH_GAP(i, set)                                                                       \
    for (int i##_left = (int)(set), (i) = 0; i##_left && ((i) = __builtin_ctz(i##_left), true);    \
         i##_left &= i##_left - 1)

static inline int nearest_index(struct nearest nearest) {
    const int wall = nearest.sideways + 2 * nearest.far;
    return (wall + nearest.odd + 2 * nearest.behind) % CORNERS * WALLS + wall;
}

struct contacts {
    struct pose pose;
    double gap[GAPS];
    double depth; /* the negative of the smallest gap */
    gap_set touching;
    gap_set near;                   /* within twice the skimming distance, or asked for */
    struct gradient gradient[GAPS]; /* of those that are near */
};

void cup_contacts_find(const struct system *sys, const double *q, gap_set also_near,
                       struct contacts *contacts);

/* Independent contacts, with the inverse of their matrix of couplings. */
struct basis {
    int count, gap[MAX_RANK];
    double inverse[MAX_RANK][MAX_RANK];
};

/* False if the contacts are redundant. */
bool cup_contacts_basis(const struct system *sys, const struct contacts *contacts, gap_set set,
                        struct basis *basis);

/* With w = bias + coupling lambda, solves 0 <= lambda, 0 <= w, lambda w = 0 over `unilateral` and
 * w = 0 over `bilateral`, for impulses, forces or displacements alike. A w above -negligible counts
 * as zero. Gives the independent contacts that carry the solution; lambda is zero elsewhere. */
gap_set cup_contacts_solve(const struct system *sys, const struct contacts *contacts,
                           gap_set unilateral, gap_set bilateral, const double bias[GAPS],
                           double negligible, double lambda[GAPS]);

/* Adds to a velocity or a position the effect of lambda at a set of contacts. */
void cup_contacts_push(const struct system *sys, const struct contacts *contacts, gap_set set,
                       const double lambda[GAPS], double *vector);

/* Replaces lambda >= 0 on a set by the least in norm that has the same effect. */
void cup_contacts_spread(const struct system *sys, const struct contacts *contacts, gap_set set,
                         double lambda[GAPS]);

#endif
