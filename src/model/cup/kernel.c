/* A round flies each lane through its step, bounces it if a corner has arrived, and finds the
 * next step. docs/cup-method.md proves that no gap closes within such a step. */

/* Interleaves a stage's independent chains of operations, which GCC leaves to an x86 CPU. Older
 * versions would drop options of the command line here. */
#if __GNUC__ >= 12 && !defined(__clang__)
#pragma GCC optimize("schedule-insns", "sched-pressure")
#endif

#include "model/cup/kernel.h"

#include "model/cup/arc.h"
#include "model/cup/landing.h"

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
    wide_mask halted; /* a corner rests, or its impact is one for the scalar path */
};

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

/* The shaking over a time h from the start of the step. */
STAGE void shake(const struct pack *pack, const wide *h, struct shaking *s) {
    *s = shake_over(&pack->sys, pack->flight.wave, *h);
}

STAGE void move(struct pack *pack, const struct shaking *shaking, struct arc *restrict arc) {
    const struct system *sys = &pack->sys;
    struct motion *m = &pack->flight.motion;
    struct ledger *ledger = &pack->flight.ledger;
    const wide h = pack->flight.step;
    arc->wave = pack->flight.wave;
    arc->phase = m->phase;
    arc->energy = ledger_balance(ledger, m->work, m->dissipated);
    arc->length = h;
    arc->speed = along_shake(sys, m->v);
    const struct shaking s = *shaking;
    fly_under(sys, m, s, h);
    ledger_widen(ledger, arc->energy); /* as the last impact left it */
    book_step(sys, m, ledger, h);
    pack->flight.searches += 1;
    arc->last_shaking = s.end;
    arc->last_speed = along_shake(sys, m->v);
    arc_screen(sys, arc, ledger, ledger_balance(ledger, m->work, m->dissipated));
}

STAGE void widen_at_shake_zero(struct pack *pack, const struct arc *arc) {
    arc_widen_at_shake_zero(&pack->sys, arc, &pack->flight.ledger);
}

STAGE void widen_at_speed_zeros(struct pack *pack, const struct arc *arc) {
    arc_widen_at_speed_zeros(&pack->sys, arc, &pack->flight.ledger);
}

STAGE void locate(struct pack *pack, struct geometry *at) {
    const struct wave wave = wave_at(&pack->sys, pack->flight.motion.phase);
    at->pose = pose_of(&pack->sys, pack->flight.motion.q);
    pack->flight.wave = wave;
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
    at->halted =
        halted | (arrives & ~hit) | ((gap.width <= sys->touching) & (after * after <= rest));
}

/* The search for the next step. Its stages are short, so that the packs hide each other's waits. */
struct search {
    wide limit;
    struct envelope die;
    struct offset_bounds most;
    wide clear[WALLS];
    struct target target;
    wide step; /* safe, then guessed, and at last proven */
    struct glimpse glimpse;
};

STAGE void search_die(const struct pack *pack, const struct geometry *at, struct search *search) {
    const struct flight *f = &pack->flight;
    search->limit = wide_min(f->until - f->motion.time, pack->sys.longest_step);
    const struct envelope die =
        envelope_of(&pack->sys, &at->pose, f->motion.v[Q_DIE] - f->motion.v[Q_CUP], search->limit);
    WIDE_COPY(&search->die, &die);
    search->most = offset_bounds_of(&pack->sys, f->motion.v, search->limit);
}

STAGE void search_walls(const struct pack *pack, const struct geometry *at,
                        struct search *restrict search) {
    const struct system *sys = &pack->sys;
    const wide *v = pack->flight.motion.v;
    const struct course course = course_of(sys, v, pack->flight.wave);
#pragma GCC unroll 4
    for (int wall = 0; wall < WALLS; wall++) {
        const struct expansion offset = expand_offset(&at->pose, wall & 1, &course, v[Q_CUP]);
        const double sign = wall & 2 ? -1 : 1;
        const struct line room = {sys->half[wall & 1] + sign * offset.c[0], sign * offset.c[1]};
        const wide record = record_bound(sys, &at->pose, wall & 1, v[Q_CUP], search->limit);
        const wide bound = wall_bound(&offset, record, wall, search->most, search->limit);
        search->clear[wall] = clear_time(&search->die, room, bound, search->limit);
    }
}

STAGE void aim(const struct pack *pack, const struct geometry *at, struct search *search) {
    const struct target target =
        target_of(&pack->sys, &pack->flight.motion, at->pose, search->clear);
    WIDE_COPY(&search->target, &target);
    search->step = target.safe;
}

STAGE void look_ahead(const struct pack *pack, const struct shaking *s, struct search *search) {
    const struct flight *f = &pack->flight;
    const struct glimpse glimpse =
        glimpse_at(&pack->sys, f->motion, f->wave, &search->target, *s, search->step);
    WIDE_COPY(&search->glimpse, &glimpse);
}

STAGE void guess(struct search *search) {
    search->step = guess_landing(&search->target, &search->glimpse);
}

STAGE void land(const struct pack *pack, struct search *search) {
    search->step = landing_time(&pack->sys, &search->target, pack->flight.motion.v, search->most,
                                search->step, &search->glimpse);
}

