/* What the fuzz targets require of anything that a reader accepts. */
#ifndef ROLLSWEEP_FUZZ_H
#define ROLLSWEEP_FUZZ_H

#include "model/model.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool holds) {
    if (!holds)
        abort();
}

static inline void require_allowed(const struct param *param, double value) {
    const struct range *range = &param->range;
    require(isfinite(value));
    if (param->choices) {
        require(value >= 0 && value < (double)words_count(param->choices));
        return;
    }
    require(value >= range->min && value <= range->max);
    require(!range->above_min || value > range->min);
    require(!range->whole || value == floor(value));
}

#endif
