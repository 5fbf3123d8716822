/* The first event in a Taylor step: a gap closes, a force reaches its limit, or a slip stops.
 *
 * Each is the zero of a polynomial on [0, 1], which stands for the step's reach. Each starts clear
 * of its trigger by more than round-off, so that every step makes headway. A polynomial is a
 * weighted mean of its partial sums there, and so most are seen at once to have no zero. */
#ifndef ROLLSWEEP_CUP_ENDINGS_H
#define ROLLSWEEP_CUP_ENDINGS_H

#include "model/cup/series.h"
#include "solve/roots.h"

#include <float.h>

_Static_assert((int)HIGH_ORDER <= ROOTS_MAX_DEGREE, "roots_first has room for a series");

/* The other polynomials, of whichever cases, are collected until they fill a vector. */
struct suspects {
    wide coefficient[TERMS];
    int order, count, lane[LANES];
    double first[LANES]; /* zero so far, by the case's lane */
};

/* What the parts of the pose gain over the reach, and bounds on that on the way. */
struct swing {
    wide whole[PARTS], least[PARTS], most[PARTS];
};

/* The steps of one vector, once their series are known. */
struct search {
    const struct system *sys;
    const struct outset *from;
    const struct expansion *e;
    int order;
    wide_mask lanes;   /* those that hold a case */
    wide scale;        /* the agitation */
    wide power[TERMS]; /* of the reach */
    struct swing swing;
    wide_mask weak; /* some limit is not clearly kept at the start */
    struct suspects suspects;
};

static void suspects_solve(struct suspects *s) {
    const wide zero = s->order == LOW_ORDER ? roots_first(s->coefficient, LOW_ORDER)
                                            : roots_first(s->coefficient, HIGH_ORDER);
    for (int i = 0; i < s->count; i++)
        s->first[s->lane[i]] = zero[i] < s->first[s->lane[i]] ? zero[i] : s->first[s->lane[i]];
    s->count = 0;
}

/* Gives the lane of `coefficient` that a polynomial of this case is to fill. */
WIDE_INLINE int suspects_add(struct suspects *s, int lane) {
    if (s->count == LANES)
        suspects_solve(s);
    s->lane[s->count] = lane;
    return s->count++;
}

static void find_swing(struct search *s) {
    struct swing swing = {0};
    for (int k = 1; k <= s->order; k++) {
        for (int j = 0; j < PARTS; j++) {
            swing.whole[j] = wide_fma(s->e->pose[k].part[j], s->power[k], swing.whole[j]);
            swing.least[j] = wide_min(swing.least[j], swing.whole[j]);
            swing.most[j] = wide_max(swing.most[j], swing.whole[j]);
        }
    }
    WIDE_COPY(&s->swing, &swing);
}

/* The gaps that the swing could close by more than round-off, as a set in each lane. */
WIDE_INLINE wide_bits closable(const struct search *s, wide *width) {
    const wide *least = s->swing.least, *most = s->swing.most;
    const wide wall_nears[WALLS] = {-least[0], -least[1], most[0], most[1]};
    const wide reach_grows[CORNERS] = {most[2], most[3], -least[2], -least[3]};
    wide_bits set = {0};
#pragma GCC unroll 16
    for (int i = 0; i < GAPS; i++) {
        const wide loss = wall_nears[gap_wall(i)] + reach_grows[(gap_corner(i) - gap_wall(i)) & 3];
        width[i] = gap_width(s->sys->half, &s->from->pose, i);
        set |= (wide_bits)(wide_max(width[i], s->sys->closed) <= loss) & (1U << i);
    }
    return set;
}

