/* A model's equations as GSL wants them. GSL gets numbers near 1, so that neither its tolerances
 * nor its pivots depend on the case's units. The system of a pair has the offset after the state.
 */
#ifndef ROLLSWEEP_GSL_SYSTEM_H
#define ROLLSWEEP_GSL_SYSTEM_H

#include "solve/lyapunov.h"
#include "solve/odeiv.h"

#include <string.h>

enum {
    PAIR_STATES = STATES + MOVING_STATES,
};

/* The offset is scaled back to 1 once it is this many times larger or smaller. */
static const double OFFSET_RANGE = 8;

/* bsimp refuses a step in which a component changes by a thousand times its size, as one that is
 * zero but for round-off always does. So it is given the state plus this many units. */
static const double BSIMP_SHIFT = 0x1p-10;

struct adapter {
    struct batch batch; /* the one case, in both lanes */
    struct needs needs;
    struct odeiv_system single, pair;
    double unit[PAIR_STATES], shift; /* GSL has in hand y / unit + shift */
    double stiffness;                /* the fastest rate in the last Jacobian */
    size_t work;                     /* evaluations of the equations */
};

#define ALL_LANES (~(wide_mask){0})

static state widen(const double *y) {
    state wide_y;
    for (int i = 0; i < STATES; i++)
        wide_y.all[i] = wide_all(y[i]);
    return wide_y;
}

static struct instant adapter_evaluate(struct adapter *adapter, wide t, const state *y) {
    adapter->work++;
    return instant_evaluate(&adapter->batch.system, adapter->needs, t, y);
}

/* Scaling by a power of two rounds nothing. */
static double power_of_two_below(wide size) {
    return isnormal(size[0]) ? ldexp(1, ilogb(size[0])) : 1;
}

static void adapter_choose_units(struct adapter *adapter) {
    const struct scales *scales = &adapter->batch.scales;
    for (int i = 0; i < STATES; i++)
        adapter->unit[i] = power_of_two_below(scales->unit.all[i]);
    for (int i = 0; i < MOVING_STATES; i++)
        adapter->unit[STATES + i] = power_of_two_below(scales->offset_unit.all[i]);
}

/* These two enclose every call that hands GSL a state. */
static void adapter_lend(struct adapter *adapter, const struct odeiv *stepper, double *y) {
    adapter->shift = stepper->method == INTEGRATOR_BSIMP ? BSIMP_SHIFT : 0;
    for (size_t i = 0; i < stepper->size; i++)
        y[i] = y[i] / adapter->unit[i] + adapter->shift;
}

static double lent_value(const struct adapter *adapter, const double *y, size_t i) {
    return (y[i] - adapter->shift) * adapter->unit[i];
}

static void adapter_reclaim(struct adapter *adapter, const struct odeiv *stepper, double *y) {
    for (size_t i = 0; i < stepper->size; i++)
        y[i] = lent_value(adapter, y, i);
}

static state widen_lent(const struct adapter *adapter, const double *y) {
    state wide_y;
    for (size_t i = 0; i < STATES; i++)
        wide_y.all[i] = wide_all(lent_value(adapter, y, i));
    return wide_y;
}

/* Left to itself, GSL accepts steps that end in NaN. */
static int require_finite(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return isfinite(sum) ? ODEIV_FINITE : ODEIV_NOT_FINITE;
}

/* The offset's rate is the difference that it makes, with the neighbour in the second lane. */
static int adapter_rates(struct adapter *adapter, size_t size, double t, const double *y,
                         double *rate) {
    state both = widen_lent(adapter, y);
    for (size_t i = STATES; i < size; i++)
        both.all[i - STATES][1] += NEIGHBOUR_DISTANCE * lent_value(adapter, y, i);
    const state wide_rate = adapter_evaluate(adapter, wide_all(t), &both).rate;
    for (size_t i = 0; i < size; i++) {
        const wide pair = wide_rate.all[i % STATES];
        rate[i] =
            (i < STATES ? pair[0] : (pair[1] - pair[0]) / NEIGHBOUR_DISTANCE) / adapter->unit[i];
    }
    return require_finite(rate, size);
}

