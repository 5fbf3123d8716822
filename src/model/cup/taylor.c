/* Taylor steps of several cases at once: how far each goes, and what happens in it. */
#include "model/cup/endings.h"
#include "model/cup/gains.h"
#include "solve/turns.h"

#include <string.h>

_Static_assert(LANES <= MAX_BATCH, "a batch can fill a vector");

/* A step's error in velocity, over the tolerance: errors add up over thousands of steps. */
static const double SAFETY = 0.001;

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

/* Where a part of a step starts, counted in its numbers. */
#define PLACE(part) (offsetof(struct taylor_step, part) / sizeof(wide))

/* ---- The length ---- */

/* The n-th root to 1%, from parabolas through the logarithm and its inverse. NaN counts as large.
 */
WIDE_INLINE wide rough_root(wide x, int n) {
    const double bend = 0.345, bound = 0x1p900;
    const wide normal = wide_max(wide_min(x, wide_all(bound)), wide_all(1 / bound));
    wide power;
    const wide above = wide_split(normal, &power) - 1;
    const wide exponent = (power + above + bend * above * (1 - above)) * RECIPROCAL[n];
    /* Adding this rounds to a whole number, and leaves the bits of that power of two at the end. */
    const double shift = 0x1.8p52 + 1023;
    const wide shifted = (exponent - 0.5) + shift, rest = exponent - (shifted - shift);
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

/* In contact, the length at which neither of the last two terms adds more than is allowed to the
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
    for (int n = 2; n <= order; n++)
        expansion_raise(&e, &sys, from.unit, n);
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
    widen(&e.path, order, rubs, &from, s.lanes, &to);

    for (int lane = 0; lane < count; lane++)
        wide_get_lane((double *)steps[lane] + PLACE(outcome), &to, WIDES_IN(to), lane);
    FOR_EACH_LANE (lane, s.lanes & (to.motion.time > from.alarm_time)) {
        double *step = steps[lane];
        wide_get_lane(step + PLACE(path.start), &e.path.start, WIDES_IN(e.path.start), lane);
        wide_get_lane(step + PLACE(path.q), e.path.q, (order + 1) * FREEDOMS, lane);
        wide_get_lane(step + PLACE(path.work), e.path.work, gain_terms(order), lane);
        wide_get_lane(step + PLACE(path.loss), e.path.loss, rubs ? gain_terms(order) : 0, lane);
    }
}
