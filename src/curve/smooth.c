#include "curve/smooth.h"

#include "curve/fourier.h"
#include "curve/predict.h"
#include "curve/spline.h"

#include <math.h>

/* In lengths of the shortest wave that is kept. */
static const double FINE_STEP = 0.1, COARSE_STEP = 0.2;
static const double REACH = 20;  /* of the filter */
static const double MEMORY = 24; /* of the prediction beyond an end */

static const double FADE = 0.5; /* the width of the filter's edge, by its lowest frequency */

/* Values at `steps` + 1 even places along the curve, and at `margin` more beyond each end. */
struct grid {
    double from, to, step;
    size_t steps, margin;
    double *values; /* at `from` */
};

/* Between two noisy points that nearly coincide, a spline is so steep that it swings far out. */
static struct points drop_crowded(const struct points *points) {
    const double *x = points->x;
    const size_t last = points->count - 1;
    struct points kept = {0};
    points_add(&kept, x[0], points->y[0]);
    for (size_t i = 1; i < last; i++) {
        const size_t from = i - size_min(i, 4), to = size_min(i + 4, last);
        const double room = (x[to] - x[from]) / (double)(to - from) / 4;
        if (last < 8 || (x[i] - kept.x[kept.count - 1] >= room && x[last] - x[i] >= room))
            points_add(&kept, x[i], points->y[i]);
    }
    points_add(&kept, x[last], points->y[last]);
    return kept;
}

/* Adds a stretch within one piece and one step, counted in steps, to the four values around it. */
static void spread_stretch(const struct grid *grid, const struct cubic *piece, size_t cell,
                           double from, double to) {
    static const double nodes[][2] = {{0.069431844202973712, 0.17392742256872693},
                                      {0.33000947820757187, 0.32607257743127307},
                                      {0.66999052179242813, 0.32607257743127307},
                                      {0.93056815579702629, 0.17392742256872693}}; /* Gauss's */
    const double start = grid->from - piece->origin + (double)cell * grid->step;
    const struct cubic local = {.c = {piece->c[0], piece->c[1], piece->c[2], piece->c[3]}};
    double *values = grid->values + cell;
    for (size_t n = 0; n < 4; n++) {
        const double u = from + (to - from) * nodes[n][0], v = 1 - u;
        const double share =
            cubic_value(&local, start + u * grid->step, 0) * nodes[n][1] * (to - from) / 6;
        values[-1] += share * v * v * v;
        values[0] += share * (4 - 3 * u * u * (1 + v));
        values[1] += share * (4 - 3 * v * v * (1 + u));
        values[2] += share * u * u * u;
    }
}

/* Each value becomes the curve's mean under a cubic B-spline. Plain samples would turn short waves
 * into long ones, and would leave most points of a fine table unused. */
static void spread(const struct grid *grid, const struct curve *curve) {
    size_t cell = 0;
    double at = 0;
    for (size_t p = 0; p + 1 < curve->count; p++) {
        const struct cubic piece = curve_piece(curve, (int64_t)p);
        const double end = (piece.to - grid->from) / (grid->to - grid->from) * (double)grid->steps;
        for (; cell + 1 < grid->steps && end > (double)(cell + 1); cell++, at = 0)
            spread_stretch(grid, &piece, cell, at, 1);
        spread_stretch(grid, &piece, cell, at, end - (double)cell);
        at = end - (double)cell;
    }
}

/* It falls from 1 to 0 with four continuous derivatives, so that the filter's reach is short. */
static double fade(double part) {
    const double u = fmin(fmax(1 - part, 0), 1);
    return u * u * u * u * u * (126 + u * (-420 + u * (540 + u * (-315 + u * 70))));
}

/* `kept` is the highest frequency to keep, in cycles a step. It also undoes the B-spline's blur. */
static void filter(struct fourier *fourier, double kept) {
    const double size = (double)fourier->size;
    fourier_transform(fourier, gsl_fft_forward);
    for (size_t k = 0; k < fourier->size; k++) {
        const double frequency = (double)size_min(k, fourier->size - k) / size;
        double gain = fade((frequency / kept - 1) / FADE) / size;
        if (k && gain > 0) {
            const double blur = GSL_IMAG(fourier_turn(frequency / 2)) / (M_PI * frequency);
            gain /= blur * blur * blur * blur;
        }
        GSL_REAL(fourier->values[k]) *= gain;
        GSL_IMAG(fourier->values[k]) *= gain;
    }
    fourier_transform(fourier, gsl_fft_backward);
}

static void filter_periodic(const struct grid *grid, struct fourier *fourier, double shortest) {
    for (size_t i = 0; i < grid->steps + 3; i++)
        GSL_REAL(fourier->values[(i + grid->steps - 1) % grid->steps]) += (grid->values - 1)[i];
    filter(fourier, grid->step / shortest);
    for (size_t i = 0; i <= grid->steps; i++)
        grid->values[i] = GSL_REAL(fourier->values[i % grid->steps]);
}

