/* One curve's definition in a config: a table or a random road, and what is done to its points. */
#ifndef ROLLSWEEP_CURVE_SOURCE_H
#define ROLLSWEEP_CURVE_SOURCE_H

#include "config/config.h"
#include "config/tree.h"
#include "curve/curve.h"

/* The curves that a config has made, so that no definition is worked out twice. Starts zeroed. */
struct curve_sources {
    size_t count;
    struct made_curve *made;
};

/* NULL after an error. The curve lasts as long as `sources`. */
const struct curve *curve_source_read(struct curve_sources *sources, const struct config *config,
                                      const struct member *definition, struct error *error);
void curve_sources_free(struct curve_sources *sources);

#endif
