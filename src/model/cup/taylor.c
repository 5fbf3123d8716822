/* Taylor steps of several cases at once: how far each goes, and what happens in it. */
#include "model/cup/endings.h"

#include <string.h>

/* A step's error in velocity, over the tolerance: errors add up over thousands of steps. */
static const double SAFETY = 0.0015;

enum {
    TILE = 8,     /* terms of a product that are summed side by side */
    SAMPLES = 32, /* of a step, which miss a peak of the energy by under 0.1% of its range */
};

/* ---- Between the cases' structs of doubles and a struct of wides ---- */

static void gather(void *restrict wides, size_t count, const double *const *each, size_t first) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        wide x;
#pragma GCC unroll 8
        for (int lane = 0; lane < LANES; lane++)
            x[lane] = each[lane][first + i];
        ((wide *)wides)[i] = x;
    }
}

#define PLACE(part) (offsetof(struct taylor_step, part) / sizeof(wide))

/* ---- The length ---- */

/* The n-th root to 1%, from parabolas through the logarithm and its inverse. x is kept in a range
 * that has no root below 2^-60 or so, and NaN counts as large. */
WIDE_INLINE wide rough_root(wide x, int n) {
    const double bend = 0.345;
    wide power;
    const wide above =
        wide_split(wide_max(wide_min(x, wide_all(0x1p900)), wide_all(0x1p-900)), &power) - 1;
    const wide log = (power + above + bend * above * (1 - above)) * RECIPROCAL[n];
    /* Adding 1.5 * 2^52 rounds to a whole number and leaves it in the low bits. */
    const wide shifted = (log - 0.5) + (0x1.8p52 + 1023),
               rest = log - (shifted - (0x1.8p52 + 1023));
    return (wide)((wide_bits)shifted << 52) * (1 + rest - bend * rest * (1 - rest));
}

/* The size of the terms of order n, as a length. */
WIDE_INLINE wide term_size(const struct search *s, int n) {
    const wide *q = s->e->path.q[n];
    wide size = wide_abs(q[Q_X]) + wide_abs(q[Q_Y]) + wide_abs(q[Q_CUP]) * s->sys->cup_radius +
                wide_abs(q[Q_DIE]) * s->sys->die_radius;
    wide pose = wide_abs(s->e->shake[n]) * s->from->unit * s->from->unit;
    for (int j = 0; j < PARTS; j++)
        pose += wide_abs(s->e->pose[n].part[j]);
    return size + pose;
}

/* In contact, the reach at which neither of the last two terms adds more than is allowed to the
 * velocity. In flight the outset's keeps the remainders at round-off. */
WIDE_INLINE wide accurate_length(const struct search *s) {
    const struct system *sys = s->sys;
    const wide allowed =
        SAFETY * sys->tolerance * wide_sqrt(s->scale * sys->die_size) * s->from->unit;
    wide length = s->from->longest;
    for (int n = s->order - 1; n <= s->order; n++)
        length = wide_min(
            rough_root(allowed / ((double)n * term_size(s, n)), n - 1) * s->from->unit, length);
    return wide_select(s->from->hold.gaps != 0, length, s->from->longest);
}

/* ---- The energy ---- */

/* Adds the integral of a times b, which have `order` terms each, to zeros or to another such. It
 * takes the whole product, as its terms fall off more slowly than theirs. */
