/* The energy in a Taylor step: the series of the work and of the loss, and the range on the way. */
#ifndef ROLLSWEEP_CUP_GAINS_H
#define ROLLSWEEP_CUP_GAINS_H

#include "model/cup/series.h"

enum {
    TILE = 8,     /* terms of a product that are summed side by side */
    SAMPLES = 32, /* of a step, which miss a peak of the energy by under 0.1% of its range */
};
_Static_assert(LOW_GAINS % TILE == 0 && HIGH_GAINS % TILE == 0, "products fill their tiles");

/* Sets or adds the integral of a times b, which have `order` terms each. */
static void integrate_product(wide *restrict integral, bool adds, const wide *a, const wide *b,
                              int order) {
    wide padded[TILE + HIGH_ORDER + TILE];
    for (int k = 0; k < TILE; k++)
        padded[k] = padded[TILE + order + k] = wide_all(0);
    for (int k = 0; k < order; k++)
        padded[TILE + k] = b[k] + 0.0; /* a plain copy would be a slow string move */
    for (int n = 0; n < gain_terms(order); n += TILE) {
        wide sums[TILE] = {0};
        const int first = n < order ? 0 : n - order + 1, end = n + TILE < order ? n + TILE : order;
#pragma GCC unroll 1
        for (int i = first; i < end; i++)
            for (int k = 0; k < TILE; k++)
                sums[k] = wide_fma(a[i], padded[TILE + n + k - i], sums[k]);
        for (int k = 0; k < TILE; k++)
            integral[n + k] = wide_fma(sums[k], wide_all(RECIPROCAL[n + k + 1]),
                                       adds ? integral[n + k] : wide_all(0));
    }
}

static void expand_work(struct expansion *e, const struct system *sys, int order) {
    wide momentum[TERMS];
    for (int k = 0; k < order; k++)
        momentum[k] = -sys->mass[Q_X] * (double)(k + 1) * along_shake(sys, e->path.q[k + 1]);
    integrate_product(e->path.work, false, e->shake, momentum, order);
}

/* Gives whether any corner rubs. */
static bool expand_loss(struct expansion *e, const struct outset *from, int order) {
    bool rubs = false;
#pragma GCC unroll 1
    for (int i = 0; i < MAX_RANK; i++) {
        if (!wide_any(from->hold.drag[i] != 0))
            continue;
        const wide share = -from->hold.drag[i] / (from->unit * from->unit);
        wide force[TERMS], slip[TERMS];
        for (int k = 0; k < order; k++) {
            force[k] = k <= order - 2 ? e->lambda[k][i] * share : wide_all(0);
            slip[k] = expansion_slip(e, i, k);
        }
        integrate_product(e->path.loss, rubs, force, slip, order);
        rubs = true;
    }
    return rubs;
}

/* One case's least and most gain at the samples, which fill the lanes. */
static struct bounds sample_gain(const wide *gain, int count, int lane, double end) {
    wide gained[SAMPLES / LANES] = {0}, times[SAMPLES / LANES];
    for (int i = 0; i < SAMPLES; i++)
        times[i / LANES][i % LANES] = end * ((double)i / SAMPLES);
    for (int k = count - 1; k >= 0; k--)
        for (int i = 0; i < SAMPLES / LANES; i++)
            gained[i] = wide_fma(gained[i], times[i], wide_all(gain[k][lane]));
    wide least = {0}, most = {0};
    for (int i = 0; i < SAMPLES / LANES; i++) {
        least = wide_min(gained[i] * times[i], least);
        most = wide_max(gained[i] * times[i], most);
    }
    struct bounds range = {0, 0};
    for (int i = 0; i < LANES; i++)
        range = (struct bounds){least[i] < range.least ? least[i] : range.least,
                                most[i] > range.most ? most[i] : range.most};
    return range;
}

/* Looks inside a step only if the energy can pass its extremes there. */
static void widen(const struct path *path, int order, bool rubs, const struct outset *from,
                  wide_mask lanes, struct outcome *to) {
    const double slight = 1e-4; /* of the energy's range */
    const wide end = to->length / from->unit;
    const int count = gain_terms(order);
    wide net[HIGH_GAINS];
    for (int k = 0; k < count && rubs; k++)
        net[k] = path->work[k] - path->loss[k];
    const wide *gain = rubs ? net : path->work;

    /* The gain is a weighted mean of its partial sums. */
    wide sum = {0}, least = {0}, most = {0}, power = end;
    for (int k = 0; k < count; k += 2) {
        const wide half_way = wide_fma(gain[k], power, sum);
        sum += wide_fma(gain[k + 1], end, gain[k]) * power;
        power *= end * end;
        least = wide_min(least, wide_min(half_way, sum));
        most = wide_max(most, wide_max(half_way, sum));
    }
    const wide slack = slight * (from->energy_max - from->energy_min);
    to->energy_min = from->energy_min;
    to->energy_max = from->energy_max;
    FOR_EACH_LANE (lane, lanes & ((from->energy + most - slack > from->energy_max) |
                                  (from->energy + least + slack < from->energy_min))) {
        const struct bounds range = sample_gain(gain, count, lane, end[lane]);
        const double energy = from->energy[lane];
        if (energy + range.least < to->energy_min[lane])
            to->energy_min[lane] = energy + range.least;
        if (energy + range.most > to->energy_max[lane])
            to->energy_max[lane] = energy + range.most;
    }
}

#endif
