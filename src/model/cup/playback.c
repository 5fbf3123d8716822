#include "model/cup/playback.h"

#include "model/cup/kernel.h"
#include "solve/roots.h"

static const struct curve *curve_of(const struct system *sys) {
    return sys->record.each[0];
}

struct bounds cup_playback_bounds(const struct system *sys) {
    const struct curve *curve = curve_of(sys);
    const double a = sys->record_scale * curve->least[0], b = sys->record_scale * curve->most[0];
    const double before = curve->periodic || curve->x[0] <= 0 ? a : 0;
    return (struct bounds){real_min(real_min(a, b), before), real_max(real_max(a, b), before)};
}

/* Goes through the pieces from some time on. */
struct walk {
    const struct system *sys;
    int64_t number;
    struct cubic piece; /* scaled, and with its origin at `from` */
};

static inline void scale_piece(struct walk *w) {
    for (int k = 0; k < CURVE_ORDERS; k++)
        w->piece.c[k] *= w->sys->record_scale;
}

static inline struct walk walk_from(const struct system *sys, double time) {
    const int64_t number = curve_find(curve_of(sys), time);
    const struct cubic whole = curve_piece(curve_of(sys), number);
    struct walk w = {.sys = sys,
                     .number = number,
                     .piece = {.from = time,
                               .to = whole.to,
                               .origin = time,
                               .c = {cubic_value(&whole, time, 0), cubic_value(&whole, time, 1),
                                     cubic_value(&whole, time, 2) / 2, whole.c[3]}}};
    scale_piece(&w);
    return w;
}

static inline void walk_on(struct walk *w) {
    w->piece = curve_piece(curve_of(w->sys), ++w->number);
    scale_piece(w);
}

struct cubic cup_playback_from(const struct system *sys, double time) {
    return walk_from(sys, time).piece;
}

/* Carries the integrals on through the first h of a piece. */
static inline struct shaking carry(struct shaking s, const struct cubic *piece, double h) {
    const double *c = piece->c;
    const double once = c[0] + h * (c[1] * (1 / 2.) + h * (c[2] * (1 / 3.) + h * c[3] * (1 / 4.)));
    const double twice =
        c[0] * (1 / 2.) + h * (c[1] * (1 / 6.) + h * (c[2] * (1 / 12.) + h * c[3] * (1 / 20.)));
    return (struct shaking){.end = c[0] + h * (c[1] + h * (c[2] + h * c[3])),
                            .once = s.once + h * once,
                            .twice = s.twice + h * (s.once + h * twice)};
}

/* ---- Flight ---- */

/* The part of a flight that lies in one piece. */
struct leg {
    const struct walk *walk;
    double speed; /* along the shaking, at the start of the flight */
    double start, length;
    struct shaking before;
};

/* The power is the product of these two, so the work turns where either is zero. */
enum factor {
    FACTOR_SHAKING,
    FACTOR_SPEED,
    FACTORS
};

static inline double factor_at(const struct leg *leg, enum factor factor, struct shaking s,
                               double h) {
    return factor == FACTOR_SHAKING
               ? s.end
               : leg->speed + forcing_along_shake(leg->walk->sys, leg->start + h, s.once);
}

/* Three rounds of false position are enough: the work's error is of second order in the miss. */
static void widen_at_zero(const struct leg *leg, enum factor factor, double first, double last,
                          struct bounds *range) {
    double early = 0, late = leg->length, h;
    struct shaking s;
    for (int round = 0; round < 3; round++) {
        h = early + (late - early) * first / (first - last);
        s = carry(leg->before, &leg->walk->piece, h);
        const double value = factor_at(leg, factor, s, h);
        if ((value > 0) == (first > 0))
            early = h, first = value;
        else
            late = h, last = value;
    }
    const double work = flight_work(leg->walk->sys, leg->speed, s, leg->start + h);
    *range = (struct bounds){real_min(work, range->least), real_max(work, range->most)};
}

