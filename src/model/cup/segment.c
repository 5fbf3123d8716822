/* With the forces lambda of the held gaps, M q'' = applied force + sum of lambda gradient. Order by
 * order, lambda is what makes the next Taylor coefficient of each held gap zero. docs/cup.md
 * derives the recurrence. */
#include "model/cup/segment.h"

#include <float.h>
#include <string.h>

/* A short series is tried first, since in chatter the next event is near. In flight, `reach` (in
 * units of time) keeps the gaps' remainders at round-off; in contact the tolerance decides. */
static const struct {
    int order;
    double reach, reach_held;
} STAGES[] = {{6, 0.01, 0.02}, {SEGMENT_ORDER, 0.4, 2}};

/* A step's error in velocity, over the tolerance: errors add up over thousands of steps. */
static const double SAFETY = 0.01;

/* Over the agitation. A gap's acceleration below NEGLIGIBLE is round-off. A held gap is let go
 * once its force pulls by RELEASE, so that it then opens beyond doubt. */
static const double NEGLIGIBLE = 1e-13, RELEASE = 1e-10;

enum {
    SAMPLES = 32 /* of a segment, which miss a peak of the energy by under 0.1% of its range */
};

/* The time in which nothing turns by over a radian, or moves by over the cup's radius. */
static double time_unit(const struct system *sys, const double *v) {
    const double turning =
        real_max(sys->shake_omega, real_max(fabs(v[Q_CUP]), fabs(v[Q_DIE] - v[Q_CUP])));
    const double crossing = (fabs(v[Q_X]) + fabs(v[Q_Y])) / sys->cup_radius;
    return real_min(1 / real_max(turning, crossing), sys->longest_step / 2);
}

/* Sums towards one coefficient of the pose. */
struct pose_terms {
    double normal[2], reach[2], offset[2];
};

/* Adds what q's coefficient k makes with an earlier one of the pose. A pair's rate is the pair a
 * quarter turn on, times the rate of its angle. */
static inline void add_terms(struct pose_terms *sum, const struct pose *earlier, const double *q,
                             int k) {
    const double cup = k * q[Q_CUP], tilt = k * (q[Q_DIE] - q[Q_CUP]);
    for (int i = 0; i < 2; i++) {
        sum->normal[i] += cup * quarter(earlier->normal_x, i + 1);
        sum->reach[i] += tilt * quarter(earlier->reach, i + 1);
        sum->offset[i] += along_normal(earlier, i, q);
    }
}

static inline void add_to_pose(struct segment *s, int n, const struct pose_terms *sum) {
    const double share = 1.0 / n;
    struct pose change, *pose = &s->pose[n];
    for (int i = 0; i < 2; i++) {
        change.normal_x[i] = sum->normal[i] * share;
        change.normal_y[i] = quarter(sum->normal, i - 1) * share;
        pose->normal_x[i] += change.normal_x[i];
        pose->normal_y[i] += change.normal_y[i];
        pose->reach[i] += sum->reach[i] * share;
        pose->offset[i] += sum->offset[i] + along_normal(&change, i, s->q[0]);
    }
}

/* Coefficient n of the pose, from q up to n. The newest terms come last, as they are ready last. */
static inline void expand_pose(struct segment *s, int n) {
    struct pose_terms sum = {0};
    for (int k = 2; k < n; k++)
        add_terms(&sum, &s->pose[n - k], s->q[k], k);
    if (n > 1)
        add_terms(&sum, &s->pose[n - 1], s->q[1], 1);
    add_terms(&sum, &s->pose[0], s->q[n], n);
    s->pose[n] = (struct pose){0};
    add_to_pose(s, n, &sum);
}

static void begin(const struct system *sys, const struct motion *m, const struct contacts *c,
                  struct segment *s) {
    s->unit = time_unit(sys, m->v);
    s->order = 1;
    for (int j = 0; j < FREEDOMS; j++) {
        s->q[0][j] = m->q[j];
        s->q[1][j] = m->v[j] * s->unit;
    }
    s->pose[0] = c->pose;
    expand_pose(s, 1);
    const struct wave wave = wave_at(sys, m->phase);
    s->shake[0] = wave.even;
    s->shake[1] = -wave.odd * sys->shake_omega * s->unit;
}