static void search_closings(struct search *s) {
    const struct system *sys = s->sys;
    const wide bouncing = wide_sqrt(s->scale * sys->touching) * s->from->unit * s->power[1];
    wide width[GAPS];
    const wide_bits sets = closable(s, width);
    FOR_EACH_LANE (lane, s->lanes) {
        const double closed = sys->closed[lane];
        for (unsigned left = sets[lane] & ~(unsigned)s->from->hold.gaps[lane]; left;
             left &= left - 1) {
            const int gap = __builtin_ctz(left), slot = suspects_add(&s->suspects, lane);
            const int offset = gap_wall(gap) & 1;
            const int reach = 2 + ((gap_corner(gap) - gap_wall(gap)) & 1);
            const double *row = gap_row(gap), by_offset = row[offset], by_reach = row[reach];
            wide *series = s->suspects.coefficient;
            for (int k = 1; k <= s->order; k++) {
                const wide *part = s->e->pose[k].part;
                series[k][slot] = (by_offset * part[offset][lane] + by_reach * part[reach][lane]) *
                                  s->power[k][lane];
            }
            /* A bounce needs no head start, and would gain that height each time. */
            const double least = series[1][slot] > bouncing[lane] ? DBL_EPSILON * closed : closed;
            series[0][slot] = width[gap][lane] > least ? width[gap][lane] : least;
        }
    }
}

/* A series that is not yet scaled to the reach, and is taken to start at `margin` or above. */
static void search_series(struct search *s, const wide *series, int degree, wide margin,
                          wide_mask lanes) {
    const wide start = wide_max(series[0], wide_all(0)) + margin;
    wide sum = start, lowest = start;
    for (int k = 1; k <= degree; k++) {
        sum += series[k] * s->power[k];
        lowest = wide_min(lowest, sum);
    }
    FOR_EACH_LANE (lane, s->lanes & lanes & (lowest <= 0)) {
        const int slot = suspects_add(&s->suspects, lane);
        s->suspects.coefficient[0][slot] = start[lane];
        for (int k = 1; k <= s->order; k++)
            s->suspects.coefficient[k][slot] =
                k <= degree ? series[k][lane] * s->power[k][lane] : 0;
    }
}

/* Where a force pulls, or friction no longer holds. */
static void search_releases(struct search *s) {
    const wide scale = s->scale * s->from->unit * s->from->unit;
#pragma GCC unroll 1
    for (int i = 0; i < LIMITS; i++) {
        const struct limit *limit = &s->e->limits[i];
        const wide_mask used = (limit->by[0] != 0) | (limit->by[1] != 0) | (limit->by[2] != 0);
        if (!wide_any(used))
            continue;
        wide series[TERMS];
        for (int k = 0; k <= s->order - 2; k++)
            series[k] = limit_margin(limit, s->e->lambda[k]);
        s->weak |= used & ~(series[0] > NO_ACCELERATION * scale);
        search_series(s, series, s->order - 2, RELEASE * scale, used);
    }
}

/* Where a slip against friction ends. */
static void search_stops(struct search *s) {
    const wide margin = 0.01 * RELEASE * s->scale * s->from->unit * s->from->unit;
    for (int i = 0; i < MAX_RANK; i++) {
        const wide drag = s->from->hold.drag[i];
        if (!wide_any(drag != 0))
            continue;
        wide series[TERMS];
        for (int k = 0; k < s->order; k++)
            series[k] = real_signed(expansion_slip(s->e, i, k), -drag);
        search_series(s, series, s->order - 1, margin, drag != 0);
    }
}

/* As a share of the reach, and 1 if there is none. */
WIDE_INLINE wide first_event(struct search *s, wide reach) {
    struct suspects *suspects = &s->suspects;
    wide even = wide_all(1);
    for (int k = 0; k < s->order; k += 2) {
        s->power[k + 1] = even * reach;
        s->power[k + 2] = even *= reach * reach;
    }
    for (int k = 0; k <= s->order; k++)
        suspects->coefficient[k] = wide_all(1);
    suspects->order = s->order;
    suspects->count = 0;
    for (int lane = 0; lane < LANES; lane++)
        suspects->first[lane] = 1;
    s->weak = (wide_mask){0};

    find_swing(s);
    search_closings(s);
    search_releases(s);
    search_stops(s);
    if (suspects->count > 0)
        suspects_solve(suspects);
    wide first;
    for (int lane = 0; lane < LANES; lane++)
        first[lane] = suspects->first[lane];
    return first;
}

#endif
