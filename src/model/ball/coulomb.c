/* With the normal part eliminated, the slip after a tangential impulse T is b + S T. It opposes T
 * if T = -(S + lambda)^-1 b, and the smallest lambda >= 0 that puts the impulse in the cone is
 * wanted. Here lambda = (1 / share - 1) times S's mean eigenvalue, so share = 1 sticks and 0 is
 * frictionless.
 */
#include "model/ball/coulomb.h"

#include <math.h>

enum {
    CELLS = 8, /* past the critical friction there can be three roots */
    MAX_ROUNDS = 100,
};

struct reduced {
    double S[3], b[2]; /* S as aa, cc, ac */
    double normal, lever[2], friction;
};

/* Gives how far the impulse is outside the cone. */
static double try_share(const struct reduced *r, double share, struct coulomb_solution *solution) {
    const double mean = (1 - share) * (r->S[0] + r->S[1]) / 2;
    const double aa = share * r->S[0] + mean, cc = share * r->S[1] + mean, ac = share * r->S[2];
    double *slip = solution->slip, *P = solution->impulse;
    slip[0] = cc * r->b[0] - ac * r->b[1];
    slip[1] = aa * r->b[1] - ac * r->b[0];
    const double factor = -share / (aa * cc - ac * ac);
    P[1] = factor * slip[0];
    P[2] = factor * slip[1];
    P[0] = r->normal - r->lever[0] * P[1] - r->lever[1] * P[2];
    return sqrt(P[1] * P[1] + P[2] * P[2]) - r->friction * P[0];
}

struct coulomb_solution ball_coulomb(const struct coulomb_problem *p) {
    const double along = p->na / p->nn, across = p->nc / p->nn, *u = p->velocity;
    const struct reduced r = {
        .S = {p->aa - along * p->na, p->cc - across * p->nc, p->ac - along * p->nc},
        .b = {u[1] - along * u[0], u[2] - across * u[0]},
        .normal = u[0] < 0 ? -u[0] / p->nn : 0,
        .lever = {along, across},
        .friction = p->friction,
    };
    struct coulomb_solution solution;
    double high = 1, low = 1, at_high = 0, at_low = try_share(&r, 1, &solution);
    solution.sticks = at_low <= 0;
    while (at_low > 0 && low > 0) {
        high = low, at_high = at_low;
        low -= 1.0 / CELLS;
        at_low = try_share(&r, low, &solution);
    }
    /* False position, halving the value at an end that stays (the Illinois rule). */
    for (int round = 0, moved = 0; round < MAX_ROUNDS && !solution.sticks && at_low < 0; round++) {
        const double share = low + (high - low) * at_low / (at_low - at_high);
        const double excess = try_share(&r, share, &solution);
        if (fabs(excess) <= 1e-14 * r.friction * solution.impulse[0] || share == low ||
            share == high)
            break;
        if (excess > 0) {
            at_low *= moved > 0 ? 0.5 : 1;
            high = share, at_high = excess, moved = 1;
        } else {
            at_high *= moved < 0 ? 0.5 : 1;
            low = share, at_low = excess, moved = -1;
        }
    }
    return solution;
}
