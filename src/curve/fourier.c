#include "curve/fourier.h"

#include "util/memory.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

gsl_complex fourier_turn(double turns) {
    const double quarters = floor(4 * turns + 0.5), angle = (4 * turns - quarters) * M_PI_2;
    double cosine = 1, sine = 1;
#pragma GCC unroll 8
    for (int power = 16; power > 0; power -= 2) {
        cosine = 1 - cosine * (angle * angle * (1.0 / (power * (power - 1))));
        sine = 1 - sine * (angle * angle * (1.0 / (power * (power + 1))));
    }
    sine *= angle;
    const double cycle[] = {sine, cosine, -sine, -cosine};
    const uint64_t quarter = (uint64_t)(int64_t)quarters;
    return (gsl_complex){{cycle[(quarter + 1) % 4], cycle[quarter % 4]}};
}

static size_t quick_size(size_t least) {
    size_t best = SIZE_MAX;
    for (size_t fives = 1; fives < 5 * least; fives *= 5)
        for (size_t threes = fives; threes < 3 * least; threes *= 3) {
            size_t size = threes;
            while (size < least)
                size *= 2;
            best = size_min(best, size);
        }
    return best;
}

/* GSL takes its roots of unity from the C library, whose last bits vary. */
static void replace_roots(gsl_fft_complex_wavetable *table) {
    const double size = (double)table->n;
    for (gsl_complex *root = table->trig; root < table->trig + table->n - 1; root++) {
        const double steps = round(atan2(GSL_IMAG(*root), GSL_REAL(*root)) / (2 * M_PI) * size);
        *root = fourier_turn(steps / size);
    }
}

struct fourier fourier_create(size_t least) {
    const size_t size = quick_size(least);
    const struct fourier fourier = {
        .size = size,
        .values = memory_zeroed(size, sizeof *fourier.values),
        .table = memory_must(gsl_fft_complex_wavetable_alloc(size)),
        .work = memory_must(gsl_fft_complex_workspace_alloc(size)),
    };
    replace_roots(fourier.table);
    return fourier;
}

void fourier_transform(struct fourier *fourier, gsl_fft_direction direction) {
    gsl_fft_complex_transform((double *)fourier->values, 1, fourier->size, fourier->table,
                              fourier->work, direction);
}

void fourier_free(struct fourier *fourier) {
    gsl_fft_complex_workspace_free(fourier->work);
    gsl_fft_complex_wavetable_free(fourier->table);
    free(fourier->values);
}
