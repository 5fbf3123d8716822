#include "solve/roots.h"

#include <string.h>

/* In so short an interval the polynomial touches zero. */
static const double POINT = 0x1p-52;

bool roots_isolate(double *b, int degree, double *from, double *to) {
    int changes = 0;
    for (int k = 0; k < degree; k++)
        changes += (b[k] > 0) != (b[k + 1] > 0);
    if (changes <= 1 || *to - *from <= POINT)
        return changes > 0;

    /* De Casteljau's scheme leaves the second half where it works. */
    double second_half[ROOTS_MAX_DEGREE + 1];
    memcpy(second_half, b, (degree + 1) * sizeof *b);
    for (int level = 1; level <= degree; level++) {
        for (int k = 0; k + level <= degree; k++)
            second_half[k] = (second_half[k] + second_half[k + 1]) / 2;
        b[level] = second_half[0];
    }
    const double middle = (*from + *to) / 2, end = *to;
    *to = middle;
    if (roots_isolate(b, degree, from, to))
        return true;
    memcpy(b, second_half, (degree + 1) * sizeof *b);
    *from = middle;
    *to = end;
    return roots_isolate(b, degree, from, to);
}
