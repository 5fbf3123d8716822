#include "pendulum.h"

static const struct param params[] = {PENDULUM_PARAMS(AS_ROW)};
static const struct result results[] = {PENDULUM_RESULTS(AS_ROW)};
static const struct quantity frame[] = {PENDULUM_FRAME(AS_ROW, AS_ROW, AS_ROW)};
static const struct series series[] = {
    {FRAME_SERIES, .quantities = frame, .quantity_count = COUNT_OF(frame)}};
SYSTEM_SIMULATE(pendulum)

const struct model pendulum_model = {
    .name = "pendulum", .summary = "a driven, damped pendulum", MODEL_TABLES, .simulate = simulate};
