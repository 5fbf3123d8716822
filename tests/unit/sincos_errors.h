/* The largest errors of the kernels' sine and cosine, against the C library's. */
#ifndef ROLLSWEEP_SINCOS_ERRORS_H
#define ROLLSWEEP_SINCOS_ERRORS_H

#include "model/isa.h"

struct sincos_errors {
    double pair, cosine;
};

typedef struct sincos_errors sincos_measure(void);
ISA_DECLARE(sincos_measure, sincos_errors);

#endif
