/* For code that takes several vectors through each of its operations before the next. */
#ifndef ROLLSWEEP_ABREAST_H
#define ROLLSWEEP_ABREAST_H

/* With more, the values of a short evaluation no longer fit 16 registers. */
enum {
    ABREAST = 3
};

#define FOR_EACH_VECTOR(i, count) _Pragma("GCC unroll 4") for (int(i) = 0; (i) < (count); (i)++)

#endif
