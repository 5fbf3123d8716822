/* Splines against brute force and closed forms, over lengths from millimetres to kilometres. */
#include "unit/check.h"

#include "config/cell.h"
#include "curve/fourier.h"
#include "curve/points.h"
#include "curve/spline.h"

#include <gsl/gsl_rng.h>

static gsl_rng *rng;

static double uniform(double from, double to) {
    return from + (to - from) * gsl_rng_uniform(rng);
}

/* Steps differ by up to 10^`spread`, so that many knots may share one stretch of the guide. */
static const struct curve *random_curve(bool periodic, double spread) {
    const double size = pow(10, uniform(-3, 3));
    const size_t count = CURVE_MIN_POINTS + gsl_rng_uniform_int(rng, gsl_rng_get(rng) % 3 ? 60 : 2);
    struct points points = {0};
    double x = size * uniform(-20, 20);
    for (size_t i = 0; i < count; i++) {
        points_add(&points, x, periodic && i + 1 == count ? points.y[0] : size * uniform(-1, 1));
        x += size * pow(10, uniform(-spread, 0));
    }
    const struct curve *curve = spline_create(points.x, points.y, count, periodic);
    for (size_t i = 0; i < count; i++)
        CHECK_NEAR(curve_value(curve, points.x[i], 0), points.y[i],
                   1e-9 * fmax(curve->most[0], -curve->least[0]));
    points_free(&points);
    return curve;
}

static double size_of(const struct curve *curve, int order) {
    return fmax(curve->most[order], -curve->least[order]);
}

static void check_found(const struct curve *curve, double x) {
    const int64_t number = curve_find(curve, x);
    const struct cubic piece = curve_piece(curve, number);
    CHECK(piece.from <= x && x < piece.to);
    int64_t passed = 0;
    for (size_t i = 0; i < curve->count; i++)
        passed += curve->x[i] <= x;
    if (!curve->periodic || (passed > 0 && passed < (int64_t)curve->count))
        CHECK(number == passed - 1);
}

static void test_finding(const struct curve *curve) {
    const int64_t pieces = (int64_t)curve->count - 1, laps = curve->periodic ? 3 : 0;
    const double from = curve->x[0], length = curve->x[pieces] - from;
    for (int64_t number = -laps * pieces; number <= (laps + 1) * pieces; number++) {
        const double knot = curve_piece(curve, number).from;
        CHECK(curve_piece(curve, number - 1).to == knot && curve_find(curve, knot) == number);
        check_found(curve, nextafter(knot, -INFINITY));
        check_found(curve, from + length * uniform(-0.2, 1.2));
        check_found(curve, from + length * uniform(-1e4, 1e4));
    }
    const double odd[] = {NAN, INFINITY, -INFINITY, 1e300, -1e300};
    for (size_t i = 0; i < COUNT_OF(odd); i++)
        CHECK(isfinite(curve_piece(curve, curve_find(curve, odd[i])).c[0]));
}

/* With the points and the ends, continuity defines the spline. */
static void test_joins(const struct curve *curve) {
    const int64_t pieces = (int64_t)curve->count - 1;
    for (int64_t number = !curve->periodic; number < pieces; number++) {
        const struct cubic before = curve_piece(curve, number - 1),
                           piece = curve_piece(curve, number);
        for (int order = 0; order < 3; order++)
            CHECK_NEAR(cubic_value(&before, before.to, order),
                       cubic_value(&piece, piece.from, order), 1e-8 * size_of(curve, order));
    }
}

static void test_ends(const struct curve *curve) {
    const double from = curve->x[0], to = curve->x[curve->count - 1];
    for (int order = 0; order < 3; order++) {
        const double x = uniform(from, to), laps = round(uniform(-50, 50));
        if (curve->periodic)
            CHECK_NEAR(curve_value(curve, x + laps * (to - from), order),
                       curve_value(curve, x, order), 1e-6 * size_of(curve, order));
        else
            CHECK(curve_value(curve, nextafter(from, -INFINITY), order) == 0 &&
                  curve_value(curve, nextafter(to, INFINITY), order) == 0);
    }
    if (!curve->periodic) {
        CHECK_NEAR(curve_value(curve, from, 2), 0, 1e-12 * size_of(curve, 2));
        CHECK_NEAR(curve_value(curve, to, 2), 0, 1e-12 * size_of(curve, 2));
    }
}