/* An FFT joins the ends. So the curve goes on beyond them for as far as the filter reaches, and the
 * line between the new ends is set aside. */
static void filter_open(const struct grid *grid, struct fourier *fourier, double shortest) {
    /* The two values at each end have had only a part of their B-spline. */
    const size_t known = size_min(grid->steps - 3, (size_t)(MEMORY * shortest / grid->step));
    predict(grid->values + 2, -1, known, grid->margin + 2);
    predict(grid->values + grid->steps - 2, 1, known, grid->margin + 2);
    double *all = grid->values - grid->margin;
    const size_t last = grid->steps + 2 * grid->margin;
    const double first = all[0], slope = (all[last] - first) / (double)last;
    for (size_t i = 0; i <= last; i++)
        GSL_REAL(fourier->values[i]) = all[i] - (first + slope * (double)i);
    filter(fourier, grid->step / shortest);
    for (size_t i = 0; i <= last; i++)
        all[i] = GSL_REAL(fourier->values[i]) + (first + slope * (double)i);
}

/* A natural spline has no curvature at its ends, and overshoots by a quarter at the next knot. A
 * knot just inside confines that. Its value is that of the polynomial through nine around. */
static void add_near_end(struct points *points, const struct grid *grid, size_t end) {
    const double part = end ? -1.0 / 32 : 1.0 / 32;
    double y = 0;
    for (int i = -4; i <= 4; i++) {
        double weight = 1;
        for (int j = -4; j <= 4; j++)
            weight *= i == j ? 1 : (part - j) / (i - j);
        y += weight * (grid->values + end)[i];
    }
    points_add(points, (end ? grid->to : grid->from) + part * grid->step, y);
}

static struct points points_of(const struct grid *grid, bool periodic) {
    struct points points = {.periodic = periodic};
    points_add(&points, grid->from, grid->values[0]);
    if (!periodic)
        add_near_end(&points, grid, 0);
    for (size_t i = 1; i < grid->steps; i++)
        points_add(&points, grid->from + (double)i * grid->step, grid->values[i]);
    if (!periodic)
        add_near_end(&points, grid, grid->steps);
    points_add(&points, grid->to, grid->values[grid->steps]);
    return points;
}

static struct points smooth_curve(const struct curve *curve, size_t steps, double shortest) {
    struct grid grid = {.from = curve->x[0], .to = curve->x[curve->count - 1]};
    const double length = grid.to - grid.from;
    grid.margin = (size_t)(REACH * (shortest / length) * (double)steps);
    struct fourier fourier = fourier_create(curve->periodic ? steps : steps + 2 * grid.margin + 1);
    grid.steps = curve->periodic ? fourier.size : steps;
    grid.step = length / (double)grid.steps;
    double *room = memory_zeroed(grid.steps + 2 * grid.margin + 1, sizeof *room);
    grid.values = room + grid.margin;
    spread(&grid, curve);
    (curve->periodic ? filter_periodic : filter_open)(&grid, &fourier, shortest);
    fourier_free(&fourier);
    const struct points points = points_of(&grid, curve->periodic);
    free(room);
    return points;
}

static double least_step(const struct points *points) {
    double least = INFINITY;
    for (size_t i = 1; i < points->count; i++)
        least = fmin(least, points->x[i] - points->x[i - 1]);
    return least;
}

bool smooth_points(struct points *points, double shortest, struct error *error) {
    const double length = points->x[points->count - 1] - points->x[0];
    const double mean_step = length / (double)(points->count - 1);
    if (!(shortest <= length / 3))
        return FAIL(error, "it must be at most a third of the curve's length of %.6g, in SI units",
                    length);
    if (shortest < 1.999 * least_step(points)) {
        error_warn("smooth: %.6g changes nothing, since points %.6g apart hold no shorter waves",
                   shortest, mean_step);
        return true;
    }
    const double steps =
        ceil(length / fmax(FINE_STEP * shortest, fmin(COARSE_STEP * shortest, mean_step)) - 1e-6);
    if (!(steps <= fmin(100 * (double)points->count, CURVE_MAX_POINTS / 2.0)))
        return FAIL(error, "it is too short for points that are %.6g apart on average", mean_step);

    struct points kept = drop_crowded(points);
    const struct curve *curve = spline_create(kept.x, kept.y, kept.count, points->periodic);
    points_free(&kept);
    if (!curve)
        return FAIL(error, "the spline through the points is too large for a double");
    points_free(points);
    *points = smooth_curve(curve, size_max((size_t)steps, 30), shortest);
    spline_release(curve);
    return true;
}
