/* The first zero of a polynomial. */
#ifndef ROLLSWEEP_ROOTS_H
#define ROLLSWEEP_ROOTS_H

enum {
    ROOTS_MAX_DEGREE = 16
};

/* The first t in (0, end] at which the sum of coefficient[k] t^k is zero, or `end` if there is
 * none. coefficient[0] is positive. */
double roots_first(const double *coefficient, int degree, double end);

#endif
