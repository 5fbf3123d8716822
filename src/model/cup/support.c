#include "model/cup/support.h"

#include "model/cup/friction.h"
#include "model/cup/playback.h"

#include <stddef.h>

/* Over the agitation. Forces that fail the law by PARADOX, or that are as large as JAMMING, cannot
 * hold a sliding corner. */
static const double PARADOX = 1e-11, JAMMING = 1e5;

/* Of these gaps, in flight under the given shaking. */
static void find_accelerations(const struct system *sys, const struct contacts *c, gap_set set,
                               const double *v, double steady, double shaking, double *bias) {
    const struct pose *pose = &c->pose;
    const double a[] = {forcing(sys, Q_X, steady, shaking), forcing(sys, Q_Y, steady, shaking)};
    const double along[] = {along_normal(pose, 0, v), along_normal(pose, 1, v)};
    const double spin = v[Q_CUP], tilt_rate = v[Q_DIE] - spin;
    double offset[WALLS], reach[CORNERS];
    for (int i = 0; i < 2; i++) {
        offset[i] =
            along_normal(pose, i, a) + spin * (2 * quarter(along, i + 1) - spin * pose->offset[i]);
        reach[i] = -tilt_rate * tilt_rate * pose->reach[i];
        offset[i + 2] = quarter(offset, i + 2);
        reach[i + 2] = quarter(reach, i + 2);
    }
    FOR_EACH_GAP (i, set)
        bias[i] = offset[gap_wall(i)] - reach[(gap_corner(i) - gap_wall(i)) & 3];
}

static void solve_forces(const struct system *sys, const struct contacts *c,
                         struct coulomb_problem problem, const double *v, double shaking,
                         struct coulomb_solution *x) {
    double bias[GAPS];
    find_accelerations(sys, c, problem.gaps | gaps_tangents(problem.gaps), v, 1, shaking, bias);
    problem.bias = bias;
    problem.negligible = NO_ACCELERATION * agitation(sys, v);
    cup_coulomb(sys, c, &problem, x, NULL);
}

/* The paradox can also be reached with a force that stays finite, as 0 / 0. So it counts too if a
 * force has almost lost its effect on its own gap. */
static bool jams(const struct system *sys, const struct contacts *c,
                 const struct coulomb_solution *x, double scale) {
    bool jammed = x->miss > PARADOX * scale;
    for (int i = 0; i < x->basis.count; i++) {
        jammed |= fabs(x->response.lambda[i]) * sys->mobility[Q_X] > JAMMING * scale;
        jammed |= x->basis.count < MAX_RANK && x->basis.drag[i] != 0 &&
                  fabs(x->basis.inverse.at[i][i]) * c->own_coupling[x->basis.gap[i]] > JAMMING;
    }
    return jammed;
}

static bool support_with_friction(const struct system *sys, const struct contacts *c,
                                  gap_set resting, double shaking, struct motion *m,
                                  struct basis *basis) {
    struct coulomb_problem problem = {.gaps = resting};
    const double slight = slip_speed(sys, m), scale = agitation(sys, m->v);
    bool slides = false;
    FOR_EACH_GAP (i, resting)
        slides |= fabs(gap_rate(&c->gradient[gap_tangent(i)], m->v)) > slight;
    /* Between two walls the slips are geared together, so that a slow one is real too. */
    FOR_EACH_GAP (i, slides ? resting : 0) {
        const double slip = gap_rate(&c->gradient[gap_tangent(i)], m->v);
        problem.slipping[gap_wall(i)] = (slip > 1e-4 * slight) - (slip < -1e-4 * slight);
    }
    struct coulomb_solution x;
    solve_forces(sys, c, problem, m->v, shaking, &x);
    if (slides && jams(sys, c, &x, scale))
        return false;

    /* A slide that begins may still have a trace of slip the other way. */
    *basis = x.basis;
    gap_set stopped = basis->gaps;
    for (int i = 0; i < basis->count && !slides; i++) {
        const int tangent = gap_tangent(basis->gap[i]);
        if (basis->drag[i] != 0 && basis->drag[i] * gap_rate(&c->gradient[tangent], m->v) > 0 &&
            stopped == basis->gaps && basis->count < MAX_RANK)
            stopped |= 1U << tangent;
    }
    cup_impact_arrest(c, resting, stopped, m);
    return true;
}

bool cup_support(const struct system *sys, const struct contacts *c, gap_set resting, gap_set held,
                 struct motion *m, struct basis *basis) {
    basis_clear(basis);
    if (!resting)
        return true;
    const double shaking = shaking_now(sys, m);
    if (sys->friction > 0)
        return support_with_friction(sys, c, resting, shaking, m, basis);

    double bias[GAPS];
    find_accelerations(sys, c, resting, m->v, 1, shaking, bias);
    const struct complementarity problem = {.unilateral = resting,
                                            .guess = rank_of(resting) < MAX_RANK ? resting
                                                                                 : held & resting,
                                            .bias = bias,
                                            .negligible = NO_ACCELERATION * agitation(sys, m->v)};
    cup_contacts_solve(c, &problem, basis);
    if (basis->gaps == resting || basis->count == MAX_RANK)
        cup_impact_stop(c, basis, m);
    else
        cup_impact_arrest(c, resting, basis->gaps, m);
    return true;
}

