/* The piece of a curve that each lane is on. Its cubic is used a little beyond its knots too, so
 * the equations are smooth within a step; knots.h says when to go on to another. */
#ifndef ROLLSWEEP_PIECES_H
#define ROLLSWEEP_PIECES_H

#include "curve/curve.h"
#include "solve/wide.h"

struct pieces {
    wide from, to, origin, c[CURVE_ORDERS]; /* as in struct cubic, times the scale */
    wide scale;
    wide_mask present; /* any other lane is on an endless piece that is 0 */
    const struct curve *curve[LANES];
};

static inline void pieces_set(struct pieces *pieces, int i, struct cubic piece) {
    pieces->from[i] = piece.from;
    pieces->to[i] = piece.to;
    pieces->origin[i] = piece.origin;
    for (int power = 0; power < CURVE_ORDERS; power++)
        pieces->c[power][i] = pieces->scale[i] * piece.c[power];
}

/* Puts these lanes, which have a curve, on the piece with from <= x < to. */
static inline void pieces_seek(struct pieces *pieces, wide_mask lanes, wide x) {
    FOR_EACH_LANE (i, lanes)
        pieces_set(pieces, i, curve_piece(pieces->curve[i], curve_find(pieces->curve[i], x[i])));
}

/* Gives lane i a curve, or with NULL none, and puts it at x. */
static inline void pieces_start(struct pieces *pieces, int i, const struct curve *curve,
                                double scale, double x) {
    pieces->curve[i] = curve;
    pieces->scale[i] = scale;
    pieces->present[i] = -(curve != NULL);
    pieces_set(pieces, i,
               curve ? curve_piece(curve, curve_find(curve, x))
                     : (struct cubic){.from = -INFINITY, .to = INFINITY});
}

/* The lanes that are before or after their table. */
WIDE_INLINE wide_mask pieces_outside(const struct pieces *pieces) {
    return pieces->present & (pieces->to - pieces->from == INFINITY);
}

static inline wide pieces_knot_count(const struct pieces *pieces) {
    wide count = wide_all(0);
    FOR_EACH_LANE (i, pieces->present)
        count[i] = (double)pieces->curve[i]->count;
    return count;
}

/* The derivative of that order, or the value for 0. */
WIDE_INLINE wide pieces_value(const struct pieces *pieces, wide x, int order) {
    const wide u = x - pieces->origin, *c = pieces->c;
    return order == 0   ? wide_fma(wide_fma(wide_fma(c[3], u, c[2]), u, c[1]), u, c[0])
           : order == 1 ? wide_fma(wide_fma(3 * c[3], u, 2 * c[2]), u, c[1])
           : order == 2 ? wide_fma(6 * c[3], u, 2 * c[2])
                        : 6 * c[3];
}

#endif
