/* The largest errors of the kernels' sine, cosine and inverse root, against the C library's. */
#ifndef ROLLSWEEP_SINCOS_ERRORS_H
#define ROLLSWEEP_SINCOS_ERRORS_H

#include "model/isa.h"

struct sincos_errors {
    double pair, cosine;
    double compound; /* of a sum or difference of angles */
    double near;     /* from an anchor within reach */
    double root;     /* relative */
    int strays;      /* lanes that lack the bits of their own anchor and angle, or of wave_of */
};

typedef struct sincos_errors sincos_measure(void);
ISA_DECLARE(sincos_measure, sincos_errors);

#endif