static void raise_order(const struct system *sys, struct segment *s) {
    const int n = ++s->order, k = n - 2; /* q[n] comes from coefficient k of the forces */
    const double share = 1.0 / (n * (n - 1)), phase = sys->shake_omega * s->unit;
    const struct basis *held = &s->held;
    s->shake[n] = -phase * phase * share * s->shake[k];

    /* Everything but the newest coefficient of lambda */
    double force[FREEDOMS] = {0};
    for (int h = 0; h < held->count; h++) {
        s->gradient[h][k] = gap_gradient(&s->pose[k], held->gap[h]);
        for (int i = 0; i < k; i++)
            for (int j = 0; j < FREEDOMS; j++)
                force[j] += s->force[h][i] * s->gradient[h][k - i].by[j];
    }
    const double applied[FREEDOMS] = {forcing(sys, Q_X, k == 0, s->shake[k]),
                                      forcing(sys, Q_Y, k == 0, s->shake[k])};
    for (int j = 0; j < FREEDOMS; j++)
        s->q[n][j] = (applied[j] * s->unit * s->unit + sys->mobility[j] * force[j]) * share;
    expand_pose(s, n);
    if (held->count == 0)
        return;

    double excess[MAX_RANK], newest[FREEDOMS] = {0};
    for (int h = 0; h < held->count; h++)
        excess[h] = gap_excess(&s->pose[n], held->gap[h]);
    for (int h = 0; h < held->count; h++) {
        double lambda = 0;
        for (int i = 0; i < held->count; i++)
            lambda -= held->inverse[h][i] * excess[i];
        s->force[h][k] = lambda * (n * (n - 1));
        for (int j = 0; j < FREEDOMS; j++)
            newest[j] += lambda * s->gradient[h][0].by[j];
    }
    for (int j = 0; j < FREEDOMS; j++) {
        newest[j] *= sys->mobility[j];
        s->q[n][j] += newest[j];
    }
    struct pose_terms change = {0};
    add_terms(&change, &s->pose[0], newest, n);
    add_to_pose(s, n, &change);
}

gap_set cup_segment_held(const struct system *sys, const struct motion *m, const struct contacts *c,
                         gap_set resting) {
    struct segment s;
    s.held.count = 0;
    begin(sys, m, c, &s);
    raise_order(sys, &s);
    double acceleration[GAPS] = {0}, force[GAPS];
    FOR_EACH_GAP (i, resting)
        acceleration[i] = 2 * gap_excess(&s.pose[2], i) / (s.unit * s.unit);
    return cup_contacts_solve(sys, c, resting, 0, acceleration, NEGLIGIBLE * agitation(sys, m->v),
                              force);
}

/* The size of the terms of order n, as a length. */
static double term_size(const struct system *sys, const struct segment *s, int n) {
    const double *q = s->q[n];
    const struct pose *pose = &s->pose[n];
    return fabs(q[Q_X]) + fabs(q[Q_Y]) + sys->cup_radius * fabs(q[Q_CUP]) +
           sys->die_radius * fabs(q[Q_DIE]) + fabs(pose->offset[0]) + fabs(pose->offset[1]) +
           fabs(pose->reach[0]) + fabs(pose->reach[1]) + fabs(s->shake[n]) * s->unit * s->unit;
}

/* Shortens a reach until the last two terms add no more than `allowed` to the velocity. */
static double accurate_reach(const struct system *sys, const struct segment *s, double reach,
                             double allowed) {
    const int n = s->order;
    const double last = n * term_size(sys, s, n), before = (n - 1) * term_size(sys, s, n - 1);
    for (;;) {
        double error = before + last * reach;
        for (int k = 2; k < n; k++)
            error *= reach;
        if (!(error > allowed) || !(reach > 0x1p-200))
            return reach;
        reach *= 0.8;
    }
}

/* The first time at which a gap closes or a force pulls, or else `reach`. Each starts clear of its
 * trigger by more than round-off, so that every step makes headway. */