static void integrate_product(wide *restrict integral, bool adds, const wide *a, const wide *b,
                              int order) {
    wide padded[TILE + HIGH_ORDER + TILE];
    for (int k = 0; k < TILE; k++)
        padded[k] = padded[TILE + order + k] = wide_all(0);
#pragma GCC unroll 4
    for (int k = 0; k < order; k++)
        padded[TILE + k] = b[k] + 0.0;
    for (int n = 0; n < 2 * order; n += TILE) {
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
static void widen(const struct search *s, bool rubs, wide end, struct outcome *to) {
    const double slight = 1e-4; /* of the energy's range */
    const struct outset *from = s->from;
    const struct path *path = &s->e->path;
    const int count = 2 * s->order;
    wide net[2 * HIGH_ORDER];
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
    FOR_EACH_LANE (lane, s->lanes & ((from->energy + most - slack > from->energy_max) |
                                     (from->energy + least + slack < from->energy_min))) {
        const struct bounds range = sample_gain(gain, count, lane, end[lane]);
        const double energy = from->energy[lane];
        to->energy_min[lane] = fmin(energy + range.least, to->energy_min[lane]);
        to->energy_max[lane] = fmax(energy + range.most, to->energy_max[lane]);
    }
}

/* ---- The whole ---- */

/* Speeds of a thousandth of the rest speed count as none. */
WIDE_INLINE void judge_motion(const struct search *s, wide longest, struct outcome *to) {
    const wide slight = 1e-3 * wide_sqrt(s->scale * s->sys->touching) * longest;
    wide swing = {0};
    for (int j = 0; j < PARTS; j++)
        swing += s->swing.most[j] - s->swing.least[j];
    wide_mask slides = {0};
    for (int i = 0; i < MAX_RANK; i++)
        slides |= wide_abs(weigh_parts(s->e->tangent[i], s->swing.whole)) > slight;
    to->still = wide_only(swing <= slight, wide_all(1));
    to->slides = wide_only(slides & (swing > slight), wide_all(1));
}

static void expand(struct expansion *e, const struct system *sys, wide unit, int order) {
    for (int n = 2; n <= order; n++)
        expansion_raise(e, sys, unit, n);
}

/* Lanes beyond the count repeat the first case. */
void WIDE_NAME(cup_taylor_solve)(void *const *steps, int count, int order) {
    const double *each[LANES], *systems[LANES];
    struct search s;
    for (int lane = 0; lane < LANES; lane++) {
        each[lane] = steps[lane < count ? lane : 0];
        memcpy(&systems[lane], &each[lane][PLACE(scalar_sys)], sizeof(double));
        s.lanes[lane] = lane < count ? -1 : 0;
    }
    struct system sys;
    struct outset from;
    gather(&sys, WIDES_IN(sys), systems, 0);
    gather(&from, WIDES_IN(from), each, PLACE(outset));

    struct expansion e;
    expansion_begin(&e, &sys, &from, order);
    expand(&e, &sys, from.unit, order);
    expand_work(&e, &sys, order);
    const bool rubs = expand_loss(&e, &from, order);

    s.sys = &sys, s.from = &from, s.e = &e, s.order = order;
    s.scale = agitation(&sys, from.motion.v);
    const wide longest = wide_min(accurate_length(&s), from.limit);
    const wide share = first_event(&s, longest / from.unit);
    struct outcome to;
    to.length = longest * share;
    to.event = wide_only(share < 1, wide_all(1));
    to.refuted = wide_only(s.weak | e.redundant, from.hold.presumed);
    path_follow(&sys, &e.path, order, rubs, from.unit, to.length, &to.motion);
    judge_motion(&s, longest, &to);
    to.pose = pose_of(&sys, to.motion.q);
    widen(&s, rubs, to.length / from.unit, &to);

    for (int lane = 0; lane < count; lane++)
        wide_get_lane((double *)steps[lane] + PLACE(outcome), &to, WIDES_IN(to), lane);
    FOR_EACH_LANE (lane, s.lanes & (to.motion.time > from.alarm_time)) {
        double *step = steps[lane];
        wide_get_lane(step + PLACE(path.start), &e.path.start, WIDES_IN(e.path.start), lane);
        wide_get_lane(step + PLACE(path.q), e.path.q, (order + 1) * FREEDOMS, lane);
        wide_get_lane(step + PLACE(path.work), e.path.work, 2 * order, lane);
        wide_get_lane(step + PLACE(path.loss), e.path.loss, rubs ? 2 * order : 0, lane);
    }
}
