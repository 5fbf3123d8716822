/* A round flies each lane through its safe step, bounces it if a corner has arrived, and finds the
 * next safe step. docs/cup.md proves that no gap closes within such a step. */
#include "model/cup/kernel.h"

/* A stage exists once in the machine code, so that every block is rounded in the same way. */
#if __has_attribute(noipa)
#define STAGE static __attribute__((noipa))
#else
#define STAGE static __attribute__((noinline))
#endif

/* What one stage of a round hands to the next. */
struct sight {
    struct pose pose;
    wide nearest, second; /* the two smallest gaps */
    wide nearest_rate;
};

WIDE_INLINE wide only(wide_mask mask, wide x) {
    return (wide)(mask & (wide_mask)x);
}

/* x times the sign of `by`. */
WIDE_INLINE wide signed_by(wide x, wide by) {
    return (wide)((wide_bits)x ^ ((wide_bits)by & ~(UINT64_MAX >> 1)));
}

/* A step of flight, as far as the power of the shaking depends on it. */
struct arc {
    wide phase, sine, cosine;
    wide speed; /* along the shaking */
    wide energy, length;
};

WIDE_INLINE wide arc_speed(const struct plant *p, const struct arc *arc, struct shaking s, wide h) {
    return arc->speed - p->fall * p->shake_y * h - s.once;
}

/* The power is the shaking times the speed along it, so the energy turns where either is zero. */
WIDE_INLINE void tally_turn(struct block *b, const struct arc *arc, struct shaking s, wide h,
                            wide_mask wanted) {
    struct tally *t = &b->flight.tally;
    const wide energy = arc->energy + flight_work(&b->plant, arc->speed, s, h);
    tally_energy(t, wide_select(wanted, energy, t->energy_max));
}

STAGE void tally_shake_zero(struct block *b, const struct arc *arc, wide_mask wanted) {
    const struct plant *p = &b->plant;
    wide twice = 2 * arc->phase; /* less the nearest whole turn, it has pi to go */
    unwind(&twice);
    const wide h = only(wanted, (M_PI - twice) / (2 * p->shake_omega));
    tally_turn(b, arc, shake_over(p, arc->sine, arc->cosine, h), h, wanted & (h < arc->length));
}

/* Three rounds of false position are enough: the energy's error is of second order in the miss. */
STAGE void tally_speed_zero(struct block *b, const struct arc *arc, wide last, wide_mask wanted) {
    const struct plant *p = &b->plant;
    wide early = wide_all(0), late = arc->length, first = arc->speed, h;
    struct shaking s;
    for (int round = 0; round < 3; round++) {
        h = only(wanted, early + (late - early) * first / (first - last));
        s = shake_over(p, arc->sine, arc->cosine, h);
        const wide speed = arc_speed(p, arc, s, h);
        const wide_mask before = speed * first > 0;
        early = wide_select(before, h, early);
        first = wide_select(before, speed, first);
        late = wide_select(before, late, h);
        last = wide_select(before, last, speed);
    }
    tally_turn(b, arc, s, h, wanted);
}

STAGE void move(struct block *b) {
    const struct plant *p = &b->plant;
    struct motion *m = &b->flight.motion;
    struct tally *t = &b->flight.tally;
    const wide h = b->flight.step;
    struct arc arc = {.phase = m->phase,
                      .speed = along_shake(p, m->v),
                      .energy = ledger_balance(p, m),
                      .length = h};
    wide_sincos(m->phase, &arc.sine, &arc.cosine);
    const struct shaking s = shake_over(p, arc.sine, arc.cosine, h);
    fly_under(p, m, s, h);
    tally_energy(t, arc.energy); /* as the last impact left it */
    tally_step(p, m, t, h);
    b->flight.searches += 1;

    /* Look inside the step only if the energy can bulge past its extremes there. */
    const wide energy = ledger_balance(p, m);
    const wide speed_max = wide_abs(arc.speed) + p->acceleration_max * h;
    const wide bulge = 0.125 * h * h * p->mass[Q_X] * wide_abs(p->shake) *
                       (p->shake_omega * speed_max + p->acceleration_max);
    const wide_mask record = (wide_max(arc.energy, energy) + bulge > t->energy_max) |
                             (wide_min(arc.energy, energy) - bulge < t->energy_min);
    const wide last_speed = arc_speed(p, &arc, s, h);
    const wide_mask shake_zero = record & (p->shake * arc.cosine * s.end < 0);
    const wide_mask speed_zero = record & (arc.speed * last_speed < 0);
    if (wide_lanes(shake_zero))
        tally_shake_zero(b, &arc, shake_zero);
    if (wide_lanes(speed_zero))
        tally_speed_zero(b, &arc, last_speed, speed_zero);
}

