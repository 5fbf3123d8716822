/* The 16 gaps at one instant, and the complementarity problem over those that touch. */
#ifndef ROLLSWEEP_CUP_CONTACTS_H
#define ROLLSWEEP_CUP_CONTACTS_H

#include "model/cup/forces.h"

/* Bit i stands for gap i. */
typedef unsigned gap_set;
#define FOR_EACH_GAP(i, set)                                                                       \
    for (int i##_left = (int)(set), (i) = 0; i##_left && ((i) = __builtin_ctz(i##_left), true);    \
         i##_left &= i##_left - 1)

static inline gap_set gaps_at(int wall) {
    return 0x1111U << wall;
}

static inline gap_set gaps_tangents(gap_set set) {
    return (set << 1 & 0xeeeeU) | (set >> 3 & 0x1111U);
}

/* Its size, with MAX_RANK + 1 for any larger. */
static inline int rank_of(gap_set set) {
    int rank = 0;
    for (int i = 0; i <= MAX_RANK; i++, set &= set - 1)
        rank += set != 0;
    return rank;
}

/* The subset of `all` that follows `subset` in numerical order, and 0 after the last. */
static inline gap_set next_subset(gap_set subset, gap_set all) {
    return (subset - all) & all;
}

static inline bool is_moved(const struct system *sys) {
    return sys->mobility[Q_CUP] == 0;
}

static inline int nearest_index(struct nearest nearest) {
    const int wall = nearest.sideways + 2 * nearest.far;
    return (wall + nearest.odd + 2 * nearest.behind) % CORNERS * WALLS + wall;
}

struct contacts {
    struct pose pose;
    double gap[GAPS];
    double depth; /* the negative of the smallest gap */
    gap_set touching;
    gap_set near;  /* touching, or nearly, or asked for */
    gap_set close; /* within a tenth of the die's size, or asked for */

    /* Of those that are close, and with friction of the tangents of those that are near */
    struct gradient gradient[GAPS];
    double reaction[GAPS][FREEDOMS]; /* to a unit impulse */
    double own_coupling[GAPS];
};

void cup_contacts_find(const struct system *sys, const struct pose *pose, gap_set also_near,
                       struct contacts *contacts);

static inline void contacts_rates(const struct contacts *c, gap_set set, const double *v,
                                  double rate[GAPS]) {
    FOR_EACH_GAP (i, set)
        rate[i] = gap_rate(&c->gradient[i], v);
}

/* Independent gaps that forces hold, with the inverse of the matrix of their couplings. */
struct basis {
    int count, gap[MAX_RANK];
    gap_set gaps, normals; /* all, and those that are no tangent */
    double drag[MAX_RANK]; /* a sliding corner's force has this much along its tangent */
    int grips[MAX_RANK];   /* if not 0, the gap is the tangent of so many stuck corners before it */
    struct matrix inverse;
};

static inline void basis_clear(struct basis *b) {
    b->count = 0;
    b->gaps = b->normals = 0;
}

static inline void basis_add(struct basis *b, int gap, double drag, int grips) {
    b->gap[b->count] = gap, b->drag[b->count] = drag, b->grips[b->count] = grips;
    b->count++;
    b->gaps |= 1U << gap;
    b->normals |= (gap_set)(grips == 0) << gap;
}

/* The direction of force i. */
static inline struct gradient basis_column(const struct contacts *c, const struct basis *b, int i) {
    struct gradient column = c->gradient[b->gap[i]];
    for (int j = 0; j < FREEDOMS && b->drag[i] != 0; j++)
        column.by[j] += b->drag[i] * c->gradient[gap_tangent(b->gap[i])].by[j];
    return column;
}

/* Both are false if the gaps are redundant. The second is without friction. */
bool cup_basis_invert(const struct contacts *contacts, struct basis *basis);
bool cup_contacts_basis(const struct contacts *contacts, gap_set set, struct basis *basis);

/* The forces, impulses or displacements of a basis, and what they add to the freedoms. */
struct response {
    double lambda[MAX_RANK], effect[FREEDOMS];
};

static inline void response_apply(struct response response, double *vector) {
    for (int j = 0; j < FREEDOMS; j++)
        vector[j] += response.effect[j];
}

/* Makes w = bias + coupling lambda zero at the gaps of a basis. */
struct response cup_basis_solve(const struct contacts *contacts, const struct basis *basis,
                                const double bias[GAPS]);

/* 0 <= lambda, 0 <= w and lambda w = 0 over `unilateral`, and w = 0 over `bilateral`. */
struct complementarity {
    gap_set unilateral, bilateral;
    gap_set guess; /* of those that push, which is tried first */
    const double *bias;
    double negligible; /* a w above its negative counts as zero */
};

/* Without friction. Also gives the independent contacts that carry the solution. */
struct response cup_contacts_solve(const struct contacts *contacts,
                                   const struct complementarity *problem, struct basis *best);

/* Replaces lambda >= 0 on a set by the least in norm that has the same effect. */
void cup_contacts_spread(const struct system *sys, const struct contacts *contacts, gap_set set,
                         double lambda[GAPS]);

#endif