/* Sets the next step, and gives the lanes that need attention before they take it. */
STAGE unsigned search_end(struct pack *pack, const struct geometry *at,
                          const struct search *search) {
    const struct system *sys = &pack->sys;
    struct flight *f = &pack->flight;
    const wide *v = f->motion.v, limit = search->limit;
    const wide step = f->step = search->step;
    const wide distance = agitation(sys, v) * step * step;
    const wide_mask is_short = distance <= sys->skimming;
    f->short_steps += wide_only(is_short, wide_all(1));

    const wide_mask finite = distance + f->ledger.error_max < INFINITY;
    const wide_mask stuck = at->halted | (f->short_steps > MAX_SHORT_STEPS) | ~finite;
    f->stuck = wide_only(stuck, wide_all(1));
    return wide_lanes(stuck | (limit <= 0) | (f->motion.time + step > f->alarm_time) |
                      (f->impacts.count >= f->alarm_impacts) | (f->searches >= f->alarm_searches) |
                      ((f->impacts.count >= f->calm_impacts) & (distance >= f->calm_distance)));
}

static unsigned lanes_of(unsigned all, int pack) {
    return (all >> (pack * LANES)) & ((1U << LANES) - 1);
}

/* The packs that have a case in flight. Each stage goes through all of them before the next. */
struct crew {
    int count;
    struct pack *pack[PACKS];
    int index[PACKS];
    unsigned recorded[PACKS]; /* the lanes that play a record */
    bool plays, lands;        /* some case does, and some does not */
};

#define FOR_EACH_PACK(i, crew) for (int(i) = 0; (i) < (crew)->count; (i)++)

static void fly_packs(const struct crew *crew, struct geometry *at) {
    struct pack *const *pack = crew->pack;
    struct shaking shaking[PACKS];
    struct arc arcs[PACKS];
    if (crew->plays)
        FOR_EACH_PACK (i, crew)
            play_records(pack[i], crew->recorded[i]);
    FOR_EACH_PACK (i, crew)
        shake(pack[i], &pack[i]->flight.step, &shaking[i]);
    FOR_EACH_PACK (i, crew)
        move(pack[i], &shaking[i], &arcs[i]);
    FOR_EACH_PACK (i, crew)
        locate(pack[i], &at[i]);
    FOR_EACH_PACK (i, crew)
        if (wide_any(arcs[i].shake_zero))
            widen_at_shake_zero(pack[i], &arcs[i]);
    FOR_EACH_PACK (i, crew)
        if (wide_any(arcs[i].speed_zero))
            widen_at_speed_zeros(pack[i], &arcs[i]);
    FOR_EACH_PACK (i, crew)
        bounce(pack[i], &at[i]);
}

static void look_ahead_packs(const struct crew *crew, struct search *searches) {
    struct shaking shaking[PACKS];
    FOR_EACH_PACK (i, crew)
        shake(crew->pack[i], &searches[i].step, &shaking[i]);
    FOR_EACH_PACK (i, crew)
        look_ahead(crew->pack[i], &shaking[i], &searches[i]);
}

static unsigned search_packs(const struct crew *crew, const struct geometry *at) {
    struct pack *const *pack = crew->pack;
    struct search searches[PACKS];
    FOR_EACH_PACK (i, crew)
        search_die(pack[i], &at[i], &searches[i]);
    FOR_EACH_PACK (i, crew)
        search_walls(pack[i], &at[i], &searches[i]);
    FOR_EACH_PACK (i, crew)
        aim(pack[i], &at[i], &searches[i]);
    if (crew->lands) {
        look_ahead_packs(crew, searches);
        FOR_EACH_PACK (i, crew)
            guess(&searches[i]);
        look_ahead_packs(crew, searches);
        FOR_EACH_PACK (i, crew)
            land(pack[i], &searches[i]);
    }
    unsigned attention = 0;
    FOR_EACH_PACK (i, crew)
        attention |= search_end(pack[i], &at[i], &searches[i]) << (crew->index[i] * LANES);
    return attention;
}

static unsigned advance(void *memory, unsigned flying, int rounds) {
    struct crew crew = {0};
    for (int i = 0; i < PACKS; i++) {
        struct pack *pack = (struct pack *)memory + i;
        const unsigned lanes = lanes_of(flying, i);
        if (!lanes)
            continue;
        const unsigned recorded = lanes & wide_lanes(pack->sys.record_scale != 0);
        crew.pack[crew.count] = pack;
        crew.index[crew.count] = i;
        crew.recorded[crew.count++] = recorded;
        crew.plays |= recorded != 0;
        crew.lands |= recorded != lanes;
    }

    unsigned attention = 0;
    for (int round = 0; round < rounds && !attention; round++) {
        struct geometry at[PACKS];
        fly_packs(&crew, at);
        attention = search_packs(&crew, at) & flying;
    }
    return attention;
}

const struct kernel WIDE_NAME(cup_kernel) = {
    .packs = PACKS, .lanes = LANES, .pack_size = sizeof(struct pack), .advance = advance};
