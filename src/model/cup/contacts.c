#include "model/cup/contacts.h"

#include <string.h>

/* Of the couplings' determinant, scaled to a unit diagonal. Above the first a solution needs no
 * second pass to be good to round-off, and above the second no drag can hide redundant gaps. */
static const double WELL_POSED = 0.1, DOUBTFUL = 1e-4;

enum {
    MAX_PIVOTS = 4
};

/* Calls an inline function with the rank as a constant, so that its loops unroll. */
#define FOR_RANK(rank, function, ...)                                                              \
    ((rank) == 1   ? function(__VA_ARGS__, 1)                                                      \
     : (rank) == 2 ? function(__VA_ARGS__, 2)                                                      \
                   : function(__VA_ARGS__, MAX_RANK))

/* Looks up what gap_gradient computes, since its branches could not be predicted. */
struct gradient_table {
    struct gradient at_wall[WALLS]; /* for a die that is a point */
    double reach_slope[CORNERS];
};

WIDE_INLINE void describe_gap(const struct system *sys, const struct gradient_table *table, int gap,
                              struct contacts *c) {
    const double slope = table->reach_slope[(gap_corner(gap) - gap_wall(gap)) & 3];
    struct gradient g = table->at_wall[gap_wall(gap)];
    g.by[Q_CUP] += slope;
    g.by[Q_DIE] -= slope;
    double reaction[FREEDOMS];
    for (int j = 0; j < FREEDOMS; j++)
        reaction[j] = sys->mobility[j] * g.by[j];
    c->gradient[gap] = g;
    memcpy(c->reaction[gap], reaction, sizeof reaction);
    c->own_coupling[gap] = gap_rate(&g, reaction);
}

void cup_contacts_find(const struct system *restrict sys, const struct pose *restrict pose,
                       gap_set also_near, struct contacts *restrict c) {
    c->pose = *pose;
    wide least = wide_all(INFINITY);
    gap_set close = also_near, near = also_near, touching = 0;
#pragma GCC unroll 8
    for (int i = 0; i < GAPS; i += LANES) {
        wide gaps;
#pragma GCC unroll 8
        for (int k = 0; k < LANES; k++)
            gaps[k] = gap_width(sys->half, pose, i + k);
        memcpy(&c->gap[i], &gaps, sizeof gaps);
        close |= wide_lanes(gaps <= 0.1 * sys->die_size) << i;
        least = wide_min(least, gaps);
    }
    c->depth = -least[0];
    for (int k = 1; k < LANES; k++)
        c->depth = real_max(c->depth, -least[k]);

    struct gradient_table table;
    struct pose point = *pose;
    point.reach[0] = point.reach[1] = 0;
#pragma GCC unroll 4
    for (int i = 0; i < WALLS; i++) {
        table.at_wall[i] = gap_gradient(&point, i);
        table.reach_slope[i] = -gap_gradient(pose, i * WALLS).by[Q_DIE];
    }
    FOR_EACH_GAP (i, close) {
        near |= (gap_set)(c->gap[i] <= 2 * sys->skimming) << i;
        touching |= (gap_set)(c->gap[i] <= sys->touching) << i;
        describe_gap(sys, &table, i, c);
    }
    FOR_EACH_GAP (i, sys->friction > 0 ? gaps_tangents(near) & ~close : 0)
        describe_gap(sys, &table, i, c);
    c->close = close, c->near = near, c->touching = touching;
}

/* What a unit of each force of a basis adds to the freedoms. */
struct reactions {
    double to[MAX_RANK][FREEDOMS];
};

WIDE_INLINE struct reactions reactions_of(const struct contacts *c, const struct basis *b,
                                          int count) {
    struct reactions r = {0};
    for (int i = 0; i < count; i++) {
        memcpy(r.to[i], c->reaction[b->gap[i]], sizeof r.to[i]);
        for (int j = 0; j < FREEDOMS && b->drag[i] != 0; j++)
            r.to[i][j] += b->drag[i] * c->reaction[gap_tangent(b->gap[i])][j];
    }
    return r;
}

/* Gives the size of the determinant, scaled to a unit diagonal. */
WIDE_INLINE double invert(const struct contacts *c, struct basis *b, int count) {
    const struct reactions reactions = reactions_of(c, b, count);
    struct matrix a;
    double size = 1;
#pragma GCC unroll 3
    for (int j = 0; j < count; j++) {
#pragma GCC unroll 3
        for (int i = 0; i < count; i++)
            a.at[i][j] = i > j || b->drag[i] != 0 || b->drag[j] != 0
                             ? gap_rate(&c->gradient[b->gap[i]], reactions.to[j])
                         : i < j ? a.at[j][i]
                                 : c->own_coupling[b->gap[j]];
        size *= c->own_coupling[b->gap[j]];
    }
    return fabs(invert_couplings(&a, count, &b->inverse)) / size;
}

/* With drag the determinant falls only as the root of that without. So it can pass for gaps whose
 * rates no impulse can stop, and a corner would then slide with its friction instead of against. */
bool cup_basis_invert(const struct contacts *c, struct basis *b) {
    const double posed = FOR_RANK(b->count, invert, c, b);
    struct basis smooth;
    return posed > REDUNDANT && (posed > DOUBTFUL || cup_contacts_basis(c, b->gaps, &smooth));
}