STAGE void look(const struct block *b, struct sight *sight) {
    sight->pose = pose_of(&b->plant, b->flight.motion.q);
}

/* The derivative of |reach[k]| by the die's angle. */
WIDE_INLINE wide facing_slope(const struct pose *pose, int k) {
    return signed_by(quarter(pose->reach, k + 1), pose->reach[k]);
}

/* Resolves an impact of the nearest corner, unless another gap touches as well. */
STAGE void bounce(struct block *b, struct sight *sight) {
    const struct plant *p = &b->plant;
    const struct pose *pose = &sight->pose;
    struct motion *m = &b->flight.motion;
    struct tally *t = &b->flight.tally;

    /* The nearest wall and the corner that stands out most. */
    const wide room[2] = {p->half[0] - wide_abs(pose->offset[0]),
                          p->half[1] - wide_abs(pose->offset[1])};
    const wide reach[2] = {wide_abs(pose->reach[0]), wide_abs(pose->reach[1])};
    const wide_mask sideways = room[1] < room[0];
    const wide least_room = wide_min(room[0], room[1]), most_reach = wide_max(reach[0], reach[1]);
    const wide opposite_room = 2 * wide_select(sideways, p->half[1], p->half[0]) - least_room;
    const wide gap = least_room - most_reach;
    sight->nearest = gap;
    sight->second = wide_min(least_room - wide_min(reach[0], reach[1]),
                             wide_min(wide_max(room[0], room[1]), opposite_room) - most_reach);

    const wide side = -wide_select(sideways, pose->offset[1], pose->offset[0]);
    const struct gradient g = gradient_of(
        signed_by(wide_select(sideways, pose->normal_x[1], pose->normal_x[0]), side),
        signed_by(wide_select(sideways, pose->normal_y[1], pose->normal_y[0]), side),
        signed_by(wide_select(sideways, quarter(pose->offset, 2), pose->offset[1]), side),
        wide_select(reach[0] < reach[1], facing_slope(pose, 1), facing_slope(pose, 0)));
    const wide rate = gap_rate(&g, m->v);
    const wide_mask hit = (gap <= p->closed) & (rate < 0) & (sight->second > p->touching);

    const wide change = only(hit, -(1 + p->restitution) * rate);
    const wide impulse = change / coupling(p, &g, &g);
    for (int j = 0; j < FREEDOMS; j++)
        m->v[j] += p->mobility[j] * g.by[j] * impulse;
    m->dissipated += impact_loss(p->restitution, impulse, rate);
    sight->nearest_rate = rate + change;

    const wide count = only(hit, wide_all(1));
    const wide_mask far_side = side < 0;
    t->impacts += count;
    t->wall_impacts[0] += only(~sideways & ~far_side, count);
    t->wall_impacts[1] += only(sideways & ~far_side, count);
    t->wall_impacts[2] += only(~sideways & far_side, count);
    t->wall_impacts[3] += only(sideways & far_side, count);
    t->first_impact_time =
        wide_select(hit, wide_min(t->first_impact_time, m->time), t->first_impact_time);
    t->impulse_max = wide_max(impulse, t->impulse_max);
    t->penetration_max = wide_max(-gap, t->penetration_max);
    b->flight.impulse = impulse;
}

/* A lower bound on a gap is gap + rate h - bound h^2 / 2; a line is that without the last term. */
struct line {
    wide value, rate;
};

WIDE_INLINE wide lower_bound(struct line gap, wide bound, wide h) {
    return gap.value + h * (gap.rate - 0.5 * bound * h);
}