static inline void widen_over(const struct leg *leg, struct shaking after, struct bounds *range) {
    const struct shaking before = {leg->walk->piece.c[0], leg->before.once, leg->before.twice};
    for (enum factor factor = 0; factor < FACTORS; factor++) {
        const double first = factor_at(leg, factor, before, 0);
        const double last = factor_at(leg, factor, after, leg->length);
        if ((first > 0) != (last > 0))
            widen_at_zero(leg, factor, first, last, range);
    }
}

void cup_playback_kick(const struct system *sys, struct motion *m, double h, struct bounds *work) {
    struct walk walk = walk_from(sys, m->time);
    struct leg leg = {.walk = &walk, .speed = along_shake(sys, m->v)};
    struct shaking s = {0};
    if (work)
        *work = (struct bounds){0, 0};
    for (;; walk_on(&walk)) {
        const double knot = walk.piece.to - m->time;
        leg.length = real_min(knot, h) - leg.start;
        leg.before = s;
        s = carry(s, &walk.piece, leg.length);
        if (work)
            widen_over(&leg, s, work);
        if (!(knot < h))
            break;
        leg.start = knot;
    }
    m->work += flight_work(sys, leg.speed, s, h);
    for (int j = Q_X; j <= Q_Y; j++) {
        m->q[j] += forcing(sys, j, 0, s.twice - s.once * h);
        m->v[j] += forcing(sys, j, 0, s.once);
    }
}

struct bounds cup_kick_lane(const void *sys, void *motion, double h) {
    struct bounds work;
    cup_playback_kick(sys, motion, h, &work);
    return work;
}

/* ---- Rest ---- */

/* When a piece first reaches a bound, from below if `side` is 1 and from above if -1; or `end`. */
static double time_to_reach(const struct cubic *piece, double bound, double side, double end) {
    const double *c = piece->c;
    const double room = side * (bound - c[0]);
    if (room > end * (fabs(c[1]) + end * (fabs(c[2]) + end * fabs(c[3]))))
        return end;
    const wide terms[] = {wide_all(room), wide_all(-side * c[1] * end),
                          wide_all(-side * c[2] * end * end),
                          wide_all(-side * c[3] * end * end * end)};
    return room > 0 ? end * roots_first(terms, CURVE_ORDERS - 1)[0] : 0;
}

double cup_playback_stays(const struct system *sys, double time, struct bounds allowed,
                          double limit) {
    const struct bounds all = cup_playback_bounds(sys);
    if (allowed.least < all.least && all.most < allowed.most)
        return limit;
    struct walk walk = walk_from(sys, time);
    for (int i = 0; i < KNOTS_PER_STEP; i++, walk_on(&walk)) {
        const struct cubic *piece = &walk.piece;
        const double start = piece->from - time, length = real_min(piece->to - time, limit) - start;
        const double inside =
            time_to_reach(piece, allowed.most, 1, time_to_reach(piece, allowed.least, -1, length));
        if (inside < length)
            return start + inside;
        if (piece->to - time >= limit)
            return limit;
    }
    return walk.piece.from - time;
}

/* ---- From the start ---- */

static struct shaking wind_to(const struct system *sys, struct playhead *head, double time) {
    if (time < head->time) {
        head->time = 0;
        head->so_far = (struct shaking){0};
    }
    struct walk walk = walk_from(sys, head->time);
    for (; walk.piece.to <= time; walk_on(&walk)) {
        head->so_far = carry(head->so_far, &walk.piece, walk.piece.to - head->time);
        head->time = walk.piece.to;
    }
    return carry(head->so_far, &walk.piece, time - head->time);
}

struct shaking cup_playback_since_start(const struct system *sys, struct playhead *head,
                                        double time) {
    const struct curve *curve = curve_of(sys);
    const double period = curve->x[curve->count - 1] - curve->x[0];
    if (!curve->periodic || time < period)
        return wind_to(sys, head, time);
    if (!head->lapped)
        head->lap = wind_to(sys, head, period);
    head->lapped = true;
    const double rest = fmod(time, period), laps = round((time - rest) / period);
    struct shaking s = wind_to(sys, head, rest);
    s.twice += laps * (head->lap.twice + head->lap.once * (period * (laps - 1) / 2 + rest));
    s.once += laps * head->lap.once;
    return s;
}