WIDE_INLINE double basis_of(const struct contacts *c, gap_set set, struct basis *b, int count) {
    basis_clear(b);
    for (int i = 0; i < count; i++, set &= set - 1)
        basis_add(b, __builtin_ctz(set), 0, 0);
    return invert(c, b, count);
}

bool cup_contacts_basis(const struct contacts *c, gap_set set, struct basis *b) {
    const int rank = rank_of(set);
    return rank > 0 && rank <= MAX_RANK && FOR_RANK(rank, basis_of, c, set, b) > REDUNDANT;
}

/* Adds the response that makes w zero. */
WIDE_INLINE void respond(const struct basis *b, const struct reactions *reactions, const double *w,
                         bool adds, struct response *r, int count) {
    double change[MAX_RANK];
    for (int i = 0; i < count; i++) {
        change[i] = -b->inverse.at[i][0] * w[0];
        for (int j = 1; j < count; j++)
            change[i] -= b->inverse.at[i][j] * w[j];
        r->lambda[i] = adds ? r->lambda[i] + change[i] : change[i];
    }
    for (int j = 0; j < FREEDOMS; j++) {
        double total = change[0] * reactions->to[0][j];
        for (int i = 1; i < count; i++)
            total += change[i] * reactions->to[i][j];
        r->effect[j] = adds ? r->effect[j] + total : total;
    }
}

/* A second pass mends the first's residual. */
WIDE_INLINE struct response solve(const struct contacts *c, const struct basis *b,
                                  const double *bias, bool mends, int count) {
    const struct reactions reactions = reactions_of(c, b, count);
    struct response r = {0};
    double w[MAX_RANK] = {0};
    for (int i = 0; i < count; i++)
        w[i] = bias[b->gap[i]];
    respond(b, &reactions, w, false, &r, count);
    if (mends && count > 1) {
        for (int i = 0; i < count; i++)
            w[i] += gap_rate(&c->gradient[b->gap[i]], r.effect);
        respond(b, &reactions, w, true, &r, count);
    }
    return r;
}

struct response cup_basis_solve(const struct contacts *c, const struct basis *b,
                                const double bias[GAPS]) {
    return b->count > 0 ? FOR_RANK(b->count, solve, c, b, bias, true) : (struct response){0};
}

/* What comes of holding a set of gaps, as an answer to a complementarity problem. */
struct attempt {
    double miss;   /* by which it fails the law; infinite if the gaps are redundant */
    gap_set weak;  /* those whose force is not clearly above zero */
    gap_set worst; /* the open gap that closes fastest, if any does */
};

WIDE_INLINE struct attempt attempt_of_rank(const struct contacts *restrict c,
                                           const struct complementarity *restrict problem,
                                           gap_set set, struct basis *restrict b,
                                           struct response *restrict response, int count) {
    struct attempt a = {0};
    struct response r = {0};
    basis_clear(b);
    if (count > 0) {
        const double posed = basis_of(c, set, b, count);
        if (!(posed > REDUNDANT))
            return (struct attempt){.miss = INFINITY};
        r = solve(c, b, problem->bias, posed < WELL_POSED, count);
    }
    FOR_EACH_GAP (i, problem->unilateral & ~set) {
        const double closing = -(problem->bias[i] + gap_rate(&c->gradient[i], r.effect));
        a.worst = closing > a.miss && closing > problem->negligible ? 1U << i : a.worst;
        a.miss = real_max(a.miss, closing);
    }
    for (int i = 0; i < count; i++) {
        const double push = r.lambda[i] * c->own_coupling[b->gap[i]];
        if (!(push >= problem->negligible) && !(problem->bilateral >> b->gap[i] & 1)) {
            a.weak |= 1U << b->gap[i];
            a.miss = real_max(a.miss, -push);
        }
    }
    *response = r;
    return a;
}

static struct attempt attempt(const struct contacts *c, const struct complementarity *problem,
                              gap_set set, struct basis *b, struct response *r) {
    const int rank = rank_of(set);
    return rank > MAX_RANK ? (struct attempt){.miss = INFINITY}
           : rank == 0     ? attempt_of_rank(c, problem, set, b, r, 0)
                           : FOR_RANK(rank, attempt_of_rank, c, problem, set, b, r);
}

/* A few pivots from the guess find most solutions. Some solution rests on at most three contacts,
 * so trying every such set finds one, and cannot cycle as pivoting can. Where round-off leaves none
 * exact, the nearest miss is taken. */
struct response cup_contacts_solve(const struct contacts *c, const struct complementarity *problem,
                                   struct basis *best) {
    struct response found;
    gap_set set = problem->guess | problem->bilateral;
    for (int i = 0; i < MAX_PIVOTS; i++) {
        const struct attempt a = attempt(c, problem, set, best, &found);
        if (a.miss <= problem->negligible && !a.weak)
            return found;
        if (!a.weak && !a.worst)
            break;
        set = a.weak ? set & ~a.weak : set | a.worst;
    }

    basis_clear(best);
    found = (struct response){0};
    const gap_set unilateral = problem->unilateral & ~problem->bilateral;
    gap_set subset = 0;
    double least_miss = INFINITY;
    do {
        struct basis basis;
        struct response r;
        const double miss = attempt(c, problem, subset | problem->bilateral, &basis, &r).miss;
        if (miss < least_miss)
            least_miss = miss, *best = basis, found = r;
    } while (least_miss > problem->negligible && (subset = next_subset(subset, unilateral)));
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
