/* A polynomial has no more zeros on an interval than its Bernstein coefficients have changes of
 * sign. Halving the interval until they have none or one therefore misses no zero. */
#include "solve/roots.h"

#include <math.h>
#include <stdbool.h>

enum {
    MAX_HALVINGS = 52, /* by then the interval is a point, and the polynomial touches zero there */
    MAX_NEWTON_STEPS = 100,
};

/* [j][k] is k choose j. */
static const double CHOOSE[][ROOTS_MAX_DEGREE + 1] = {
    {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1},
    {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16},
    {0, 0, 1, 3, 6, 10, 15, 21, 28, 36, 45, 55, 66, 78, 91, 105, 120},
    {0, 0, 0, 1, 4, 10, 20, 35, 56, 84, 120, 165, 220, 286, 364, 455, 560},
    {0, 0, 0, 0, 1, 5, 15, 35, 70, 126, 210, 330, 495, 715, 1001, 1365, 1820},
    {0, 0, 0, 0, 0, 1, 6, 21, 56, 126, 252, 462, 792, 1287, 2002, 3003, 4368},
    {0, 0, 0, 0, 0, 0, 1, 7, 28, 84, 210, 462, 924, 1716, 3003, 5005, 8008},
    {0, 0, 0, 0, 0, 0, 0, 1, 8, 36, 120, 330, 792, 1716, 3432, 6435, 11440},
    {0, 0, 0, 0, 0, 0, 0, 0, 1, 9, 45, 165, 495, 1287, 3003, 6435, 12870},
    {0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 10, 55, 220, 715, 2002, 5005, 11440},
    {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 11, 66, 286, 1001, 3003, 8008},
    {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 12, 78, 364, 1365, 4368},
    {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 13, 91, 455, 1820},
    {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 14, 105, 560},
    {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 15, 120},
    {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 16},
    {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1},
};

struct polynomial {
    int degree;
    double coefficient[ROOTS_MAX_DEGREE + 1];
};

/* The only zero between `above`, where p is positive, and `below`: Newton's method, with
 * bisection whenever it would leave the bracket. It starts at t. */
static double polish(const struct polynomial *p, double above, double below, double t) {
    for (int step = 0; step < MAX_NEWTON_STEPS; step++) {
        double value = p->coefficient[p->degree], slope = 0;
        for (int k = p->degree - 1; k >= 0; k--) {
            slope = slope * t + value;
            value = value * t + p->coefficient[k];
        }
        *(value > 0 ? &above : &below) = t;
        const double next = t - value / slope;
        if (fabs(next - t) <= 0x1p-40 * t)
            return next;
        t = next > above && next < below ? next : (above + below) / 2;
        if (t == above || t == below)
            break;
    }
    return below;
}

/* Looks in [from, to], on which p has the Bernstein coefficients b, and overwrites these. */
static bool isolate(const struct polynomial *p, double *b, double from, double to, int halvings,
                    double *zero) {
    int changes = 0;
    for (int k = 0; k < p->degree; k++)
        changes += (b[k] > 0) != (b[k + 1] > 0);
    if (changes == 0)
        return false;
    if (changes == 1) {
        /* The polygon through the coefficients is close to the polynomial. */
        int k = 0;
        while (b[k + 1] > 0)
            k++;
        const double share = (k + b[k] / (b[k] - b[k + 1])) / p->degree;
        *zero = polish(p, from, to, from + (to - from) * share);
        return true;
    }
    if (halvings == MAX_HALVINGS) {
        *zero = to;
        return true;
    }

    /* De Casteljau's scheme leaves the second half in b. */
    double first_half[ROOTS_MAX_DEGREE + 1] = {b[0]};
    for (int level = 1; level <= p->degree; level++) {
        for (int k = 0; k + level <= p->degree; k++)
            b[k] = (b[k] + b[k + 1]) / 2;
        first_half[level] = b[0];
    }
    const double middle = (from + to) / 2;
    return isolate(p, first_half, from, middle, halvings + 1, zero) ||
           isolate(p, b, middle, to, halvings + 1, zero);
}

double roots_first(const double *coefficient, int degree, double end) {
    /* Scale the interval to [0, 1]. Most polynomials are far from any zero. */
    struct polynomial p;
    p.degree = degree;
    /* On it, p is a weighted mean of its partial sums. */
    double power = 1, sum = coefficient[0], lowest = sum;
    p.coefficient[0] = sum;
    for (int k = 1; k <= degree; k++) {
        power *= end;
        p.coefficient[k] = coefficient[k] * power;
        sum += p.coefficient[k];
        lowest = sum < lowest ? sum : lowest;
    }
    if (lowest > 0)
        return end;

    double b[ROOTS_MAX_DEGREE + 1];
    for (int k = 0; k <= ROOTS_MAX_DEGREE; k++)
        b[k] = p.coefficient[0];
#pragma GCC unroll 16
    for (int j = 1; j <= ROOTS_MAX_DEGREE; j++) {
        const double scaled = j <= degree ? p.coefficient[j] / CHOOSE[j][degree] : 0;
        for (int k = j; k <= ROOTS_MAX_DEGREE; k++)
            b[k] += CHOOSE[j][k] * scaled;
    }
    double zero;
    return isolate(&p, b, 0, 1, 0, &zero) && zero < 1 ? zero * end : end;
}
