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
    wide sine, cosine; /* of the phase */
    wide speed;        /* along the shaking */
    wide energy, length;
};

/* The power is the product of the shaking and the speed along it. */
WIDE_INLINE wide power_factor(const struct plant *p, const struct arc *arc, int factor,
                              struct shaking s, wide h) {
    return factor == 0 ? s.end : arc->speed - p->fall * p->shake_y * h - s.once;
}

/* The energy turns where a factor of the power changes sign. Three rounds of false position find
 * the place well enough, since the energy's error is of second order in the miss. */
STAGE void tally_turn(struct block *b, const struct arc *arc, int factor, wide first, wide last,
                      wide_mask wanted) {
    const struct plant *p = &b->plant;
    wide early = wide_all(0), late = arc->length, energy = arc->energy;
    for (int round = 0; round < 3; round++) {
        const wide h = only(wanted, early + (late - early) * first / (first - last));
        const struct shaking s = shake_over(p, arc->sine, arc->cosine, h);
        const wide value = power_factor(p, arc, factor, s, h);
        const wide_mask before = value * first > 0;
        early = wide_select(before, h, early);
        first = wide_select(before, value, first);
        late = wide_select(before, late, h);
        last = wide_select(before, last, value);
        energy = arc->energy + flight_work(p, arc->speed, s, h);
    }
    struct tally *t = &b->flight.tally;
    tally_energy(t, wide_select(wanted, energy, t->energy_max));
}

STAGE void move(struct block *b) {
    const struct plant *p = &b->plant;
    struct motion *m = &b->flight.motion;
    struct tally *t = &b->flight.tally;
    const wide h = b->flight.step;
    struct arc arc = {.speed = along_shake(p, m->v), .energy = ledger_balance(p, m), .length = h};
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
    const wide first[2] = {p->shake * arc.cosine, arc.speed};
    for (int factor = 0; factor < 2; factor++) {
        const wide last = power_factor(p, &arc, factor, s, h);
        const wide_mask wanted = record & (first[factor] * last < 0);
        if (wide_lanes(wanted))
            tally_turn(b, &arc, factor, first[factor], last, wanted);
    }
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

/* The last h at which gap + rate h - bound h^2 / 2 is zero, in the form that does not cancel. */
WIDE_INLINE wide closing_time(wide gap, wide rate, wide bound) {
    const wide sum = wide_sqrt(rate * rate + 2 * bound * gap) + wide_abs(rate);
    const wide_mask approaching = rate < 0;
    return wide_select(approaching, 2 * gap, sum) / wide_select(approaching, sum, bound);
}

/* Finds the next step, and gives the lanes that need attention before they take it. */
STAGE unsigned search(struct block *b, const struct sight *sight) {
    const struct plant *p = &b->plant;
    const struct pose *pose = &sight->pose;
    struct flight *f = &b->flight;
    const wide *v = f->motion.v;
    const wide bound = offset_bound(p, v), tilt_rate = v[Q_DIE] - v[Q_CUP];

    /* A time of 0 / 0 belongs to a gap that never changes, and wide_min drops it. */
    const wide limit = wide_min(f->until - f->motion.time, p->longest_step);
    wide step = limit;
#pragma GCC unroll 4
    for (int wall = 0; wall < WALLS; wall++) {
        const int axis = wall & 1;
        const wide axis_rate =
            along_normal(pose, axis, v) + quarter(pose->offset, axis + 1) * v[Q_CUP];
        const wide room = p->half[axis] + quarter(pose->offset, wall);
        const wide room_rate = wall & 2 ? -axis_rate : axis_rate;

        /* The die reaches no further than the tangents to its two facing corners' reaches... */
        wide safe = limit;
        for (int k = 0; k < 2; k++) {
            const wide gap = wide_max(room - wide_abs(pose->reach[k]), wide_all(0));
            const wide rate = room_rate - facing_slope(pose, k) * tilt_rate;
            safe = wide_min(closing_time(gap, rate, bound), safe);
        }
        /* ...nor than its circumcircle, which takes over if it is clear of the wall by then. */
        const wide clearance = room - p->die_radius;
        const wide_mask clear = clearance + safe * (room_rate - 0.5 * bound * safe) > 0;
        safe = wide_select(clear, closing_time(clearance, room_rate, bound), safe);
        step = wide_min(safe, step);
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
