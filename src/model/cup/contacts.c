#include "model/cup/contacts.h"

#include <string.h>

/* Contacts are redundant if the determinant of their couplings, scaled to a unit diagonal, is
 * below this: a hundred times its round-off. */
static const double REDUNDANT = 1e-13;

/* Calls an inline function with the rank as a constant, so that its loops unroll. */
#define FOR_RANK(rank, function, ...)                                                              \
    ((rank) == 1   ? function(__VA_ARGS__, 1)                                                      \
     : (rank) == 2 ? function(__VA_ARGS__, 2)                                                      \
                   : function(__VA_ARGS__, MAX_RANK))

void cup_contacts_find(const struct system *sys, const double *q, gap_set also_near,
                       struct contacts *c) {
    c->pose = pose_of(sys, q);
    double least = INFINITY;
    c->close = 0;
#pragma GCC unroll 16
    for (int i = 0; i < GAPS; i++) {
        const double gap = gap_width(sys->half, &c->pose, i);
        c->gap[i] = gap;
        c->close |= (gap_set)(gap <= 0.1 * sys->die_size) << i;
        least = real_min(least, gap);
    }
    c->depth = -least;
    c->near = also_near;
    c->touching = 0;
    FOR_EACH_GAP (i, c->close) {
        c->near |= (gap_set)(c->gap[i] <= 2 * sys->skimming) << i;
        c->touching |= (gap_set)(c->gap[i] <= sys->touching) << i;
    }
    FOR_EACH_GAP (i, c->near | (sys->friction > 0 ? gaps_tangents(c->near) : 0))
        c->gradient[i] = gap_gradient(&c->pose, i);
}

/* Cofactors treat the contacts alike, so a symmetric landing stays symmetric to the last bit. */
WIDE_INLINE bool invert(const struct system *sys, const struct contacts *c, struct basis *b,
                        int count) {
    double a[MAX_RANK][MAX_RANK], size = 1;
    for (int j = 0; j < count; j++) {
        const struct gradient column = basis_column(c, b, j), *own = &c->gradient[b->gap[j]];
        for (int i = 0; i < count; i++)
            a[i][j] = i < j && b->drag[i] == 0 && b->drag[j] == 0
                          ? a[j][i]
                          : coupling(sys, &c->gradient[b->gap[i]], &column);
        size *= b->drag[j] == 0 ? a[j][j] : coupling(sys, own, own);
    }
    double cofactor[MAX_RANK][MAX_RANK] = {{1}}, determinant = 0;
    if (count == 2) {
        cofactor[0][0] = a[1][1], cofactor[0][1] = -a[1][0];
        cofactor[1][0] = -a[0][1], cofactor[1][1] = a[0][0];
    }
    for (int i = 0; i < MAX_RANK && count == 3; i++)
        for (int j = 0; j < MAX_RANK; j++)
            cofactor[i][j] = a[(i + 1) % 3][(j + 1) % 3] * a[(i + 2) % 3][(j + 2) % 3] -
                             a[(i + 1) % 3][(j + 2) % 3] * a[(i + 2) % 3][(j + 1) % 3];
    for (int j = 0; j < count; j++)
        determinant += a[0][j] * cofactor[0][j];
    const double reciprocal = 1 / determinant;
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count; j++)
            b->inverse[i][j] = cofactor[j][i] * reciprocal;
    return fabs(determinant) > REDUNDANT * size;
}

bool cup_basis_invert(const struct system *sys, const struct contacts *c, struct basis *b) {
    return FOR_RANK(b->count, invert, sys, c, b);
}

bool cup_contacts_basis(const struct system *sys, const struct contacts *c, gap_set set,
                        struct basis *b) {
    b->count = 0;
    FOR_EACH_GAP (i, set) {
        if (b->count == MAX_RANK)
            return false;
        basis_add(b, i, 0, 0);
    }
    return cup_basis_invert(sys, c, b);
}

int cup_basis_limits(const struct system *sys, const struct contacts *c, const struct basis *b,
                     struct limit limits[MAX_LIMITS]) {
    int count = 0;
    for (int i = 0; i < b->count; i++) {
        /* What the gap would do if it were let go, but never more than by itself */
        const struct gradient *own = &c->gradient[b->gap[i]];
        const double scale = real_min(1 / fabs(b->inverse[i][i]), coupling(sys, own, own)) /
                             (b->grips[i] ? real_max(sys->friction, 1) : 1);
        for (int sign = 1; sign >= (b->grips[i] ? -1 : 1); sign -= 2) {
            struct limit *limit = &limits[count++];
            *limit = (struct limit){0};
            limit->by[i] = sign * scale;
            for (int j = i - b->grips[i]; j < i; j++)
                limit->by[j] = sys->friction * scale;
        }
    }
    return count;
}

/* A second pass mends the first's residual. */
WIDE_INLINE void solve(const struct system *sys, const struct contacts *c, const struct basis *b,
                       const double *bias, struct response *response, int count) {
    struct gradient column[MAX_RANK];
    struct response r = {0};
    for (int i = 0; i < count; i++)
        column[i] = basis_column(c, b, i);
    for (int pass = 0; pass < (count > 1 ? 2 : 1); pass++) {
        double w[MAX_RANK], total[FREEDOMS] = {0};
        for (int i = 0; i < count; i++)
            w[i] = bias[b->gap[i]] + gap_rate(&c->gradient[b->gap[i]], r.effect);
        for (int i = 0; i < count; i++) {
            double change = 0;
            for (int j = 0; j < count; j++)
                change -= b->inverse[i][j] * w[j];
            r.lambda[i] += change;
            for (int j = 0; j < FREEDOMS; j++)
                total[j] += change * column[i].by[j];
        }
        for (int j = 0; j < FREEDOMS; j++)
            r.effect[j] += sys->mobility[j] * total[j];
    }
    *response = r;
}

