#ifndef ROLLSWEEP_NUMERICS_H
#define ROLLSWEEP_NUMERICS_H

#include "util/text.h"

/* The shared libraries that results depend on, which can change without a new build:
 * "GSL 2.7.1, libgslcblas.so.0.0.0, probe 0123abcd". The probe is a hash of what they and libm
 * compute, since one library may also choose its code by the CPU. Needs no escaping in JSON. */
struct phrase numerics_describe(void);

/* "functions 0123abcd": such a probe of what users' models call, which may be SLEEF. */
struct phrase numerics_of_models(void);

#endif
