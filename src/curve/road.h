/* Random roads with the spectrum of a class of ISO 8608. */
#ifndef ROLLSWEEP_ROAD_H
#define ROLLSWEEP_ROAD_H

#include "curve/points.h"

#include <stdint.h>

enum {
    ROAD_MIN_LENGTH = 1,
    ROAD_MAX_LENGTH = 100000,
};

/* `grade` is 0 for class A. It only scales the heights. */
struct points road_create(int grade, double length, uint64_t seed);

#endif
