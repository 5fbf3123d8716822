/* The minimum osculating radius against plain searches that share nothing with it. */
#include "model/ball/curvature.h"
#include "unit/ball_cases.h"

struct street {
    double A, k, b;
    int n;
};

struct point {
    double slope, bend;
};

static struct point point_at(const struct street *s, double phase) {
    struct point point = {s->b * s->k * phase / 2, s->b * s->k * s->k / 2};
    for (int j = 1; j <= s->n; j++) {
        point.slope += s->A * s->k * cos(j * phase);
        point.bend -= s->A * s->k * s->k * j * sin(j * phase);
    }
    return point;
}

/* The larger principal curvature of the surface. */
static double curvature(struct point x, struct point z) {
    const double p2 = x.slope * x.slope, q2 = z.slope * z.slope, w2 = 1 + p2 + q2;
    const double s1 = (1 + q2) * x.bend, s2 = (1 + p2) * z.bend;
    const double root = sqrt(fmax(0, (s1 - s2) * (s1 - s2) + 4 * p2 * q2 * x.bend * z.bend));
    return (s1 + s2 + root) / (2 * w2 * sqrt(w2));
}

static double on_diagonal(const struct street *s, double phase) {
    const struct point point = point_at(s, phase);
    return curvature(point, point);
}

/* Beyond this phase the bowl is steeper than any bump, and the same bumps only get steeper. */
static double reach(const struct street *s) {
    return 2 * M_PI + (s->b > 0 ? 2 * fabs(s->A) * s->n / s->b : 0);
}

/* Samples densely, and narrows in on every local maximum. */
static double search_diagonal(const struct street *s) {
    const double cell = 0.1 / (s->n + 1);
    const int cells = (int)(reach(s) / cell);
    double best = 0, before = 0, here = 0;
    for (int i = -cells; i <= cells; i++) {
        const double after = on_diagonal(s, (i + 1) * cell);
        if (here > 0 && here >= before && here >= after) {
            double left = (i - 1) * cell, right = (i + 1) * cell;
            for (int round = 0; round < 60; round++) {
                const double third = (right - left) / 3;
                if (on_diagonal(s, left + third) < on_diagonal(s, right - third))
                    left += third;
                else
                    right -= third;
            }
            best = fmax(best, on_diagonal(s, left));
        }
        before = here, here = after;
    }
    return best;
}

static double sample_surface(const struct street *s) {
    enum {
        POINTS = 301
    };
    struct point points[POINTS];
    double best = 0;
    for (int i = 0; i < POINTS; i++) {
        points[i] = point_at(s, reach(s) * (2.0 * i / (POINTS - 1) - 1));
        for (int j = 0; j <= i; j++)
            best = fmax(best, curvature(points[i], points[j]));
    }
    return best;
}

static void check_street(const struct street *s) {
    const double radius = curvature_min_radius(s->A, s->k, s->n, s->b);
    if (!CHECK_NEAR(radius * search_diagonal(s), 1, 1e-9) ||
        !CHECK(radius * sample_surface(s) <= 1 + 1e-9))
        fprintf(stderr, "    A %.17g, k %.17g, n %d, b %.17g\n", s->A, s->k, s->n, s->b);
}

static double log_flat(gsl_rng *rng, double low, double high) {
    return exp(gsl_ran_flat(rng, log(low), log(high)));
}

int main(int argc, char **argv) {
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    const long streets = argc > 1 ? strtol(argv[1], NULL, 10) : 600;
    for (long i = 0; i < streets; i++) {
        /* Every number of harmonics once in a thousand streets, and few harmonics mostly. */
        const int n = i % 1000 < MAX_HARMONICS ? 1 + i % 1000 : 1 + i % 4;
        const double A = log_flat(rng, 1e-3, 30) * (i % 2 ? 1 : -1);
        const double b = i % 3 ? fabs(A) * n * log_flat(rng, n > 4 ? 1 : 0.05, 100) : 0;
        check_street(&(struct street){A, log_flat(rng, 0.01, 10), b, n});
    }
    gsl_rng_free(rng);

    CHECK_NEAR(curvature_min_radius(0.3, 0.5, 0, 2), 4, 1e-15);
    CHECK_NEAR(curvature_min_radius(2, 0.5, 1, 0), 2, 1e-14);
    CHECK_NEAR(curvature_min_radius(1e6, 1, 1, 0) * 1e6, 1, 1e-9);
    /* The faintest bowl brings some copy of every crest to a level point. */
    CHECK_NEAR(curvature_min_radius(1, 1, 2, 1e-9) * 2.7358151040640, 1, 1e-8);
    CHECK(isinf(curvature_min_radius(0, 1, 3, 0)));
    CHECK(isinf(curvature_min_radius(1, 1, 0, 0)));
    CHECK(isinf(curvature_min_radius(1, 0, 3, 1)));
    CHECK(curvature_min_radius(1e200, 1e200, 3, 1) == 0);
    return check_report();
}
