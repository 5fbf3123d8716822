/* A round flies each lane through its safe step, bounces it if a corner has arrived, and finds the
 * next safe step. docs/cup-method.md proves that no gap closes within such a step. */
#include "model/cup/kernel.h"

/* A stage exists once in the machine code, so that every pack is rounded in the same way. */
#if __has_attribute(noipa)
#define STAGE static __attribute__((noipa))
#else
#define STAGE static __attribute__((noinline))
#endif

enum {
    PACKS = 4,            /* independent vectors, which hide each other's latency */
    MAX_SHORT_STEPS = 16, /* between two impacts; a corner that needs more skims a wall */
};
_Static_assert(PACKS *LANES <= POOL_MAX_LANES, "the pool has a lane for each");

/* What one stage of a round hands to the next. */
struct geometry {
    struct pose pose;
    wide_mask cornered; /* the die touches two walls */
    wide_mask halted;   /* a corner rests, or its impact is one for the scalar path */
};

/* A step of flight, as far as the power of the shaking depends on it. */
struct arc {
    struct wave wave;
    wide phase, speed; /* the latter along the shaking */
    wide energy, length;
};

/* The power is the shaking times the speed along it, so the energy turns where either is zero. */
WIDE_INLINE void widen_at(struct pack *pack, const struct arc *arc, struct shaking s, wide h,
                          wide_mask wanted) {
    struct ledger *ledger = &pack->flight.ledger;
    const wide energy = arc->energy + flight_work(&pack->sys, arc->speed, s, h);
    ledger_widen(ledger, wide_select(wanted, energy, ledger->energy_max));
}

STAGE void widen_at_shake_zero(struct pack *pack, const struct arc *arc, wide_mask wanted) {
    wide twice = 2 * arc->phase; /* less the nearest whole turn, it has pi to go */
    unwind(&twice);
    const wide h = wide_only(wanted, (M_PI - twice) / (2 * pack->sys.shake_omega));
    widen_at(pack, arc, shake_over(&pack->sys, arc->wave, h), h, wanted & (h < arc->length));
}

/* Three rounds of false position are enough: the energy's error is of second order in the miss. */
STAGE void widen_at_speed_zero(struct pack *pack, const struct arc *arc, wide last,
                               wide_mask wanted) {
    wide early = wide_all(0), late = arc->length, first = arc->speed, h;
    struct shaking s;
    for (int round = 0; round < 3; round++) {
        h = wide_only(wanted, early + (late - early) * first / (first - last));
        s = shake_over(&pack->sys, arc->wave, h);
        const wide speed = arc->speed + forcing_along_shake(&pack->sys, h, s.once);
        const wide_mask before = speed * first > 0;
        early = wide_select(before, h, early);
        first = wide_select(before, speed, first);
        late = wide_select(before, late, h);
        last = wide_select(before, last, speed);
    }
    widen_at(pack, arc, s, h, wanted);
}

/* Each lane crosses knots of its own, so they go one by one. */
STAGE void play_records(struct pack *pack, unsigned lanes) {
    struct flight *f = &pack->flight;
    const wide energy = ledger_balance(&f->ledger, f->motion.work, f->motion.dissipated);
    wide least = f->ledger.energy_min, most = f->ledger.energy_max;
    for (; lanes; lanes &= lanes - 1) {
        const int lane = __builtin_ctz(lanes);
        double motion[WIDES_IN(f->motion)];
        wide_get_lane(motion, &f->motion, WIDES_IN(f->motion), lane);
        const struct bounds work =
            cup_kick_lane(pack->scalar_sys.each[lane], motion, f->step[lane]);
        wide_set_lane(&f->motion, motion, WIDES_IN(f->motion), lane);
        least[lane] = energy[lane] + work.least;
        most[lane] = energy[lane] + work.most;
    }
    f->ledger.energy_min = wide_min(least, f->ledger.energy_min);
    f->ledger.energy_max = wide_max(most, f->ledger.energy_max);
}

