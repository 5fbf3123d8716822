#include "curve/spline.h"

#include "curve/hollows.h"
#include "util/hash.h"
#include "util/memory.h"

#include <gsl/gsl_interp.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct spline {
    struct curve curve;
    size_t users;
    struct spline *next;
};

static struct spline *held;

static uint64_t checksum_of(const double *x, const double *y, size_t count, bool periodic) {
    const uint64_t parts[] = {hash_bytes(x, count * sizeof *x), hash_bytes(y, count * sizeof *y),
                              periodic};
    return hash_bytes(parts, sizeof parts);
}

static bool are_points(const double *x, const double *y, size_t count, bool periodic) {
    if (count < CURVE_MIN_POINTS || count > CURVE_MAX_POINTS || (periodic && y[0] != y[count - 1]))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!isfinite(y[i]) || (i && !(x[i] > x[i - 1])))
            return false;
    const double length = x[count - 1] - x[0];
    return isfinite(length) && isfinite((double)count / length);
}

static bool fit(const double *x, const double *y, size_t count, bool periodic,
                double (*c)[CURVE_ORDERS]) {
    gsl_interp *interp = memory_must(
        gsl_interp_alloc(periodic ? gsl_interp_cspline_periodic : gsl_interp_cspline, count));
    bool ok = gsl_interp_init(interp, x, y, count) == 0;
    gsl_interp_accel place = {0};
    for (size_t i = 0; ok && i + 1 < count; i++) {
        place.cache = i;
        c[i][0] = y[i];
        c[i][1] = gsl_interp_eval_deriv(interp, x, y, x[i], &place);
        c[i][2] = gsl_interp_eval_deriv2(interp, x, y, x[i], &place) / 2;
    }
    gsl_interp_free(interp);
    c[count - 1][0] = y[count - 1];
    c[count - 1][2] = periodic ? c[0][2] : 0;
    for (size_t i = 0; ok && i + 1 < count; i++) {
        c[i][3] = (c[i + 1][2] - c[i][2]) / (3 * (x[i + 1] - x[i]));
        ok = isfinite(c[i][1]) && isfinite(c[i][3]);
    }
    return ok;
}

static void note_extreme(struct curve *curve, const struct cubic *piece, double x, int order) {
    if (!(x >= piece->from && x <= piece->to))
        return;
    const double value = cubic_value(piece, x, order);
    curve->least[order] = value < curve->least[order] ? value : curve->least[order];
    curve->most[order] = value > curve->most[order] ? value : curve->most[order];
}

static void find_extremes(struct curve *curve) {
    for (int order = 0; order < CURVE_ORDERS; order++) {
        curve->least[order] = INFINITY;
        curve->most[order] = -INFINITY;
    }
    for (size_t i = 0; i + 1 < curve->count; i++) {
        const struct cubic piece = curve_piece(curve, (int64_t)i);
        for (int order = 0; order < CURVE_ORDERS; order++) {
            note_extreme(curve, &piece, piece.from, order);
            note_extreme(curve, &piece, piece.to, order);
        }
        /* The zeros of the second derivative and of the first. One that is not there is NaN. */
        const double *c = piece.c;
        const double q = -(c[2] + copysign(sqrt(c[2] * c[2] - 3 * c[3] * c[1]), c[2]));
        note_extreme(curve, &piece, piece.origin - c[2] / (3 * c[3]), 1);
        note_extreme(curve, &piece, piece.origin + q / (3 * c[3]), 0);
        note_extreme(curve, &piece, piece.origin + c[1] / q, 0);
    }
}

/* It rounds as curve_find does. */
static void make_guide(struct curve *curve) {
    const size_t last = curve->count - 1;
    uint32_t *guide = memory_zeroed(curve->count, sizeof *guide);
    curve->stretches_per_unit = (double)last / (curve->x[last] - curve->x[0]);
    for (size_t i = 0; i < last; i++) {
        const size_t stretch = (size_t)((curve->x[i] - curve->x[0]) * curve->stretches_per_unit);
        guide[size_min(stretch + 1, last)] = (uint32_t)i;
    }
    for (size_t i = 1; i <= last; i++)
        guide[i] = (uint32_t)size_max(guide[i], guide[i - 1]);
    curve->guide = guide;
}

static void list_hollows(struct curve *curve) {
    for (int side = 0; side < 2; side++) {
        uint32_t *pieces = memory_zeroed(curve->count, sizeof *pieces);
        const size_t count = hollows_list(curve, side ? -1 : 1, pieces);
        curve->hollows[side] = memory_resize(pieces, count + 1, sizeof *pieces);
        curve->hollow_count[side] = count;
    }
}

const struct curve *spline_create(const double *x, const double *y, size_t count, bool periodic) {
    if (!are_points(x, y, count, periodic))
        return NULL;
    const uint64_t checksum = checksum_of(x, y, count, periodic);
    for (const struct spline *spline = held; spline; spline = spline->next)
        if (spline->curve.checksum == checksum && spline->curve.count == count)
            return spline_keep(&spline->curve);

    double(*c)[CURVE_ORDERS] = memory_zeroed(count, sizeof *c);
    if (!fit(x, y, count, periodic, c)) {
        free(c);
        return NULL;
    }
    struct spline *spline = memory_zeroed(1, sizeof *spline);
    spline->curve = (struct curve){
        .count = count,
        .x = memcpy(memory_zeroed(count, sizeof *x), x, count * sizeof *x),
        .c = (const double(*)[CURVE_ORDERS])c,
        .periodic = periodic,
        .checksum = checksum,
    };
    make_guide(&spline->curve);
    find_extremes(&spline->curve);
    list_hollows(&spline->curve);
    spline->next = held;
    held = spline;
    return spline_keep(&spline->curve);
}

const struct curve *spline_keep(const struct curve *curve) {
    if (curve)
        ((struct spline *)curve)->users++;
    return curve;
}

void spline_release(const struct curve *curve) {
    struct spline *spline = (struct spline *)curve;
    if (!spline || --spline->users)
        return;
    struct spline **link = &held;
    while (*link != spline)
        link = &(*link)->next;
    *link = spline->next;
    free((void *)curve->x);
    free((void *)curve->c);
    free((void *)curve->guide);
    free((void *)curve->hollows[0]);
    free((void *)curve->hollows[1]);
    free(spline);
}

double *spline_ordinates(const struct curve *curve) {
    double *y = memory_zeroed(curve->count, sizeof *y);
    for (size_t i = 0; i < curve->count; i++)
        y[i] = curve->c[i][0];
    return y;
}
