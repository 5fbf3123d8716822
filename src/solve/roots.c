/* A polynomial has no more zeros on an interval than its Bernstein coefficients have changes of
 * sign. Halving the interval until they have none or one therefore misses no zero. */
#include "solve/roots.h"

#include <math.h>
#include <stdbool.h>

enum {
    MAX_HALVINGS = 52, /* by then the interval is a point, and the polynomial touches zero there */
    MAX_NEWTON_STEPS = 100,
};

struct polynomial {
    int degree;
    double coefficient[ROOTS_MAX_DEGREE + 1];
};

/* The only zero between `above`, where p is positive, and `below`: Newton's method, with
 * bisection whenever it would leave the bracket. */
static double polish(const struct polynomial *p, double above, double below) {
    double t = below;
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
    if (changes == 1 || halvings == MAX_HALVINGS) {
        *zero = changes == 1 ? polish(p, from, to) : to;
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
    struct polynomial p = {.degree = degree};
    double power = 1, lowest = 0;
    for (int k = 0; k <= degree; k++) {
        p.coefficient[k] = coefficient[k] * power;
        lowest += k == 0 || p.coefficient[k] < 0 ? p.coefficient[k] : 0;
        power *= end;
    }
    if (lowest > 0)
        return end;

    double b[ROOTS_MAX_DEGREE + 1] = {0}, binomial = 1;
    for (int k = 0; k <= degree; k++) {
        b[k] = p.coefficient[k] / binomial;
        binomial *= (double)(degree - k) / (k + 1);
    }
    for (int level = 1; level <= degree; level++)
        for (int k = degree; k >= level; k--)
            b[k] += b[k - 1];
    double zero;
    return isolate(&p, b, 0, 1, 0, &zero) && zero < 1 ? zero * end : end;
}