/* The forces of a basis at rest, for gravity or for a unit of shaking. False if they leave an
 * acceleration. In a free cup even round-off is one, since its balance is unstable. */
static bool balance(const struct system *sys, const struct contacts *c, const struct basis *b,
                    double steady, double shaking, double *lambda) {
    double bias[GAPS],
        a[FREEDOMS] = {forcing(sys, Q_X, steady, shaking), forcing(sys, Q_Y, steady, shaking)};
    const double size = fabs(a[Q_X]) + fabs(a[Q_Y]);
    find_accelerations(sys, c, b->gaps, (double[FREEDOMS]){0}, steady, shaking, bias);
    for (int i = 0; i < b->count; i++) {
        lambda[i] = 0;
        for (int j = 0; j < b->count; j++)
            lambda[i] -= b->inverse.at[i][j] * bias[b->gap[j]];
        const struct gradient column = basis_column(c, b, i);
        for (int j = 0; j < FREEDOMS; j++)
            a[j] += sys->mobility[j] * column.by[j] * lambda[i];
    }
    const bool moved = is_moved(sys);
    const double turning = sys->die_radius * fabs(a[Q_DIE]) + sys->cup_radius * fabs(a[Q_CUP]);
    return (moved && b->count == MAX_RANK) ||
           (fabs(a[Q_X]) + fabs(a[Q_Y]) <= 1e-15 * size && turning <= (moved ? 1e-15 * size : 0));
}

/* The time until steady + shaken cos(phase) falls below 0; it is above now. */
static double time_to_fall(const struct system *sys, const struct motion *m, double steady,
                           double shaken) {
    if (fabs(shaken) <= steady || sys->shake_omega == 0)
        return INFINITY;
    const double phase = copysign(acos(real_min(real_max(-steady / shaken, -1), 1)), shaken);
    const double ahead = remainder(phase - m->phase - M_PI, 2 * M_PI) + M_PI;
    return ahead / sys->shake_omega;
}

/* Narrows the shaking to where steady + shaken times it is above 0. */
static void narrow(struct bounds *allowed, double steady, double shaken) {
    if (shaken > 0)
        allowed->least = real_max(-steady / shaken, allowed->least);
    else if (shaken < 0)
        allowed->most = real_min(-steady / shaken, allowed->most);
}

/* Whether the shaking changes. Before its first knot a record does not, and the limit is that. */
static bool shaking_swings(const struct system *sys, const struct motion *m, double *limit) {
    const struct curve *record = sys->record.each[0];
    if (!record)
        return sys->shake_omega > 0;
    if (record->periodic || m->time >= record->x[0])
        return true;
    *limit = real_min(record->x[0] - m->time, *limit);
    return false;
}

/* Friction may hold the die by other corners at the two ends of the shaking, and so in between. */
static bool holds_for_ever(const struct system *sys, const struct contacts *c, gap_set resting) {
    const struct bounds all = shaking_bounds(sys);
    for (int end = 0; end < 2; end++) {
        struct coulomb_solution x;
        solve_forces(sys, c, (struct coulomb_problem){.gaps = resting}, (double[FREEDOMS]){0},
                     end ? all.most : all.least, &x);
        if (x.miss > 0 || x.basis.count < MAX_RANK)
            return false;
    }
    return true;
}

double cup_still_time(const struct system *sys, const struct contacts *c, gap_set resting,
                      const struct basis *b, const struct motion *m, double limit) {
    for (int j = 0; j < FREEDOMS; j++)
        if (m->v[j] != 0)
            return 0;
    const double now = shaking_now(sys, m), amplitude = is_recorded(sys) ? 1 : sys->shake;
    const bool swings = shaking_swings(sys, m, &limit);
    double steady[MAX_RANK + 1] = {0}, shaken[MAX_RANK + 1] = {0};
    if (!balance(sys, c, b, 1, swings ? 0 : now, steady) ||
        (swings && !balance(sys, c, b, 0, amplitude, shaken)))
        return 0;

    double own_coupling[MAX_RANK], grips[MAX_RANK];
    for (int i = 0; i < b->count; i++)
        own_coupling[i] = c->own_coupling[b->gap[i]], grips[i] = b->grips[i];
    struct limit limits[LIMITS];
    find_limits(sys->friction, own_coupling, &b->inverse, grips, b->count, limits);
    const double cosine = swings && amplitude != 0 ? now / amplitude : 0;
    struct bounds allowed = {-INFINITY, INFINITY};
    double time = limit;
    for (int i = 0; i < LIMITS; i++) {
        const double part = limit_margin(&limits[i], shaken);
        const double lowest = real_min(limit_margin(&limits[i], steady) + part * cosine, 0);
        const double release = RELEASE * agitation(sys, m->v) - lowest;
        const double margin = limit_margin(&limits[i], steady) + release;
        if (is_recorded(sys))
            narrow(&allowed, margin, part);
        else
            time = real_min(time, time_to_fall(sys, m, margin, part));
    }
    if (is_recorded(sys))
        time = cup_playback_stays(sys, m->time, allowed, limit);
    return time < limit && is_moved(sys) && sys->friction > 0 && holds_for_ever(sys, c, resting)
               ? limit
               : time;
}
