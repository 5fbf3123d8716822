#include "plan/axis.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* In long double, whose functions do not vary with the CPU as glibc's exp and log for double do. */
double span_at(const struct span *span, long double share) {
    const long double from = span->from, to = span->to;
    const double value =
        (double)(span->log ? from * expl(share * logl(to / from)) : from + share * (to - from));
    return fmin(fmax(value, fmin(span->from, span->to)), fmax(span->from, span->to));
}

/* If only round-off separates `value` from a decimal with 12 digits at the size of `scale`, gives
 * that decimal as a user would type it: 0.3, not 0.30000000000000004. */
static double as_typed(double value, double scale) {
    const int places = 11 - (int)floor(log10(scale));
    if (places > 300)
        return value;
    const double power = pow(10, abs(places));
    const double digits = places >= 0 ? value * power : value / power, whole = rint(digits);
    if (fabs(digits - whole) > 1e-3)
        return value;
    if (whole == 0)
        return 0;
    if (abs(places) <= 22) /* the power is exact, so this rounds once */
        return places >= 0 ? whole / power : whole * power;
    char text[64];
    snprintf(text, sizeof text, "%.0fe%d", whole, -places);
    return strtod(text, NULL);
}

double axis_value(const struct axis *axis, size_t index) {
    if (axis->list)
        return axis->list[index];
    const struct span *span = &axis->span;
    if (index == 0 || index + 1 == axis->count)
        return index == 0 ? span->from : span->to;
    const double value = span_at(span, (long double)index / (axis->count - 1));
    return as_typed(value, span->log ? fabs(value) : fmax(fabs(span->from), fabs(span->to)));
}
