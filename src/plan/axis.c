#include "plan/axis.h"

#include "util/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LONGEST_TABULATED = 1 << 14
};

/* In long double, whose functions do not vary with the CPU as glibc's exp and log for double do. */
double interval_at(const struct interval *interval, long double share) {
    const long double from = interval->from, to = interval->to;
    const double value =
        (double)(interval->log ? from * expl(share * logl(to / from)) : from + share * (to - from));
    return fmin(fmax(value, fmin(interval->from, interval->to)),
                fmax(interval->from, interval->to));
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
    const struct interval *interval = &axis->interval;
    if (index == 0 || index + 1 == axis->count)
        return index == 0 ? interval->from : interval->to;
    const double value = interval_at(interval, (long double)index / (axis->count - 1));
    return as_typed(value,
                    interval->log ? fabs(value) : fmax(fabs(interval->from), fabs(interval->to)));
}

void axis_tabulate(struct axis *axis) {
    if (axis->count > LONGEST_TABULATED)
        return;
    double *list = memory_zeroed(axis->count, sizeof *list);
    for (size_t i = 0; i < axis->count; i++)
        list[i] = axis_value(axis, i);
    axis->list = list;
}
