/* A square die in a shaken cup, as the driver sees it. docs/cup.md describes the model. */
#include "model/cup/case.h"
#include "model/cup/lanes.h"

static const struct param params[] = {CUP_PARAMS(AS_ROW)};
static const struct result results[] = {CUP_RESULTS(AS_ROW)};

static const char *const coordinates[] = {"cup_x", "cup_y",     "cup_angle", "die_x",
                                          "die_y", "die_angle", NULL};

/* clang-format off */
#define WORLD_ROWS(prefix, when)                                                                   \
    {.name = prefix "position", .unit = "m, rad", .help = "position" when,                         \
     .dimension = "coordinate", .components = coordinates},                                        \
    {.name = prefix "velocity", .unit = "m/s, rad/s", .help = "velocity" when,                     \
     .dimension = "coordinate", .components = coordinates},
/* clang-format on */

static const struct quantity frame[] = {COMMON_FRAME(AS_ROW) WORLD_ROWS("", "")};
static const struct quantity impact[] = {CUP_IMPACT(AS_ROW)
                                             WORLD_ROWS("impact_", " just after the impact")};

static const struct series series[] = {
    [SERIES_FRAMES] = {FRAME_SERIES, .quantities = frame, .quantity_count = COUNT_OF(frame)},
    [SERIES_IMPACTS] = {.dimension = "contact",
                        .help = "entry of the impact log",
                        .key = "contacts",
                        .rows = 1000,
                        .min_rows = 1,
                        .quantities = impact,
                        .quantity_count = COUNT_OF(impact)},
};

const struct model cup_model = {
    .name = "cup",
    .summary = "a square die bouncing and sliding in a shaken cup",
    .params = params,
    .param_count = COUNT_OF(params),
    .results = results,
    .result_count = COUNT_OF(results),
    .series = series,
    .series_count = COUNT_OF(series),
    .screen = cup_case_screen,
    .simulate = cup_lanes_simulate,
};