STAGE void move(struct pack *pack) {
    const struct system *sys = &pack->sys;
    struct motion *m = &pack->flight.motion;
    struct ledger *ledger = &pack->flight.ledger;
    const wide h = pack->flight.step;
    const struct arc arc = {.wave = wave_at(sys, m->phase),
                            .phase = m->phase,
                            .speed = along_shake(sys, m->v),
                            .energy = ledger_balance(ledger, m->work, m->dissipated),
                            .length = h};
    const struct shaking s = shake_over(sys, arc.wave, h);
    fly_under(sys, m, s, h);
    ledger_widen(ledger, arc.energy); /* as the last impact left it */
    book_step(sys, m, ledger, h);
    pack->flight.searches += 1;

    /* Look inside the step only if the energy can bulge past its extremes there. */
    const wide energy = ledger_balance(ledger, m->work, m->dissipated);
    const wide speed_max = wide_abs(arc.speed) + sys->acceleration_max * h;
    const wide bulge = 0.125 * h * h * sys->mass[Q_X] * wide_abs(sys->shake) *
                       (sys->shake_omega * speed_max + sys->acceleration_max);
    const wide_mask record = (wide_max(arc.energy, energy) + bulge > ledger->energy_max) |
                             (wide_min(arc.energy, energy) - bulge < ledger->energy_min);
    const wide last_speed = along_shake(sys, m->v);
    const wide_mask shake_zero = record & (arc.wave.even * s.end < 0);
    const wide_mask speed_zero = record & (arc.speed * last_speed < 0);
    if (wide_any(shake_zero))
        widen_at_shake_zero(pack, &arc, shake_zero);
    if (wide_any(speed_zero))
        widen_at_speed_zero(pack, &arc, last_speed, speed_zero);
}

STAGE void locate(const struct pack *pack, struct geometry *at) {
    at->pose = pose_of(&pack->sys, pack->flight.motion.q);
}

/* Where the nearest corner strikes and its partner does too. Gives the lanes in which that partner
 * is then slower than the rest speed, whose square is `rest`. */
STAGE wide_mask bounce_edge(struct pack *pack, const struct geometry *at, wide_mask strikes,
                            wide rest) {
    struct flight *f = &pack->flight;
    const struct nearest gap = nearest_gap(&pack->sys, at->pose);
    wide rate = gap_rate(&gap.partner_gradient, f->motion.v);
    const wide_mask both = strikes & (rate < 0) & (rate * rate > rest);
    if (wide_any(both)) {
        wide impulses[2];
        edge_impact(&pack->sys, &gap, both, &f->motion, impulses);
        f->impulse[0] += impulses[0];
        f->impulse[1] = impulses[1];
        rate = wide_select(impulses[1] > 0, -pack->sys.restitution * rate, rate);
    }
    return rate * rate <= rest;
}

STAGE wide rub(struct pack *pack, const struct geometry *at, wide u) {
    const struct nearest gap = nearest_gap(&pack->sys, at->pose);
    return corner_rub(&pack->sys, &gap.gradient, &gap.tangent, pack->sys.restitution, u,
                      &pack->flight.motion);
}

/* Resolves an impact of the nearest corner or of its whole edge, unless another wall touches. */
STAGE void bounce(struct pack *pack, struct geometry *at) {
    const struct system *sys = &pack->sys;
    struct flight *f = &pack->flight;
    struct motion *m = &f->motion;
    const struct nearest gap = nearest_gap(sys, at->pose);
    const wide rate = gap_rate(&gap.gradient, m->v);
    const wide rest = 2 * agitation(sys, m->v) * sys->touching; /* the square of a speed */
    const wide_mask arrives = (gap.width <= sys->closed) & (rate < 0);
    const wide_mask flat = gap.partner <= sys->touching, cornered = gap.elsewhere <= sys->touching;
    const wide_mask strikes = arrives & (rate * rate > rest) & ~cornered;
    wide_mask hit = strikes & ~flat, halted = {0};
    const wide u = wide_only(hit, rate);
    wide to_stop = u;
    if (__builtin_expect(wide_any(sys->friction > 0), 0) && wide_any(hit))
        to_stop = rub(pack, at, u);
    f->impulse[0] = corner_impact(sys, &gap.gradient, sys->restitution, u, to_stop, m);
    f->impulse[1] = wide_all(0);
    if (__builtin_expect(wide_any(flat), 0)) {
        halted = flat & bounce_edge(pack, at, strikes & flat, rest);
        hit |= f->impulse[1] > 0;
    }
    f->short_steps = wide_only(~hit, f->short_steps);

    count_impact(&f->impacts, hit, m->time, wide_max(f->impulse[0], f->impulse[1]));
    for (int wall = 0; wall < WALLS; wall++) {
        const wide_mask here =
            (wall & 1 ? gap.sideways : ~gap.sideways) & (wall & 2 ? gap.far : ~gap.far);
        f->impacts.at_wall[wall] += wide_only(here, wide_only(hit, wide_all(1)));
    }
    f->penetration_max = wide_max(-gap.width, f->penetration_max);
    const wide after = wide_select(hit, -sys->restitution * rate, rate);
    at->cornered = cornered;
    at->halted =
        halted | (arrives & ~hit) | ((gap.width <= sys->touching) & (after * after <= rest));
}

