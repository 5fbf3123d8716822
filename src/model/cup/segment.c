#include "model/cup/segment.h"

#include "model/cup/playback.h"

#include <string.h>

/* In units of time. The low order's reach, and the high one's in flight, keep the remainders at
 * round-off. In contact the tolerance may allow less, and the default one takes the low order to
 * about NEAR. */
static const double LOW_REACH = 0.04, FLIGHT_REACH = 0.8, HELD_REACH = 2, NEAR = 0.01;

/* The time in which nothing turns by over a radian, or moves by over the cup's radius. */
static double time_unit(const struct system *sys, const double *v) {
    const double turning =
        real_max(sys->shake_omega, real_max(fabs(v[Q_CUP]), fabs(v[Q_DIE] - v[Q_CUP])));
    const double crossing = (fabs(v[Q_X]) + fabs(v[Q_Y])) * sys->per_cup_radius;
    return real_min(1 / real_max(turning, crossing), sys->longest_step / 2);
}

/* Halves a unit until no derivative of a record, in that unit, exceeds the largest acceleration,
 * which a cosine's do not either. */
static double record_unit(const struct system *sys, const struct cubic *piece, double unit) {
    const double *c = piece->c;
    const double most =
        real_max(sys->acceleration_max, largest_shaking(sys)); /* one may underflow */
    while (unit * (fabs(c[1]) + unit * (2 * fabs(c[2]) + unit * 6 * fabs(c[3]))) > most)
        unit /= 2;
    return unit;
}

/* Sets the unit and a record's cubic, and gives the time until its next knot. */
static double set_out_time(const struct system *sys, const struct motion *m, struct outset *from) {
    from->unit = time_unit(sys, m->v);
    if (!is_recorded(sys)) {
        memset(from->record, 0, sizeof from->record);
        return INFINITY;
    }
    const struct cubic piece = cup_playback_from(sys, m->time);
    from->unit = record_unit(sys, &piece, from->unit);
    double power = 1;
    for (int k = 0; k < CURVE_ORDERS; k++) {
        from->record[k] = piece.c[k] * power;
        power *= from->unit;
    }
    return piece.to - m->time;
}

void cup_segment_stay(double length, bool held, struct segment *s) {
    s->order = 0;
    s->length = length;
    s->held = held;
    s->slides = s->cut = s->exhausted = false;
    s->still = true;
}

void cup_segment_hold(const struct basis *b, gap_set spare, bool presumed, struct segment *s) {
    struct hold *hold = &s->step.outset.hold;
    s->held = b->count > 0;
    s->rubs = false;
    hold->gaps = b->gaps;
    hold->presumed = presumed;
    memcpy(hold->spare, gap_row(__builtin_ctz(spare | 1U << GAPS)), sizeof hold->spare);
#pragma GCC unroll 3
    for (int i = 0; i < MAX_RANK; i++) {
        const bool used = i < b->count;
        memcpy(hold->row[i], gap_row(used ? b->gap[i] : GAPS), sizeof hold->row[i]);
        hold->drag[i] = used ? b->drag[i] : 0;
        hold->grips[i] = used ? b->grips[i] : 0;
        s->rubs |= hold->drag[i] != 0;
    }
}

/* Each gap is taken to fall at the agitation. */
static double foresee(const struct system *sys, const struct contacts *c, gap_set set,
                      const double *v) {
    const double fall = agitation(sys, v);
    double least = INFINITY;
    FOR_EACH_GAP (i, set) {
        const double rate = gap_rate(&c->gradient[i], v);
        least = real_min(rate + sqrt(rate * rate + 2 * fall * fabs(c->gap[i])), least);
    }
    return least / fall;
}

void cup_segment_set_out(const struct system *sys, const struct motion *m,
                         const struct ledger *ledger, const struct contacts *c, gap_set resting,
                         double limit, bool high, struct segment *s) {
    struct outset *from = &s->step.outset;
    s->step.scalar_sys.each[0] = sys;
    from->motion = *m;
    from->pose = c->pose;
    from->energy = ledger_balance(ledger, m->work, m->dissipated);
    from->energy_min = ledger->energy_min;
    from->energy_max = ledger->energy_max;
    s->knot = set_out_time(sys, m, from);
    from->limit = real_min(s->knot, limit);
    s->foreseen = high ? INFINITY : foresee(sys, c, c->close & ~resting, m->v);

    const bool low = !high && real_min(s->foreseen, from->limit) <= NEAR * from->unit;
    s->order = low ? LOW_ORDER : HIGH_ORDER;
    from->longest = (low ? LOW_REACH : s->held ? HELD_REACH : FLIGHT_REACH) * from->unit;
}

bool cup_segment_settle(struct segment *s) {
    const struct outcome *to = &s->step.outcome;
    s->length = to->length;
    s->cut = s->length == s->knot;
    s->exhausted = to->event == 0 && s->length < s->step.outset.limit;
    s->still = to->still != 0;
    s->slides = to->slides != 0;
    return to->refuted == 0;
}

void cup_segment_move(const struct system *sys, const struct segment *s, struct motion *m,
                      double h) {
    if (s->order > 0)
        path_follow(sys, &s->step.path, s->order, s->rubs, s->step.outset.unit, h, m);
    else
        pass_time(sys, m, h);
}