struct response cup_basis_solve(const struct system *sys, const struct contacts *c,
                                const struct basis *b, const double bias[GAPS]) {
    struct response r = {0};
    if (b->count > 0)
        FOR_RANK(b->count, solve, sys, c, b, bias, &r);
    return r;
}

/* By how much a response fails the law over `unilateral`. Each of its own forces counts as that
 * much less than it is. */
static double miss_of(const struct system *sys, const struct contacts *c, gap_set unilateral,
                      const struct basis *b, const double *bias, const struct response *r,
                      double less) {
    double miss = 0;
    for (int i = 0; i < b->count; i++) {
        const struct gradient *g = &c->gradient[b->gap[i]];
        if (unilateral >> b->gap[i] & 1)
            miss = real_max(miss, less - r->lambda[i] * coupling(sys, g, g));
    }
    FOR_EACH_GAP (i, unilateral & ~basis_gaps(b))
        miss = real_max(miss, -(bias[i] + gap_rate(&c->gradient[i], r->effect)));
    return miss;
}

/* Some solution rests on at most three contacts, so trying every such set finds one, and cannot
 * cycle as pivoting can. Where round-off leaves none exact, the nearest miss is taken. */
struct response cup_contacts_solve(const struct system *sys, const struct contacts *c,
                                   struct complementarity problem, struct basis *best) {
    const gap_set unilateral = problem.unilateral & ~problem.bilateral;
    struct response found = {0};
    const gap_set guess = problem.guess | problem.bilateral;
    if (guess && cup_contacts_basis(sys, c, guess, best)) {
        found = cup_basis_solve(sys, c, best, problem.bias);
        if (miss_of(sys, c, unilateral, best, problem.bias, &found, 2 * problem.negligible) <=
            problem.negligible)
            return found;
    }
    best->count = 0;
    found = (struct response){0};
    gap_set subset = 0;
    double least_miss = INFINITY;
    do {
        struct basis basis;
        basis.count = 0;
        if ((subset | problem.bilateral) &&
            !cup_contacts_basis(sys, c, subset | problem.bilateral, &basis))
            continue;
        const struct response r = cup_basis_solve(sys, c, &basis, problem.bias);
        const double miss = miss_of(sys, c, unilateral, &basis, problem.bias, &r, 0);
        if (miss < least_miss)
            least_miss = miss, *best = basis, found = r;
    } while (least_miss > problem.negligible && (subset = next_subset(subset, unilateral)));
    return found;
}

static double dot_over(gap_set set, const double *a, const double *b) {
    double sum = 0;
    FOR_EACH_GAP (i, set)
        sum += a[i] * b[i];
    return sum;
}

/* The least lambda on `support` with the same effect as `given` on `set`: each freedom is one
 * equation, and Gram-Schmidt makes the equations orthogonal. False if there is none. */
static bool least_norm(const struct system *sys, const struct contacts *c, gap_set set,
                       gap_set support, const double *given, double *lambda) {
    const double dependent = 1e-18; /* the square of what is left of a dependent equation */
    const double size = dot_over(set, given, given);
    double rows[FREEDOMS][GAPS], sides[FREEDOMS], norms[FREEDOMS];
    int rank = 0;
    memset(lambda, 0, GAPS * sizeof *lambda);
    for (int j = 0; j < FREEDOMS; j++) {
        double *row = rows[rank];
        FOR_EACH_GAP (i, set) {
            row[i] = c->gradient[i].by[j] / (j == Q_CUP   ? sys->cup_radius
                                             : j == Q_DIE ? sys->die_radius
                                                          : 1);
        }
        double side = dot_over(set, row, given);
        for (int k = 0; k < rank; k++) {
            const double share = dot_over(support, row, rows[k]) / norms[k];
            FOR_EACH_GAP (i, support)
                row[i] -= share * rows[k][i];
            side -= share * sides[k];
        }
        const double norm = dot_over(support, row, row);
        if (norm <= dependent) {
            if (side * side > dependent * size)
                return false;
            continue;
        }
        FOR_EACH_GAP (i, support)
            lambda[i] += side / norm * row[i];
        sides[rank] = side;
        norms[rank++] = norm;
    }
    return true;
}

void cup_contacts_spread(const struct system *sys, const struct contacts *c, gap_set set,
                         double lambda[GAPS]) {
    double given[GAPS];
    memcpy(given, lambda, sizeof given);
    double least = dot_over(set, given, given);
    for (gap_set support = next_subset(0, set); support; support = next_subset(support, set)) {
        double trial[GAPS];
        bool pushes = least_norm(sys, c, set, support, given, trial);
        FOR_EACH_GAP (i, support)
            pushes &= trial[i] >= 0;
        if (pushes && dot_over(set, trial, trial) < least) {
            least = dot_over(set, trial, trial);
            memcpy(lambda, trial, sizeof trial);
        }
    }
}
