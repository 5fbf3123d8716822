/* The bins by which energy errors are counted. */
#ifndef ROLLSWEEP_HISTOGRAM_H
#define ROLLSWEEP_HISTOGRAM_H

#include <stddef.h>

enum {
    HISTOGRAM_BINS = 80
};

struct bins {
    double edges[HISTOGRAM_BINS + 1];
};

struct bins histogram_bins(void);

/* The first and the last bin also take what lies beyond. */
static inline size_t histogram_bin(const struct bins *bins, double value) {
    size_t bin = 0;
    for (size_t step = 64; step; step /= 2)
        if (bin + step < HISTOGRAM_BINS)
            bin += bins->edges[bin + step] <= value ? step : 0;
    return bin;
}

#endif
