#include "curve/predict.h"

#include "util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_ORDER = 32,
    TREND_VALUES = 10,
};

/* The next value is minus the sum of factors[k] times the value k places before it. */
struct predictor {
    size_t order;
    double factors[MAX_ORDER + 1];
};

static void add_order(struct predictor *predictor, double reflection) {
    const struct predictor old = *predictor;
    predictor->order++;
    for (size_t k = 1; k <= predictor->order; k++)
        predictor->factors[k] += reflection * old.factors[predictor->order - k];
}

static struct predictor learn(const double *values, size_t count) {
    struct predictor predictor = {.factors = {1}};
    double *ahead = memory_zeroed(2 * count, sizeof *ahead), *behind = ahead + count;
    memcpy(ahead, values, count * sizeof *values);
    memcpy(behind, values, count * sizeof *values);
    double rounding = 0;
    for (size_t order = 1; order <= size_min(MAX_ORDER, count / 3); order++) {
        double product = 0, power = 0;
        for (size_t i = order; i < count; i++) {
            /* Tapered, or a wave's frequency would seem to depend on its phase. */
            const double weight = (double)(i - order + 1) * (double)(count - i);
            product += weight * ahead[i] * behind[i - 1];
            power += weight * (ahead[i] * ahead[i] + behind[i - 1] * behind[i - 1]);
        }
        rounding = order == 1 ? 1e-22 * power : rounding;
        if (!(power > rounding))
            break;
        const double reflection = -2 * product / power;
        for (size_t i = count - 1; i >= order; i--) {
            behind[i] = behind[i - 1] + reflection * ahead[i];
            ahead[i] += reflection * behind[i - 1];
        }
        add_order(&predictor, reflection);
    }
    free(ahead);
    return predictor;
}

/* By the number of steps beyond the last known value. */
struct line {
    double height, slope;
};

static struct line fit_trend(const double *last, ptrdiff_t stride, size_t count) {
    const double middle = (double)(count - 1) / 2;
    double sum = 0, moment = 0, spread = 0;
    for (size_t i = 0; i < count; i++) {
        const double rise = last[-stride * (ptrdiff_t)i] - *last, place = middle - (double)i;
        sum += rise;
        moment += rise * place;
        spread += place * place;
    }
    return (struct line){*last + sum / (double)count + middle * moment / spread, moment / spread};
}

/* A kerb among the last values takes the predictor by surprise, and it swings far out. So what it
 * says stays in a funnel around the known values, which is wide enough for any wave. */
static void confine(double *last, ptrdiff_t stride, size_t known, size_t more) {
    const struct line line = fit_trend(last, stride, known);
    double low = 0, high = 0;
    for (size_t i = 0; i < known; i++) {
        const double off = last[-stride * (ptrdiff_t)i] - line.height + line.slope * (double)i;
        low = fmin(low, off);
        high = fmax(high, off);
    }
    for (size_t i = 1; i <= more; i++) {
        const double far = (double)i / (double)known, middle = line.height + line.slope * (double)i;
        const double room = (high - low) * (0.05 + 8 * far * (1 + far));
        double *value = &last[stride * (ptrdiff_t)i];
        *value = fmin(fmax(*value, middle + low - room), middle + high + room);
    }
}

void predict(double *last, ptrdiff_t stride, size_t known, size_t more) {
    const struct line trend = fit_trend(last, stride, size_min(known, TREND_VALUES));
    double *rest = memory_zeroed(known + more, sizeof *rest);
    for (size_t i = 0; i < known; i++)
        rest[known - 1 - i] = last[-stride * (ptrdiff_t)i] - trend.height + trend.slope * (double)i;
    const struct predictor predictor = learn(rest, known);
    for (size_t i = 1; i <= more; i++) {
        double *next = &rest[known - 1 + i];
        for (size_t k = 1; k <= predictor.order; k++)
            *next -= predictor.factors[k] * next[-(ptrdiff_t)k];
        last[stride * (ptrdiff_t)i] = *next + trend.height + trend.slope * (double)i;
    }
    free(rest);
    confine(last, stride, known, more);
}
