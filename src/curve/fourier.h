/* GSL's FFT, with bits that depend neither on the C library nor on the processor. A resumed run
 * makes its curves again, perhaps on another machine, and they must be the same. */
#ifndef ROLLSWEEP_FOURIER_H
#define ROLLSWEEP_FOURIER_H

#include <gsl/gsl_fft_complex.h>

struct fourier {
    size_t size;
    gsl_complex *values; /* zero at first */
    gsl_fft_complex_wavetable *table;
    gsl_fft_complex_workspace *work;
};

/* Its size is the first from `least` on that is quick to transform. */
struct fourier fourier_create(size_t least);
/* Neither direction divides by the size. */
void fourier_transform(struct fourier *fourier, gsl_fft_direction direction);
void fourier_free(struct fourier *fourier);

/* The cosine and the sine of that many whole turns. */
gsl_complex fourier_turn(double turns);

#endif