/* Column j of the Jacobian by central differences, one side in each lane. Column MOVING_STATES is
 * that of time. */
static void adapter_slopes(struct adapter *adapter, double t, const double *y, size_t j,
                           double *slopes) {
    const wide sides = {6e-6, -6e-6}; /* the cube root of round-off */
    const struct batch *batch = &adapter->batch;
    state nudged = widen_lent(adapter, y);
    wide time = wide_all(t);
    wide *moved = j < MOVING_STATES ? &nudged.all[j] : &time;
    const wide period = 1 / system_pace_at(&batch->system, time, &nudged, &(state){0});
    *moved += sides * (j < MOVING_STATES ? adapter->unit[j] * (1 + 1e-3 * fabs(y[j]))
                                         : wide_min(period, batch->params.duration)[0]);
    const double width = (*moved)[0] - (*moved)[1];
    const state rate = adapter_evaluate(adapter, time, &nudged).rate;
    for (size_t i = 0; i < STATES; i++)
        slopes[i] = width > 0 ? (rate.all[i][0] - rate.all[i][1]) / width : 0;
}

/* The offset follows the state's own Jacobian. How that changes with the state is left out, which
 * costs the implicit methods no accuracy. */
static int adapter_jacobian(struct adapter *adapter, size_t size, double t, const double *y,
                            double *by_state, double *by_time) {
    const double *unit = adapter->unit;
    memset(by_state, 0, size * size * sizeof *by_state);
    memset(by_time, 0, size * sizeof *by_time);
    adapter_slopes(adapter, t, y, MOVING_STATES, by_time);
    for (size_t i = 0; i < STATES; i++)
        by_time[i] /= unit[i];
    double fastest2 = 0;
    for (size_t j = 0; j < MOVING_STATES; j++) {
        double slopes[STATES];
        adapter_slopes(adapter, t, y, j, slopes);
        for (size_t i = 0; i < size; i++) {
            const size_t column = i < STATES ? j : STATES + j;
            by_state[i * size + column] = slopes[i % STATES] * unit[column] / unit[i];
        }
        for (size_t i = 0; i <= j; i++)
            fastest2 = fmax(fastest2, fabs(by_state[i * size + j] * by_state[j * size + i]));
    }
    adapter->stiffness = sqrt(fastest2);
    adapter->work += size * size; /* for the factorisations that follow */
    return require_finite(by_state, size * size) || require_finite(by_time, size) ? ODEIV_NOT_FINITE
                                                                                  : ODEIV_FINITE;
}

static int single_rates(double t, const double *y, double *rate, void *context) {
    return adapter_rates(context, STATES, t, y, rate);
}

static int pair_rates(double t, const double *y, double *rate, void *context) {
    return adapter_rates(context, PAIR_STATES, t, y, rate);
}

static int single_jacobian(double t, const double *y, double *by_state, double *by_time,
                           void *context) {
    return adapter_jacobian(context, STATES, t, y, by_state, by_time);
}

static int pair_jacobian(double t, const double *y, double *by_state, double *by_time,
                         void *context) {
    return adapter_jacobian(context, PAIR_STATES, t, y, by_state, by_time);
}

static void adapter_start(struct adapter *adapter, const double *params) {
    for (int lane = 0; lane < LANES; lane++)
        wide_set_lane(&adapter->batch.params, params, WIDES_IN(struct params), lane);
    adapter->single = (struct odeiv_system){single_rates, single_jacobian, STATES, adapter};
    adapter->pair = (struct odeiv_system){pair_rates, pair_jacobian, PAIR_STATES, adapter};
}

static struct odeiv *adapter_driver(const struct odeiv_system *system, enum integrator method,
                                    double tolerance) {
    const double for_offset = lyapunov_tolerance(wide_all(tolerance))[0] / OFFSET_RANGE;
    double absolute[PAIR_STATES];
    for (int i = 0; i < PAIR_STATES; i++)
        absolute[i] = i < STATES ? tolerance : for_offset;
    return odeiv_create(system, method, tolerance, absolute);
}

#endif