/* A lower bound on a gap is gap + rate h - bound h^2 / 2; a line is that without the last term. */
struct line {
    wide value, rate;
};

WIDE_INLINE wide lower_bound(struct line gap, wide bound, wide h) {
    return gap.value + h * (gap.rate - 0.5 * bound * h);
}

/* A time whose division is put off, since the divider is what a search waits for. */
struct fraction {
    wide above, below;
};

/* A `b` of 0 / 0 is never the less. */
WIDE_INLINE struct fraction fraction_min(struct fraction a, struct fraction b) {
    const wide_mask less = b.above * a.below < a.above * b.below;
    return (struct fraction){wide_select(less, b.above, a.above),
                             wide_select(less, b.below, a.below)};
}

/* The last h at which that bound is zero, in the form that does not cancel. */
WIDE_INLINE struct fraction closing_time(struct line gap, wide bound) {
    const wide sum = wide_sqrt(gap.rate * gap.rate + 2 * bound * gap.value) + wide_abs(gap.rate);
    const wide_mask approaching = gap.rate < 0;
    return (struct fraction){wide_select(approaching, 2 * gap.value, sum),
                             wide_select(approaching, sum, bound)};
}

WIDE_INLINE struct line line_less(struct line a, struct line b) {
    return (struct line){a.value - b.value, a.rate - b.rate};
}

WIDE_INLINE struct line line_select(wide_mask mask, struct line yes, struct line no) {
    return (struct line){wide_select(mask, yes.value, no.value),
                         wide_select(mask, yes.rate, no.rate)};
}

/* Bounds the die's reach towards every wall, for all time. Of the two corners that face a wall,
 * one is leaving and the other is coming. The bound is the tangent to the first's reach until
 * `handover`, the tangent to the second's until `peak`, and then the die's radius. */
struct envelope {
    struct line leaving, coming, radius;
    wide handover, peak;
};

/* The derivative of |reach[k]| by the die's angle. */
WIDE_INLINE wide facing_slope(const struct pose *pose, int k) {
    return real_signed(quarter(pose->reach, k + 1), pose->reach[k]);
}

/* Its times are at most `limit`, which also stands in for 0 / 0. */
WIDE_INLINE struct envelope envelope_of(const struct system *sys, const struct pose *pose,
                                        wide tilt_rate, wide limit) {
    const wide_mask first_leaves =
        facing_slope(pose, 0) * tilt_rate < facing_slope(pose, 1) * tilt_rate;
    const wide leaving = wide_abs(wide_select(first_leaves, pose->reach[0], pose->reach[1]));
    const wide coming = wide_abs(wide_select(first_leaves, pose->reach[1], pose->reach[0]));
    const wide turning = wide_abs(tilt_rate), zero = wide_all(0);
    const wide both = leaving + coming, per_all = 1 / (both * leaving * turning);
    return (struct envelope){
        .leaving = {leaving, -coming * turning},
        .coming = {coming, leaving * turning},
        .radius = {sys->die_radius, zero},
        .handover = wide_min(wide_max(zero, (leaving - coming) * leaving * per_all), limit),
        .peak = wide_min(wide_max(zero, (sys->die_radius - coming) * both * per_all), limit),
    };
}

/* The search for the next step. It has three stages, since each waits for the divider. */
struct search {
    struct envelope die;
    wide limit;
    struct fraction soonest;
};

STAGE void search_die(const struct pack *pack, const struct geometry *at, struct search *search) {
    const struct flight *f = &pack->flight;
    search->limit = wide_min(f->until - f->motion.time, pack->sys.longest_step);
    const struct envelope die =
        envelope_of(&pack->sys, &at->pose, f->motion.v[Q_DIE] - f->motion.v[Q_CUP], search->limit);
    WIDE_COPY(&search->die, &die);
}