/* The last h at which that is zero, in the form that does not cancel. */
WIDE_INLINE wide closing_time(struct line gap, wide bound) {
    const wide sum = wide_sqrt(gap.rate * gap.rate + 2 * bound * gap.value) + wide_abs(gap.rate);
    const wide_mask approaching = gap.rate < 0;
    return wide_select(approaching, 2 * gap.value, sum) / wide_select(approaching, sum, bound);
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

/* Its times are at most `limit`, which also stands in for 0 / 0. */
WIDE_INLINE struct envelope envelope_of(const struct plant *p, const struct pose *pose,
                                        wide tilt_rate, wide limit) {
    const wide_mask first_leaves =
        facing_slope(pose, 0) * tilt_rate < facing_slope(pose, 1) * tilt_rate;
    const wide leaving = wide_abs(wide_select(first_leaves, pose->reach[0], pose->reach[1]));
    const wide coming = wide_abs(wide_select(first_leaves, pose->reach[1], pose->reach[0]));
    const wide turning = wide_abs(tilt_rate), zero = wide_all(0);
    return (struct envelope){
        .leaving = {leaving, -coming * turning},
        .coming = {coming, leaving * turning},
        .radius = {p->die_radius, zero},
        .handover =
            wide_min(wide_max(zero, (leaving - coming) / ((leaving + coming) * turning)), limit),
        .peak = wide_min(wide_max(zero, (p->die_radius - coming) / (leaving * turning)), limit),
    };
}

/* Finds the next step, and gives the lanes that need attention before they take it. */
STAGE unsigned search(struct block *b, const struct sight *sight) {
    const struct plant *p = &b->plant;
    const struct pose *pose = &sight->pose;
    struct flight *f = &b->flight;
    const wide *v = f->motion.v;
    const wide bound = offset_bound(p, v);
    const wide limit = wide_min(f->until - f->motion.time, p->longest_step);
    const struct envelope die = envelope_of(p, pose, v[Q_DIE] - v[Q_CUP], limit);

    wide offset_rate[2], step = limit;
    for (int axis = 0; axis < 2; axis++)
        offset_rate[axis] =
            along_normal(pose, axis, v) + quarter(pose->offset, axis + 1) * v[Q_CUP];
#pragma GCC unroll 4
    for (int wall = 0; wall < WALLS; wall++) {
        /* From the die's centre to the wall; a gap that round-off made negative counts as zero. */
        const struct line room = {wide_max(p->half[wall & 1] + quarter(pose->offset, wall),
                                           wide_max(die.leaving.value, die.coming.value)),
                                  quarter(offset_rate, wall)};
        /* Each piece is concave, so it has no zero if it is clear at its end. */
        const struct line first = line_less(room, die.leaving), last = line_less(room, die.radius);
        const struct line later =
            line_select(lower_bound(last, bound, die.peak) > 0, last, line_less(room, die.coming));
        const struct line piece =
            line_select(lower_bound(first, bound, die.handover) >= 0, later, first);
        /* A time of 0 / 0 belongs to a gap that never changes, and wide_min drops it. */
        step = wide_min(closing_time(piece, bound), step);
    }
    f->step = step;

    const wide scale = agitation(p, v), distance = scale * step * step;
    const wide_mask skims = (sight->nearest <= p->skimming) &
                            (sight->nearest_rate * sight->nearest_rate <= scale * p->skimming);
    const wide_mask crowded = (sight->second <= p->touching) & (distance <= p->skimming);
    const wide_mask finite = distance + f->tally.error_max < INFINITY;
    const wide_mask stuck = skims | crowded | ~finite;
    f->stuck = only(stuck, wide_all(1));
    return wide_lanes(stuck | (limit <= 0) | (f->motion.time + step > f->alarm_time) |
                      (f->tally.impacts >= f->alarm_impacts) | (f->searches >= f->alarm_searches) |
                      ((f->tally.impacts >= f->calm_impacts) & (distance >= f->calm_distance)));
}

static unsigned advance(void *memory, unsigned flying, int rounds) {
    struct block *blocks = memory;
    int busy[KERNEL_BLOCKS], count = 0;
    for (int i = 0; i < KERNEL_BLOCKS; i++)
        if ((flying >> (i * LANES)) & ((1U << LANES) - 1))
            busy[count++] = i;

    unsigned attention = 0;
    for (int round = 0; round < rounds && !attention; round++) {
        struct sight sights[KERNEL_BLOCKS];
        for (int i = 0; i < count; i++)
            move(&blocks[busy[i]]);
        for (int i = 0; i < count; i++)
            look(&blocks[busy[i]], &sights[i]);
        for (int i = 0; i < count; i++)
            bounce(&blocks[busy[i]], &sights[i]);
        for (int i = 0; i < count; i++)
            attention |= search(&blocks[busy[i]], &sights[i]) << (busy[i] * LANES);
        attention &= flying;
    }
    return attention;
}

const struct cup_kernel WIDE_NAME(cup_kernel) = {.lanes = LANES, .advance = advance};