static double first_event(const struct system *sys, const struct contacts *c,
                          const struct segment *s, gap_set held, double scale, double reach) {
    /* The most by which any gap can shrink */
    double swing = 0;
    for (int k = s->order; k > 0; k--) {
        const struct pose *pose = &s->pose[k];
        swing = reach * (swing + real_max(fabs(pose->offset[0]), fabs(pose->offset[1])) +
                         real_max(fabs(pose->reach[0]), fabs(pose->reach[1])));
    }
    const double rest_speed = sqrt(scale * sys->touching);
    double series[SEGMENT_ORDER + 1];
    for (int i = 0; i < GAPS; i++) {
        if (c->gap[i] > swing || (held >> i & 1))
            continue;
        for (int k = 1; k <= s->order; k++)
            series[k] = gap_excess(&s->pose[k], i);
        /* A bounce needs no head start, and would gain that height each time. */
        const bool bounces = gap_excess(&s->pose[1], i) > rest_speed * s->unit;
        series[0] = real_max(c->gap[i], bounces ? DBL_EPSILON * sys->closed : sys->closed);
        reach = roots_first(series, s->order, reach);
    }
    for (int h = 0; h < s->held.count; h++) {
        memcpy(series, s->force[h], (size_t)(s->order - 1) * sizeof *series);
        series[0] =
            real_max(series[0], 0) + RELEASE * scale * s->unit * s->unit * s->held.inverse[h][h];
        reach = roots_first(series, s->order - 2, reach);
    }
    return reach;
}

/* The power is the whole product of two series, as its terms fall off more slowly than theirs. */
static void expand_work(const struct system *sys, struct segment *s) {
    memset(s->work, 0, 2 * (size_t)s->order * sizeof *s->work);
    for (int k = 0; k < s->order; k++) {
        const double momentum = sys->mass[Q_X] * (k + 1) * along_shake(sys, s->q[k + 1]);
        for (int i = 0; i <= s->order; i++)
            s->work[k + i] -= s->shake[i] * momentum;
    }
    for (int k = 0; k < 2 * s->order; k++)
        s->work[k] /= k + 1;
}

void cup_segment_plan(const struct system *sys, const struct motion *m, const struct contacts *c,
                      gap_set held, double limit, double tolerance, struct segment *s) {
    s->held.count = 0;
    if (held)
        cup_contacts_basis(sys, c, held, &s->held);
    begin(sys, m, c, s);
    const double scale = agitation(sys, m->v), most = limit / s->unit;
    const double allowed = SAFETY * tolerance * sqrt(scale * sys->die_size) * s->unit;
    double event = 0;
    for (size_t stage = 0; stage < sizeof STAGES / sizeof *STAGES; stage++) {
        while (s->order < STAGES[stage].order)
            raise_order(sys, s);
        const double reach = real_min(
            held ? accurate_reach(sys, s, STAGES[stage].reach_held, allowed) : STAGES[stage].reach,
            most);
        event = first_event(sys, c, s, held, scale, reach);
        if (event < reach || event == most)
            break;
    }
    s->length = event == most ? limit : event * s->unit;
    expand_work(sys, s);
}

void cup_segment_move(const struct system *sys, const struct segment *s, struct motion *m,
                      double h) {
    if (s->held.count == 0) {
        fly(sys, m, h);
        return;
    }
    const double t = h / s->unit;
    double shift[FREEDOMS] = {0}, gain[FREEDOMS] = {0};
    for (int k = s->order; k > 1; k--)
        for (int j = 0; j < FREEDOMS; j++) {
            shift[j] = (shift[j] + s->q[k][j]) * t;
            gain[j] = (gain[j] + k * s->q[k][j]) * t;
        }
    for (int j = 0; j < FREEDOMS; j++) {
        m->q[j] += m->v[j] * h + shift[j] * t;
        m->v[j] += gain[j] / s->unit;
    }
    double work = 0;
    for (int k = 2 * s->order; k > 0; k--)
        work = (work + s->work[k - 1]) * t;
    m->work += work;
    pass_time(sys, m, h);
}

void cup_segment_widen(const struct segment *s, const struct motion *m, struct ledger *ledger) {
    const double slight = 1e-4; /* of the energy's range */
    const double end = s->length / s->unit;
    const double energy = ledger_balance(ledger, m->work, m->dissipated);
    double swing = 0;
    for (int k = 2 * s->order; k > 0; k--)
        swing = (swing + fabs(s->work[k - 1])) * end;
    swing -= slight * (ledger->energy_max - ledger->energy_min);
    if (swing <= 0 ||
        (energy + swing <= ledger->energy_max && energy - swing >= ledger->energy_min))
        return;
    double work[SAMPLES] = {0};
    for (int k = 2 * s->order; k > 0; k--)
        for (int i = 0; i < SAMPLES; i++)
            work[i] = (work[i] + s->work[k - 1]) * (end * i / SAMPLES);
    for (int i = 0; i < SAMPLES; i++)
        ledger_widen(ledger, energy + work[i]);
}