STAGE void search_walls(const struct pack *pack, const struct geometry *at, struct search *search) {
    const struct system *sys = &pack->sys;
    const struct pose *pose = &at->pose;
    const wide *v = pack->flight.motion.v;
    const wide bound = offset_bound(sys, v);
    const struct envelope die = search->die;

    wide offset_rate[2];
    struct fraction soonest = {search->limit, wide_all(1)};
    for (int axis = 0; axis < 2; axis++)
        offset_rate[axis] =
            along_normal(pose, axis, v) + quarter(pose->offset, axis + 1) * v[Q_CUP];
#pragma GCC unroll 4
    for (int wall = 0; wall < WALLS; wall++) {
        /* From the die's centre to the wall; a gap that round-off made negative counts as zero. */
        const struct line room = {wide_max(sys->half[wall & 1] + quarter(pose->offset, wall),
                                           wide_max(die.leaving.value, die.coming.value)),
                                  quarter(offset_rate, wall)};
        /* Each piece is concave, so it has no zero if it is clear at its end. */
        const struct line first = line_less(room, die.leaving), last = line_less(room, die.radius);
        const struct line later =
            line_select(lower_bound(last, bound, die.peak) > 0, last, line_less(room, die.coming));
        const struct line piece =
            line_select(lower_bound(first, bound, die.handover) >= 0, later, first);
        /* A time of 0 / 0 belongs to a gap that never changes. */
        soonest = fraction_min(soonest, closing_time(piece, bound));
    }
    search->soonest = soonest;
}

/* Sets the next step, and gives the lanes that need attention before they take it. */
STAGE unsigned search_end(struct pack *pack, const struct geometry *at,
                          const struct search *search) {
    const struct system *sys = &pack->sys;
    struct flight *f = &pack->flight;
    const wide *v = f->motion.v, limit = search->limit;
    const wide step = f->step = wide_min(search->soonest.above / search->soonest.below, limit);
    const wide distance = agitation(sys, v) * step * step;
    const wide_mask is_short = distance <= sys->skimming;
    f->short_steps += wide_only(is_short, wide_all(1));

    const wide_mask finite = distance + f->ledger.error_max < INFINITY;
    const wide_mask stuck =
        at->halted | (at->cornered & is_short) | (f->short_steps > MAX_SHORT_STEPS) | ~finite;
    f->stuck = wide_only(stuck, wide_all(1));
    return wide_lanes(stuck | (limit <= 0) | (f->motion.time + step > f->alarm_time) |
                      (f->impacts.count >= f->alarm_impacts) | (f->searches >= f->alarm_searches) |
                      ((f->impacts.count >= f->calm_impacts) & (distance >= f->calm_distance)));
}

static unsigned lanes_of(unsigned all, int pack) {
    return (all >> (pack * LANES)) & ((1U << LANES) - 1);
}

static unsigned advance(void *memory, unsigned flying, int rounds) {
    struct pack *packs = memory;
    int busy[PACKS], count = 0;
    unsigned recorded = 0;
    for (int i = 0; i < PACKS; i++) {
        if (!lanes_of(flying, i))
            continue;
        busy[count++] = i;
        recorded |= wide_lanes(packs[i].sys.record_scale != 0) << (i * LANES);
    }
    recorded &= flying;

    unsigned attention = 0;
    for (int round = 0; round < rounds && !attention; round++) {
        struct geometry at[PACKS];
        for (int i = 0; recorded && i < count; i++)
            play_records(&packs[busy[i]], lanes_of(recorded, busy[i]));
        for (int i = 0; i < count; i++)
            move(&packs[busy[i]]);
        for (int i = 0; i < count; i++)
            locate(&packs[busy[i]], &at[i]);
        for (int i = 0; i < count; i++)
            bounce(&packs[busy[i]], &at[i]);
        struct search searches[PACKS];
        for (int i = 0; i < count; i++)
            search_die(&packs[busy[i]], &at[i], &searches[i]);
        for (int i = 0; i < count; i++)
            search_walls(&packs[busy[i]], &at[i], &searches[i]);
        for (int i = 0; i < count; i++)
            attention |= search_end(&packs[busy[i]], &at[i], &searches[i]) << (busy[i] * LANES);
        attention &= flying;
    }
    return attention;
}

const struct kernel WIDE_NAME(cup_kernel) = {
    .packs = PACKS, .lanes = LANES, .pack_size = sizeof(struct pack), .advance = advance};