static void test_extremes(const struct curve *curve, int order) {
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i + 1 < curve->count; i++) {
        const struct cubic piece = curve_piece(curve, (int64_t)i);
        for (int step = 0; step <= 200; step++) {
            const double x = fmin(piece.from + (piece.to - piece.from) * step / 200, piece.to);
            least = fmin(least, cubic_value(&piece, x, order));
            most = fmax(most, cubic_value(&piece, x, order));
        }
    }
    const double rounding = 1e-12 * size_of(curve, order), missed = 3e-4 * size_of(curve, order);
    CHECK(curve->least[order] <= least + rounding && curve->least[order] >= least - missed);
    CHECK(curve->most[order] >= most - rounding && curve->most[order] <= most + missed);
}

static void test_closed_forms(void) {
    const double x[] = {-1, 0, 1}, y[] = {0, 1, 0};
    const struct curve *hump = spline_create(x, y, 3, false); /* 1 - 3x^2/2 + |x|^3/2 */
    CHECK_NEAR(curve_value(hump, -0.5, 0), 0.6875, 1e-15);
    CHECK_NEAR(hump->most[1], 1.5, 1e-15);
    CHECK_NEAR(hump->least[2], -3, 1e-15);
    const struct curve *wave = spline_create(x, y, 3, true); /* 1 - 3x^2 + 2|x|^3 */
    CHECK_NEAR(curve_value(wave, 6.25, 0), 0.84375, 1e-15);
    CHECK_NEAR(wave->most[1], 1.5, 1e-15);
    CHECK_NEAR(wave->most[2], 6, 1e-15);
    CHECK(wave != hump && spline_create(x, y, 3, false) == hump);
    spline_release(hump);
    spline_release(hump);
    spline_release(wave);
    CHECK(!spline_create(x, y, 2, false) && !spline_create(y, x, 3, false));
    CHECK(!spline_create(x, x, 3, true) && !spline_create(x, (double[]){0, NAN, 0}, 3, false));
}

static void test_fourier(size_t least) {
    struct fourier fourier = fourier_create(least);
    const size_t size = fourier.size, place = gsl_rng_uniform_int(rng, size);
    CHECK(size >= least && size <= least + least / 5);
    GSL_REAL(fourier.values[place]) = 1;
    fourier_transform(&fourier, gsl_fft_backward);
    double worst = 0;
    for (size_t k = 0; k < size; k++) {
        const double angle = 2 * M_PI * (double)(k * place % size) / (double)size;
        worst = fmax(worst, hypot(GSL_REAL(fourier.values[k]) - cos(angle),
                                  GSL_IMAG(fourier.values[k]) - sin(angle)));
    }
    CHECK_NEAR(worst, 0, 1e-14);
    fourier_free(&fourier);
}

/* The quick reader gives the very doubles that strtod does, in millimetres too. */
static void test_decimal(void) {
    char text[64], in_metres[64];
    const int digits = (int)gsl_rng_uniform_int(rng, 22), power = (int)uniform(-40, 40);
    const double number = uniform(-1000, 1000);
    snprintf(text, sizeof text, "%.*fD%+03d", digits, number, power);
    snprintf(in_metres, sizeof in_metres, "%.*fe%d", digits, number, power - 3);
    const char *at = text;
    double value;
    CHECK(cell_scan_decimal(&at, '.', unit_find("mm"), &value) && !*at &&
          value == strtod(in_metres, NULL));
}

int main(void) {
    rng = gsl_rng_alloc(gsl_rng_mt19937);
    for (int i = 0; i < 200; i++) {
        const struct curve *curve = random_curve(i % 2, i / 2 % 4);
        test_finding(curve);
        test_joins(curve);
        test_ends(curve);
        for (int order = 0; order < CURVE_ORDERS; order++)
            test_extremes(curve, order);
        spline_release(curve);
    }
    test_closed_forms();
    for (size_t least = 2; least < 5000; least += 1 + least / 4)
        test_fourier(least);
    for (int i = 0; i < 20000; i++)
        test_decimal();
    gsl_rng_free(rng);
    return check_report();
}
