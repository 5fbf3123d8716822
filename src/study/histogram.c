#include "study/histogram.h"

#include <math.h>

enum {
    LOWEST_DECADE = -18,
    BINS_PER_DECADE = 4,
};

struct bins histogram_bins(void) {
    struct bins bins;
    for (size_t edge = 0; edge <= HISTOGRAM_BINS; edge++)
        bins.edges[edge] = (double)powl(10, LOWEST_DECADE + (long double)edge / BINS_PER_DECADE);
    return bins;
}
