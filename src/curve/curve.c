#include "curve/curve.h"

#include <math.h>
#include <string.h>

/* Further out, a double cannot tell the knots of a periodic curve apart. */
static const double MAX_PIECES = 0x1p52;

static double period_of(const struct curve *curve) {
    return curve->x[curve->count - 1] - curve->x[0];
}

/* Gives the knot's place in the first period. */
static size_t locate(const struct curve *curve, int64_t number, double *x) {
    const int64_t pieces = (int64_t)curve->count - 1;
    if (number >= 0 && number < pieces + !curve->periodic) {
        *x = curve->x[number];
        return (size_t)number;
    }
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a curve has two pieces or more */
    const int64_t lap = number / pieces - (number % pieces < 0);
    const size_t place = (size_t)(number - lap * pieces);
    /* The first knot plus a period may miss the last by rounding. */
    *x = lap == 1 && !place ? curve->x[pieces] : curve->x[place] + (double)lap * period_of(curve);
    return place;
}

struct cubic curve_piece(const struct curve *curve, int64_t number) {
    const size_t last = curve->count - 1;
    if (!curve->periodic && number < 0)
        return (struct cubic){.from = -INFINITY, .to = curve->x[0], .origin = curve->x[0]};
    if (!curve->periodic && number >= (int64_t)last)
        return (struct cubic){.from = curve->x[last], .to = INFINITY, .origin = curve->x[last]};
    struct cubic piece;
    memcpy(piece.c, curve->c[locate(curve, number, &piece.from)], sizeof piece.c);
    locate(curve, number + 1, &piece.to);
    piece.origin = piece.from;
    return piece;
}

/* For an x from the first knot to before the last. */
static size_t find_within(const struct curve *curve, double x) {
    const size_t last = curve->count - 1;
    size_t stretch = (size_t)((x - curve->x[0]) * curve->stretches_per_unit);
    stretch = stretch < last ? stretch : last - 1;
    size_t low = curve->guide[stretch], high = curve->guide[stretch + 1];
    while (low < high) {
        const size_t middle = (low + high + 1) / 2;
        if (curve->x[middle] <= x)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static int64_t find_periodic(const struct curve *curve, double x) {
    const int64_t pieces = (int64_t)curve->count - 1;
    const double lap = floor((x - curve->x[0]) / period_of(curve));
    if (!(fabs(lap) * (double)pieces < MAX_PIECES))
        return 0;
    const double within = fmax(x - lap * period_of(curve), curve->x[0]);
    int64_t number = (int64_t)lap * pieces + (int64_t)find_within(curve, within);
    /* Taking off the laps has rounded. */
    double knot;
    while (locate(curve, number, &knot), knot > x)
        number--;
    while (locate(curve, number + 1, &knot), knot <= x)
        number++;
    return number;
}

int64_t curve_find(const struct curve *curve, double x) {
    const size_t last = curve->count - 1;
    if (x >= curve->x[0] && x < curve->x[last])
        return (int64_t)find_within(curve, x);
    if (curve->periodic)
        return find_periodic(curve, x);
    return x < curve->x[0] ? -1 : (int64_t)last;
}

double curve_value(const struct curve *curve, double x, int order) {
    if (isnan(x) || (isinf(x) && curve->periodic))
        return NAN;
    const bool at_end = !curve->periodic && x == curve->x[curve->count - 1];
    const struct cubic piece = curve_piece(curve, curve_find(curve, x) - at_end);
    return isinf(x) ? 0 : cubic_value(&piece, x, order);
}
