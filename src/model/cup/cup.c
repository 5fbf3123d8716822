/* A square die in a shaken cup, as the driver sees it. docs/cup.md describes the model. */
#include "model/cup/case.h"

#include <string.h>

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

static enum status screen(const struct model *model, const double *values, char *reason) {
    struct cup_params given;
    memcpy(&given, values, sizeof given);
    struct system sys;
    struct motion motion;
    cup_world_start(&given, model->curves, &sys, &motion);
    return cup_world_check(&sys, &motion, reason);
}

static void simulate(const struct model *model, struct feed *feed, enum isa isa) {
    static const struct kernel *const KERNELS[] = {ISA_LIST(cup_kernel)};
    static taylor_solver *const SOLVERS[] = {ISA_LIST(cup_taylor_solve)};
    static frame_computer *const COMPUTERS[] = {ISA_LIST(cup_compute_frames)};
    const struct cup_parts parts = {SOLVERS[isa], COMPUTERS[isa]};
    const struct scalar_path scalar = cup_scalar_path(&parts);
    turns_simulate(model, feed, KERNELS[isa], &scalar);
}

const struct model cup_model = {
    .name = "cup",
    .summary = "a square die bouncing and sliding in a shaken cup",
    MODEL_TABLES,
    .other_limit_from = LEAST_SEARCHES / SEARCHES_PER_STEP,
    .screen = screen,
    .simulate = simulate,
};
