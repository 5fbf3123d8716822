#include "model/cup/contacts.h"

#include <string.h>

/* Contacts are redundant if the determinant of their couplings, scaled to a unit diagonal, is
 * below this: a hundred times its round-off. */
static const double REDUNDANT = 1e-13;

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
bool cup_basis_invert(const struct system *sys, const struct contacts *c, struct basis *b) {
    double a[MAX_RANK][MAX_RANK], size = 1;
    for (int j = 0; j < b->count; j++) {
        const struct gradient column = basis_column(c, b, j), *own = &c->gradient[b->gap[j]];
        for (int i = 0; i < b->count; i++)
            a[i][j] = i < j && b->drag[i] == 0 && b->drag[j] == 0
                          ? a[j][i]
                          : coupling(sys, &c->gradient[b->gap[i]], &column);
        size *= b->drag[j] == 0 ? a[j][j] : coupling(sys, own, own);
    }
    double cofactor[MAX_RANK][MAX_RANK] = {{1}}, determinant = 0;
    if (b->count == 2) {
        cofactor[0][0] = a[1][1], cofactor[0][1] = -a[1][0];
        cofactor[1][0] = -a[0][1], cofactor[1][1] = a[0][0];
    }
    for (int i = 0; i < MAX_RANK && b->count == 3; i++)
        for (int j = 0; j < MAX_RANK; j++)
            cofactor[i][j] = a[(i + 1) % 3][(j + 1) % 3] * a[(i + 2) % 3][(j + 2) % 3] -
                             a[(i + 1) % 3][(j + 2) % 3] * a[(i + 2) % 3][(j + 1) % 3];
    for (int j = 0; j < b->count; j++)
        determinant += a[0][j] * cofactor[0][j];
    const double reciprocal = 1 / determinant;
    for (int i = 0; i < b->count; i++)
        for (int j = 0; j < b->count; j++)
            b->inverse[i][j] = cofactor[j][i] * reciprocal;
    return fabs(determinant) > REDUNDANT * size;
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
        const double scale = real_min(1 / fabs(b->inverse[i][i]), coupling(sys, own, own));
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

void cup_contacts_push(const struct system *sys, const struct contacts *c, gap_set set,
                       const double lambda[GAPS], double *vector) {
    double total[FREEDOMS] = {0};
    FOR_EACH_GAP (i, set) {
        for (int j = 0; j < FREEDOMS; j++)
            total[j] += lambda[i] * c->gradient[i].by[j];
    }
    for (int j = 0; j < FREEDOMS; j++)
        vector[j] += sys->mobility[j] * total[j];
}

/* Solves w = 0 on a basis, and gives lambda's effect. A second pass mends the first's residual. */
static void solve_on(const struct system *sys, const struct contacts *c, gap_set set,
                     const struct basis *b, const double *bias, double *lambda, double *effect) {
    for (int i = 0; i < b->count; i++)
        lambda[b->gap[i]] = 0;
    for (int pass = 0; pass < (b->count > 1 ? 2 : 1); pass++) {
        double w[MAX_RANK], change[GAPS];
        for (int i = 0; i < b->count; i++)
            w[i] = bias[b->gap[i]] + gap_rate(&c->gradient[b->gap[i]], effect);
        for (int i = 0; i < b->count; i++) {
            double sum = 0;
            for (int j = 0; j < b->count; j++)
                sum -= b->inverse[i][j] * w[j];
            change[b->gap[i]] = sum;
            lambda[b->gap[i]] += sum;
        }
        cup_contacts_push(sys, c, set, change, effect);
    }
}

/* Some solution rests on at most three contacts, so trying every such set finds one, and cannot
 * cycle as pivoting can. Where round-off leaves none exact, the nearest miss is taken. */
gap_set cup_contacts_solve(const struct system *sys, const struct contacts *c, gap_set unilateral,
                           gap_set bilateral, const double bias[GAPS], double negligible,
                           double lambda[GAPS]) {
    unilateral &= ~bilateral;
    memset(lambda, 0, GAPS * sizeof *lambda);
    gap_set best = 0, subset = 0;
    double least_miss = INFINITY;
    do {
        const gap_set set = subset | bilateral;
        double trial[GAPS], effect[FREEDOMS] = {0}, miss = 0;
        struct basis basis;
        if (set && !cup_contacts_basis(sys, c, set, &basis))
            continue;
        if (set)
            solve_on(sys, c, set, &basis, bias, trial, effect);
        FOR_EACH_GAP (i, unilateral) {
            const struct gradient *g = &c->gradient[i];
            const double margin =
                set >> i & 1 ? trial[i] * coupling(sys, g, g) : bias[i] + gap_rate(g, effect);
            miss = real_max(miss, -margin);
        }
        if (miss < least_miss) {
            least_miss = miss;
            FOR_EACH_GAP (i, best | set)
                lambda[i] = set >> i & 1 ? trial[i] : 0;
            best = set;
        }
    } while (least_miss > negligible && (subset = next_subset(subset, unilateral)));
    return best;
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
