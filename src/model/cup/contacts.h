/* The 16 gaps at one instant, and the complementarity problem over those that touch. */
#ifndef ROLLSWEEP_CUP_CONTACTS_H
#define ROLLSWEEP_CUP_CONTACTS_H

#include "model/cup/equations.h"

enum {
    GAPS = CORNERS * WALLS, /* gap i is that of corner i / WALLS at wall i % WALLS */
    MAX_RANK = 3, /* turning both bodies together changes no gap, which leaves three freedoms */
};

/* Bit i stands for gap i. */
typedef unsigned gap_set;
#define FOR_EACH_GAP(i, set)                                                                       \
    for (int i##_left = (int)(set), (i) = 0; i##_left && ((i) = __builtin_ctz(i##_left), true);    \
         i##_left &= i##_left - 1)

static inline int gap_corner(int gap) {
    return gap / WALLS;
}

static inline int gap_wall(int gap) {
    return gap % WALLS;
}

/* The part of a gap that moves. Like the gradient it is linear in the pose, so both also serve
 * for a pose's Taylor coefficients. */
static inline double gap_excess(const struct pose *pose, int gap) {
    return quarter(pose->offset, gap_wall(gap)) -
           quarter(pose->reach, gap_corner(gap) - gap_wall(gap));
}

static inline struct gradient gap_gradient(const struct pose *pose, int gap) {
    const int wall = gap_wall(gap);
    return gradient_of(quarter(pose->normal_x, wall), quarter(pose->normal_y, wall),
                       quarter(pose->offset, wall + 1),
                       quarter(pose->reach, gap_corner(gap) - wall + 1));
}

struct contacts {
    struct pose pose;
    double gap[GAPS];
    int nearest;
    gap_set touching;
    gap_set near;                   /* within twice the skimming distance, or asked for */
    struct gradient gradient[GAPS]; /* of those that are near */
};

void contacts_find(const struct plant *plant, const double *q, gap_set also_near,
                   struct contacts *contacts);

/* Independent contacts, with the inverse of their matrix of couplings. */
struct basis {
    int count, gap[MAX_RANK];
    double inverse[MAX_RANK][MAX_RANK];
};

/* False if the contacts are redundant. */
bool contacts_basis(const struct plant *plant, const struct contacts *contacts, gap_set set,
                    struct basis *basis);

/* With w = bias + coupling lambda, solves 0 <= lambda, 0 <= w, lambda w = 0 over `unilateral` and
 * w = 0 over `bilateral`, for impulses, forces or displacements alike. A w above -negligible counts
 * as zero. Gives the independent contacts that carry the solution; lambda is zero elsewhere. */
gap_set contacts_solve(const struct plant *plant, const struct contacts *contacts,
                       gap_set unilateral, gap_set bilateral, const double bias[GAPS],
                       double negligible, double lambda[GAPS]);

/* Adds to a velocity or a position the effect of lambda at a set of contacts. */
void contacts_push(const struct plant *plant, const struct contacts *contacts, gap_set set,
                   const double lambda[GAPS], double *vector);

/* Replaces lambda >= 0 on a set by the least in norm that has the same effect. */
void contacts_spread(const struct plant *plant, const struct contacts *contacts, gap_set set,
                     double lambda[GAPS]);

#endif
