#include "curve/road.h"

#include "curve/fourier.h"

#include <math.h>

static const double LOWEST = 0.011, HIGHEST = 2.83; /* cycles/m */
static const double CLASS_A = 16e-6 * 0.1 * 0.1;    /* G(n) n^2 */
/* In the shortest wave, of whose height the spline then has 99.8%. */
static const double KNOTS_PER_WAVE = 6;

/* SplitMix64. */
static uint64_t next_random(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

/* Of the wave that fits the length so many times. */
static double variance_of(size_t wave, double length) {
    return CLASS_A * length / ((double)wave * (double)wave);
}

/* The band ends between two waves, where G is steep. So the longest takes what the others leave of
 * the class's variance, unless the road is too short to have the band's long waves at all. */
static double variance_of_longest(size_t first, size_t last, double length) {
    double left = CLASS_A * (1 / LOWEST - 1 / HIGHEST);
    for (size_t wave = last; wave > first; wave--)
        left -= variance_of(wave, length);
    return first > 1 ? left : fmin(left, variance_of(first, length));
}

struct points road_create(int grade, double length, uint64_t seed) {
    const size_t first = (size_t)ceil(LOWEST * length - 1e-9);
    const size_t last = (size_t)floor(HIGHEST * length + 1e-9);
    struct fourier waves = fourier_create((size_t)ceil(KNOTS_PER_WAVE * (double)last));
    uint64_t state = next_random(&seed);
    for (size_t wave = first; wave <= last; wave++) {
        const double variance =
            wave == first ? variance_of_longest(first, last, length) : variance_of(wave, length);
        const double amplitude = ldexp(sqrt(2 * variance), grade);
        const gsl_complex phase = fourier_turn((double)(next_random(&state) >> 11) * 0x1p-53);
        GSL_SET_COMPLEX(&waves.values[wave], amplitude * GSL_REAL(phase),
                        amplitude * GSL_IMAG(phase));
    }
    fourier_transform(&waves, gsl_fft_backward);
    struct points road = {.periodic = true};
    for (size_t i = 0; i < waves.size; i++)
        points_add(&road, length * (double)i / (double)waves.size, GSL_REAL(waves.values[i]));
    points_add(&road, length, GSL_REAL(waves.values[0]));
    fourier_free(&waves);
    return road;
}
