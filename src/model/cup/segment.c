/* How far a segment goes, and what happens in it. It works on one case, in that case's quads. */
#define REAL_SCALAR
#define WIDE_NARROW
#include "model/cup/playback.h"
#include "model/cup/series.h"

#include <float.h>

/* The order is as low as the next event allows, since in chatter that is near. In flight, `reach`
 * (in units of time) keeps the gaps' remainders at round-off. In contact the tolerance decides, and
 * at the default one it gives about `reach_held`. */
static const struct stage {
    int order;
    double reach, reach_held;
} STAGES[] = {{3, 1.5e-4, 0},  {5, 4e-3, 1e-4},  {6, 0.01, 1e-3},
              {8, 0.04, 0.01}, {11, 0.14, 0.06}, {SEGMENT_ORDER, 0.4, 2}};

/* A step's error in velocity, over the tolerance: errors add up over thousands of steps. */
static const double SAFETY = 0.01;

enum {
    SAMPLES = 32 /* of a segment, which miss a peak of the energy by under 0.1% of its range */
};

struct planning {
    const struct system *sys;
    const struct contacts *c;
    const struct basis *basis;
    struct segment *s;
    double scale; /* the agitation */
    gap_set open; /* the gaps that are not held */
    struct expansion e;
};

/* The time in which nothing turns by over a radian, or moves by over the cup's radius. */
static double time_unit(const struct system *sys, const double *v) {
    const double turning =
        real_max(sys->shake_omega, real_max(fabs(v[Q_CUP]), fabs(v[Q_DIE] - v[Q_CUP])));
    const double crossing = (fabs(v[Q_X]) + fabs(v[Q_Y])) / sys->cup_radius;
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

/* When a gap would close at its present acceleration. */
static double guess_event(const struct planning *p) {
    double soonest = INFINITY;
    FOR_EACH_GAP (i, p->open & p->c->close) {
        const quad gap = quad_of_gap(i);
        const double rate = quad_dot(gap, p->e.pose[1]), bend = quad_dot(gap, p->e.pose[2]);
        const double width = real_max(p->c->gap[i], p->sys->closed);
        const double square = rate * rate - 4 * bend * width;
        if (square > 0 && (rate < 0 || bend < 0))
            soonest = real_min(soonest, rate < 0 ? 2 * width / (sqrt(square) - rate)
                                                 : (sqrt(square) + rate) / (-2 * bend));
    }
    return soonest;
}

/* The size of the terms of order n, as a length. */
static double term_size(const struct planning *p, int n) {
    const quad arms = {1, 1, p->sys->cup_radius, p->sys->die_radius};
    const quad sizes = quad_abs(p->s->q[n]) * arms + quad_abs(p->e.pose[n]);
    return quad_dot(sizes, (quad){1, 1, 1, 1}) + fabs(p->e.shake[n]) * p->s->unit * p->s->unit;
}

/* Shortens a reach until the last two terms add no more than is allowed to the velocity. */
static double accurate_reach(const struct planning *p, double reach) {
    const struct system *sys = p->sys;
    const int n = p->s->order;
    const double allowed = SAFETY * sys->tolerance * sqrt(p->scale * sys->die_size) * p->s->unit;
    const double last = n * term_size(p, n), before = (n - 1) * term_size(p, n - 1), shrink = 0.85;
    double power = 1, power_shrink = 1;
    for (int k = 2; k < n; k++)
        power *= reach, power_shrink *= shrink;
    while ((before + last * reach) * power > allowed && reach > 0x1p-60)
        reach *= shrink, power *= power_shrink;
    return reach;
}

/* The most by which each part of the pose can change. */
static quad pose_swing(const struct planning *p, double reach) {
    quad swing = {0};
    for (int k = p->s->order; k > 0; k--)
        swing = (swing + quad_abs(p->e.pose[k])) * reach;
    return swing;
}

/* The first time at which a gap closes, or else `reach`. Like the other events, it starts clear of
 * its trigger by more than round-off, so that every step makes headway. */
static double first_closing(const struct planning *p, double reach) {
    const struct system *sys = p->sys;
    const quad swing = pose_swing(p, reach);
    const double most = real_max(swing[0], swing[1]) + real_max(swing[2], swing[3]);
    gap_set near = 0;
    for (int i = 0; i < GAPS; i++)
        near |= (gap_set)(p->c->gap[i] <= most) << i;
    FOR_EACH_GAP (i, near & p->open) {
        const quad gap = quad_of_gap(i);
        if (p->c->gap[i] > quad_dot(quad_abs(gap), swing))
            continue;
        double series[TERMS];
        for (int k = 1; k <= p->s->order; k++)
            series[k] = quad_dot(gap, p->e.pose[k]);
        /* A bounce needs no head start, and would gain that height each time. */
        const double rate = quad_dot(gap, p->e.pose[1]) / p->s->unit;
        const bool bounces = rate > 0 && rate * rate > p->scale * sys->touching;
        series[0] = real_max(p->c->gap[i], bounces ? DBL_EPSILON * sys->closed : sys->closed);
        reach = roots_first(series, p->s->order, reach);
    }
    return reach;
}

/* The first time at which a force pulls, or friction no longer holds. */
static double first_release(const struct planning *p, double reach) {
    struct limit limits[MAX_LIMITS];
    const int degree = p->s->order - 2;
    for (int i = cup_basis_limits(p->sys, p->c, p->basis, limits); i-- > 0;) {
        const double *by = limits[i].by;
        double series[TERMS];
        for (int k = 0; k <= degree; k++)
            series[k] = quad_dot((quad){by[0], by[1], by[2], 0}, p->e.lambda[k]);
        const double now = quad_dot((quad){by[0], by[1], by[2], 0}, p->e.lambda[0]);
        series[0] = real_max(now, 0) + RELEASE * p->scale * p->s->unit * p->s->unit;
        reach = roots_first(series, degree, reach);
    }
    return reach;
}

/* The slip of a basis's corner times `factor`, in units of the series. */
static void expand_slip(const struct planning *p, int row, double factor, double *slip) {
    const quad tangent = factor * quad_of_gap(gap_tangent(p->basis->gap[row]));
    for (int k = 0; k < p->s->order; k++)
        slip[k] = (k + 1) * quad_dot(tangent, p->e.pose[k + 1]);
}

/* The first time at which a slip against friction ends. */
static double first_stop(const struct planning *p, double reach) {
    for (int i = 0; i < p->basis->count; i++) {
        if (p->basis->drag[i] == 0)
            continue;
        double slip[TERMS] = {0};
        expand_slip(p, i, -copysign(1, p->basis->drag[i]), slip);
        slip[0] = real_max(slip[0], 0) + 0.01 * RELEASE * p->scale * p->s->unit * p->s->unit;
        reach = roots_first(slip, p->s->order - 1, reach);
    }
    return reach;
}

/* Sets or adds the integral of a times b, whose terms after those of the segment's order are 0. It
 * takes the whole product, as its terms fall off more slowly than theirs. */
static void integrate_product(double *integral, bool adds, const double *a, const double *b,
                              int order) {
    quad sums[SEGMENT_ORDER / 2];
    double padded[SEGMENT_ORDER + 8];
    *(quad *)padded = (quad){0};
    for (int k = 0; k < SEGMENT_ORDER + 4; k++)
        padded[4 + k] = k < order ? b[k] : 0;
    for (int n = 0; n < SEGMENT_ORDER / 2; n++)
        sums[n] = (quad){0};
#pragma GCC unroll 17
    for (int i = 0; i <= SEGMENT_ORDER; i++) {
        if (i > order)
            break;
#pragma GCC unroll 5
        for (int n = i / 4; 4 * n < i + SEGMENT_ORDER; n++)
            sums[n] += a[i] * *(const quad *)&padded[4 + 4 * n - i];
    }
    for (int n = 0; n < SEGMENT_ORDER / 2; n++) {
        const quad before = adds ? *(quad *)&integral[4 * n] : (quad){0};
        *(quad *)&integral[4 * n] = before + sums[n] * *(const quad *)&RECIPROCAL[4 * n + 1];
    }
}

static void expand_energy(struct planning *p) {
    struct segment *s = p->s;
    const struct system *sys = p->sys;
    double first[TERMS], second[TERMS];

    for (int k = 0; k < s->order; k++)
        second[k] = -sys->mass[Q_X] * (k + 1) *
                    along_shake(sys, (double[]){s->q[k + 1][0], s->q[k + 1][1]});
    integrate_product(s->work, false, p->e.shake, second, s->order);
    for (int i = 0; i < p->basis->count; i++) {
        if (p->basis->drag[i] == 0)
            continue;

        for (int k = 0; k <= s->order; k++)
            first[k] = k <= s->order - 2 ? p->e.lambda[k][i] : 0;
        expand_slip(p, i, -p->basis->drag[i] / (s->unit * s->unit), second);
        integrate_product(s->loss, s->rubs, first, second, s->order);
        s->rubs = true;
    }
}

/* Speeds of a thousandth of the rest speed count as none. */
static void judge_motion(const struct planning *p, double end) {
    struct segment *s = p->s;
    const double slight = 1e-3 * sqrt(p->scale * p->sys->touching) * s->length;
    s->still = quad_dot(pose_swing(p, end), (quad){1, 1, 1, 1}) <= slight;
    if (!s->held || s->still)
        return;
    quad moved = {0};
    for (int k = s->order; k > 0; k--)
        moved = (moved + p->e.pose[k]) * end;
    FOR_EACH_GAP (i, basis_normals(p->basis))
        s->slides |= fabs(quad_dot(quad_of_gap(gap_tangent(i)), moved)) > slight;
}

static void plan(const struct system *sys, const struct motion *m, const struct contacts *c,
                 const struct basis *basis, double limit, struct segment *s) {
    struct planning p;
    p.sys = sys, p.c = c, p.basis = basis, p.s = s;
    p.scale = agitation(sys, m->v);
    p.open = ~basis_gaps(basis);
    s->unit = time_unit(sys, m->v);
    s->held = basis->count > 0;
    s->slides = s->rubs = false;
    struct cubic piece = {.to = INFINITY};
    if (is_recorded(sys)) {
        piece = cup_playback_from(sys, m->time);
        s->unit = record_unit(sys, &piece, s->unit);
    }
    expansion_begin(&p.e, sys, m, &c->pose, basis, s);
    if (is_recorded(sys))
        expansion_play(&p.e, sys, s, &piece);
    else
        expansion_raise(&p.e, sys, s, 2);
    const double knot = piece.to - m->time;
    limit = real_min(knot, limit);

    const double guess = guess_event(&p);
    const double most = limit / s->unit, wanted = real_min(1.25 * guess, most);
    const struct stage *stage = STAGES, *last = &STAGES[sizeof STAGES / sizeof *STAGES - 1];
    while (stage < last && (s->held ? stage->reach_held : stage->reach) < wanted)
        stage++;
    double event, reach;
    for (;; stage = last) {
        expansion_raise(&p.e, sys, s, stage->order);
        reach = real_min(s->held ? accurate_reach(&p, stage->reach_held) : stage->reach, most);
        event = first_closing(&p, reach);
        if (s->held)
            event = first_stop(&p, first_release(&p, event));
        if (event < reach || event == most || stage == last)
            break;
    }
    s->length = event == most ? limit : event * s->unit;
    s->cut = s->length == knot;
    s->foreseen = guess * s->unit;
    expand_energy(&p);
    judge_motion(&p, event);
}

static double integral_at(const double *terms, int order, double t) {
    /* Four terms at a time, in powers of t^4 */
    const double t2 = t * t;
    quad sum = {0};
    for (int n = (2 * order - 1) / 4 * 4; n >= 0; n -= 4)
        sum = sum * (t2 * t2) + *(const quad *)&terms[n];
    return quad_dot(sum, (quad){t, t2, t2 * t, t2 * t2});
}

static void move(const struct system *sys, const struct segment *s, struct motion *m, double h) {
    if (s->order > 0 && !s->held) {
        fly(sys, m, h);
        return;
    }
    if (s->order > 0) {
        const double t = h / s->unit;
        quad shift = {0}, gain = {0};
        for (int k = s->order; k > 1; k--) {
            shift = (shift + s->q[k]) * t;
            gain = (gain + (double)k * s->q[k]) * t;
        }
        gain /= s->unit;
        for (int j = 0; j < FREEDOMS; j++) {
            m->q[j] += m->v[j] * h + shift[j] * t;
            m->v[j] += gain[j];
        }
        m->work += integral_at(s->work, s->order, t);
        m->dissipated += s->rubs ? integral_at(s->loss, s->order, t) : 0;
    }
    pass_time(sys, m, h);
}

static void widen(const struct segment *s, const struct motion *m, struct ledger *ledger) {
    if (s->order == 0)
        return;
    const double slight = 1e-4; /* of the energy's range */
    const double end = s->length / s->unit;
    const double energy = ledger_balance(ledger, m->work, m->dissipated);
    double gain[2 * SEGMENT_ORDER], sizes[2 * SEGMENT_ORDER];
    for (int k = 0; k < 2 * s->order; k += 4) {
        *(quad *)&gain[k] =
            *(const quad *)&s->work[k] - (s->rubs ? *(const quad *)&s->loss[k] : (quad){0});
        *(quad *)&sizes[k] = quad_abs(*(quad *)&gain[k]);
    }
    const double swing =
        integral_at(sizes, s->order, end) - slight * (ledger->energy_max - ledger->energy_min);
    if (swing <= 0 ||
        (energy + swing <= ledger->energy_max && energy - swing >= ledger->energy_min))
        return;
    double gained[SAMPLES] = {0}, times[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        times[i] = end * i / SAMPLES;
    for (int k = 2 * s->order; k > 0; k--)
        for (int i = 0; i < SAMPLES; i++)
            gained[i] = (gained[i] + gain[k - 1]) * times[i];
    for (int i = 0; i < SAMPLES; i++)
        ledger_widen(ledger, energy + gained[i]);
}

const struct segment_solver WIDE_NAME(cup_segment_solver) = {plan, move, widen};
