/* Two corners on one wall slip alike, so each wall has one tangential force, and is open, stuck or
 * sliding either way. Every motion that the law admits is also made by forces with at most three
 * unknowns, the others being 0 or at their limit. So all such choices are tried. */
#include "model/cup/friction.h"

#include <string.h>

enum {
    MAX_LOCKS = 24, /* solutions that are kept of those in which the die cannot move */
    FORCES = 2 * GAPS,
    DESCENTS = 60,
};

struct search {
    const struct system *sys;
    const struct contacts *c;
    const struct coulomb_problem *problem;
    struct coulomb_solution *best, best_lock;
    double cost, lock_cost;
    int locks;
    double lock_forces[MAX_LOCKS][FORCES];
};

static double rate_after(const struct search *s, const struct coulomb_solution *x, int gap) {
    return s->problem->bias[gap] + gap_rate(&s->c->gradient[gap], x->response.effect);
}

static double find_miss(const struct search *s, const struct coulomb_solution *x) {
    const struct basis *b = &x->basis;
    double miss = 0;
    for (int i = 0; i < b->count; i++) {
        const int gap = b->gap[i], wall = gap_wall(gap);
        double margin = x->response.lambda[i];
        if (b->grips[i] > 0) {
            margin = -fabs(x->response.lambda[i]);
            for (int j = i - b->grips[i]; j < i; j++)
                margin += s->sys->friction * x->response.lambda[j];
            margin /= real_max(s->sys->friction, 1);

        } else if (b->drag[i] != 0 && !s->problem->slipping[wall]) {
            miss = real_max(miss, copysign(1, b->drag[i]) * rate_after(s, x, gap_tangent(gap)));
        }
        miss = real_max(miss, -margin * s->c->own_coupling[gap]);
    }
    FOR_EACH_GAP (i, s->problem->gaps & ~b->normals)
        miss = real_max(miss, -rate_after(s, x, i));
    return miss;
}

/* The normal and tangential force at each gap. A stuck edge shares the latter evenly. */
static void list_forces(const struct coulomb_solution *x, double forces[FORCES]) {
    const struct basis *b = &x->basis;
    memset(forces, 0, FORCES * sizeof *forces);
    for (int i = 0; i < b->count; i++) {
        for (int j = i - b->grips[i]; j < i; j++)
            forces[GAPS + b->gap[j]] = x->response.lambda[i] / b->grips[i];
        if (b->grips[i] == 0) {
            forces[b->gap[i]] = x->response.lambda[i];
            forces[GAPS + b->gap[i]] = b->drag[i] * x->response.lambda[i];
        }
    }
}

static double dot(const double *a, const double *b) {
    double sum = 0;
    for (int i = 0; i < FORCES; i++)
        sum += a[i] * b[i];
    return sum;
}

static void try_basis(struct search *s, const struct basis *basis) {
    struct coulomb_solution x = {.basis = *basis};
    if (basis->count > 0 && !cup_basis_invert(s->c, &x.basis))
        return;
    x.response = cup_basis_solve(s->c, &x.basis, s->problem->bias);
    double push = 0;
    for (int i = 0; i < basis->count; i++)
        push = real_max(push, fabs(x.response.lambda[i]) * s->c->own_coupling[basis->gap[i]]);
    if (push < s->problem->least_push)
        return;

    /* Large forces that nearly cancel bring their own round-off. */
    x.miss = real_max(find_miss(s, &x) - 1e-14 * push, 0);
    if (x.miss > s->problem->negligible) {
        if (x.miss < s->best->miss)
            *s->best = x;
        return;
    }
    double forces[FORCES];
    list_forces(&x, forces);
    const double cost = dot(forces, forces);
    x.miss = 0;
    if (cost < s->cost)
        *s->best = x, s->cost = cost;
    if (basis->count == MAX_RANK && cost < s->lock_cost)
        s->best_lock = x, s->lock_cost = cost;
    if (basis->count == MAX_RANK && s->locks < MAX_LOCKS)
        memcpy(s->lock_forces[s->locks++], forces, sizeof forces);
}

/* Tries every way to go on from this basis at the walls from `wall` on. */
static void try_walls(struct search *s, struct basis basis, int wall) {
    while (wall < WALLS && !(s->problem->gaps & gaps_at(wall)))
        wall++;
    if (wall == WALLS) {
        try_basis(s, &basis);
        return;
    }
    try_walls(s, basis, wall + 1);
    const gap_set all = s->problem->gaps & gaps_at(wall);
    const int slipping = s->problem->slipping[wall];
    for (gap_set set = next_subset(0, all); set && s->cost > 0; set = next_subset(set, all)) {
        const int corners = __builtin_popcount(set);
        for (int slip = -1; slip <= 1; slip++) {
            if ((slipping && slip != slipping) || basis.count + corners + !slip > MAX_RANK)
                continue;
            struct basis more = basis;
            FOR_EACH_GAP (i, set)
                basis_add(&more, i, -slip * s->sys->friction, 0);
            if (!slip)
                basis_add(&more, gap_tangent(__builtin_ctz(set)), 0, corners);
            try_walls(s, more, wall + 1);
        }
    }
}

/* The forces that lock the die can be mixed, and the least mixture is approached by steps toward
 * one of them at a time (Gilbert's method). */
static double least_lock_cost(const struct search *s) {
    double mix[FORCES];
    list_forces(&s->best_lock, mix);
    for (int descent = 0; descent < DESCENTS; descent++) {
        const double *toward = s->lock_forces[descent % s->locks];
        const double own = dot(mix, mix), across = dot(mix, toward);
        const double apart = own - 2 * across + dot(toward, toward);
        const double share = own > across && apart > 0 ? real_min((own - across) / apart, 1) : 0;
        for (int i = 0; i < FORCES; i++)
            mix[i] += share * (toward[i] - mix[i]);
    }
    return dot(mix, mix);
}

/* Several ways to lock the die may cost the same, and round-off must not choose among them. */
static void share_normals(const struct search *s, const struct coulomb_solution *x,
                          double normal[GAPS]) {
    double sum[FORCES];
    list_forces(x, sum);
    int ties = 1;
    for (int k = 0; k < s->locks && x->basis.count == MAX_RANK; k++) {
        const double *other = s->lock_forces[k];
        if (dot(other, other) > (1 + 1e-6) * s->lock_cost)
            continue;
        for (int i = 0; i < GAPS; i++)
            sum[i] += other[i];
        ties++;
    }
    for (int i = 0; i < GAPS; i++)
        normal[i] = sum[i] / ties;
}

void cup_coulomb(const struct system *sys, const struct contacts *c,
                 const struct coulomb_problem *problem, struct coulomb_solution *solution,
                 double *normal) {
    struct search s;
    s.sys = sys, s.c = c, s.problem = problem, s.best = solution;
    s.cost = s.lock_cost = INFINITY;
    s.locks = 0;
    *solution = (struct coulomb_solution){.miss = INFINITY};
    try_walls(&s, (struct basis){0}, 0);
    if (s.locks > 1 && s.cost < s.lock_cost && least_lock_cost(&s) < (1 - 1e-9) * s.cost)
        *solution = s.best_lock;
    if (normal)
        share_normals(&s, solution, normal);
}
