#include "model/cup/impact.h"

#include "model/cup/friction.h"
#include "model/cup/impact_law.h"

#include <string.h>

/* Enough for an elastic die to back out of a wedge of 0.2 degrees. */
enum {
    MAX_REPEATS = 1000
};

/* Over the largest rate: what the solver may leave of a rate, and below what a contact that took
 * no impulse is redundant rather than separating. */
static const double NEGLIGIBLE = 1e-14, TIGHT = 1e-9;

static const double SETTLING = 32; /* over the rest speed */

/* One solve of the impact law. */
struct exchange {
    struct basis basis;
    struct response response;
    double largest; /* of the rates before it */
};

static void take_impulses(const struct basis *basis, const struct response *response,
                          double restitution, const double *rate, struct motion *m) {
    response_apply(*response, m->v);
    for (int i = 0; i < basis->count; i++)
        m->dissipated += impact_loss(restitution, response->lambda[i], rate[basis->gap[i]], 0);
}

/* Solves 0 <= impulse, 0 <= rate after + restitution rate before, complementary. At the `held`
 * gaps the second is an equation, and the impulse may pull. */
static void apply_law(const struct contacts *c, gap_set set, gap_set held, double restitution,
                      const double *rate, struct motion *m, struct exchange *x) {
    double bias[GAPS], largest = 0;
    gap_set closing = 0;
    FOR_EACH_GAP (i, set | held) {
        largest = real_max(largest, fabs(rate[i]));
        closing |= (gap_set)(rate[i] < 0) << i;
        bias[i] = impact_drop(restitution, rate[i]);
    }
    const struct complementarity problem = {.unilateral = set,
                                            .bilateral = held,
                                            .guess = held ? 0 : closing,
                                            .bias = bias,
                                            .negligible = NEGLIGIBLE * largest};
    x->largest = largest;
    x->response = cup_contacts_solve(c, &problem, &x->basis);
    take_impulses(&x->basis, &x->response, restitution, rate, m);
}

static double impact_largest(const struct impact *impact) {
    double largest = 0;
    FOR_EACH_GAP (i, impact->gaps)
        largest = real_max(largest, impact->impulse[i]);
    return largest;
}

static void add_impulse(struct impact *impact, int gap, double impulse) {
    impact->impulse[gap] += impulse;
    impact->gaps |= 1U << gap;
}

/* The law with friction at several corners. False, and nothing is done, if it must push and cannot.
 */
static bool collide_rough(const struct system *sys, const struct contacts *c, gap_set set,
                          double restitution, bool must_push, struct motion *m,
                          struct impact *impact) {
    double rate[GAPS], largest = 0;
    FOR_EACH_GAP (i, set | gaps_tangents(set)) {
        rate[i] = gap_rate(&c->gradient[i], m->v);
        largest = real_max(largest, fabs(rate[i]));
    }
    const struct coulomb_problem problem = {.gaps = set,
                                            .bias = rate,
                                            .negligible = NEGLIGIBLE * largest,
                                            .least_push = must_push ? 1e-3 * largest : 0};
    struct coulomb_solution x;
    double normal[GAPS];
    cup_coulomb(sys, c, &problem, &x, normal);
    if (must_push && x.miss > TIGHT * largest)
        return false;

    double inelastic[FREEDOMS];
    for (int j = 0; j < FREEDOMS; j++)
        inelastic[j] = m->v[j] + x.response.effect[j];
    for (int i = 0; i < x.basis.count; i++) {
        const struct gradient column = basis_column(c, &x.basis, i);
        const double impulse = impact_drop(restitution, x.response.lambda[i]);
        m->dissipated += impact_loss(restitution, impulse, gap_rate(&column, m->v),
                                     gap_rate(&column, inelastic));
    }
    FOR_EACH_GAP (i, set)
        if (normal[i] > 0)
            add_impulse(impact, i, impact_drop(restitution, normal[i]));
    for (int j = 0; j < FREEDOMS; j++)
        m->v[j] += impact_drop(restitution, x.response.effect[j]);
    return true;
}

/* Applies the law once, and adds its impulses to the impact's. */
static void collide(const struct system *sys, const struct contacts *c, gap_set set,
                    double restitution, struct motion *m, struct impact *impact) {
    const double *rate = impact->rate;
    if (!(set & (set - 1))) {
        const int i = __builtin_ctz(set);
        const struct gradient *normal = &c->gradient[i], *tangent = &c->gradient[gap_tangent(i)];
        const double u = real_min(rate[i], 0);
        const double to_stop =
            sys->friction > 0 ? corner_rub(sys, normal, tangent, restitution, u, m) : u;
        add_impulse(impact, i, corner_impact(sys, normal, restitution, u, to_stop, m));
        return;
    }
    if (sys->friction > 0) {
        collide_rough(sys, c, set, restitution, false, m, impact);
        return;
    }
    struct exchange x;
    apply_law(c, set, 0, restitution, rate, m, &x);
    double impulse[GAPS];
    for (int i = 0; i < x.basis.count; i++)
        impulse[x.basis.gap[i]] = x.response.lambda[i];
    gap_set tight = x.basis.gaps;
    FOR_EACH_GAP (i, set & ~x.basis.gaps) {
        const double change = gap_rate(&c->gradient[i], x.response.effect);
        tight |= (gap_set)(change + impact_drop(restitution, rate[i]) <= TIGHT * x.largest) << i;
        impulse[i] = 0;
    }
    if (tight != x.basis.gaps)
        cup_contacts_spread(sys, c, tight, impulse);
    FOR_EACH_GAP (i, tight)
        if (impulse[i] * c->own_coupling[i] > TIGHT * x.largest)
            add_impulse(impact, i, impulse[i]);
}

static gap_set approaching(const struct contacts *c, const double *rate, double speed) {
    gap_set set = 0;
    FOR_EACH_GAP (i, c->touching)
        set |= (gap_set)(rate[i] < -speed) << i;
    return set;
}

/* Renews the impact's rates, and gives the gaps that approach faster than a speed. */
static gap_set measure(const struct contacts *c, const double *v, double speed,
                       struct impact *impact) {
    gap_set set = 0;
    FOR_EACH_GAP (i, c->touching) {
        impact->rate[i] = gap_rate(&c->gradient[i], v);
        set |= (gap_set)(impact->rate[i] < -speed) << i;
    }
    return set;
}

/* Friction can feed an edge's chatter as long as one of its corners counts as resting. That would
 * keep it just above the rest speed for ever, so such slow impacts are inelastic. */
static double restitution_now(const struct system *sys, const struct contacts *c,
                              const double *rate, double speed) {
    if (sys->friction == 0 || sys->restitution == 1 || approaching(c, rate, SETTLING * speed))
        return sys->restitution;
    FOR_EACH_GAP (i, c->touching)
        if (fabs(rate[i]) <= speed)
            return 0;
    return sys->restitution;
}

bool cup_impact_resolve(const struct system *sys, const struct contacts *c, struct motion *m,
                        struct impact *impact) {
    impact->gaps = 0;
    impact->repeats = 0;
    if (!c->touching)
        return true;
    const double speed = rest_speed(sys, m);
    gap_set set = measure(c, m->v, speed, impact);
    bool closed = false;
    FOR_EACH_GAP (i, set)
        closed |= c->gap[i] <= 2 * sys->closed;
    if (!closed)
        return true;

    const double restitution = restitution_now(sys, c, impact->rate, speed);
    memset(impact->impulse, 0, sizeof impact->impulse);
    for (; set && impact->repeats < MAX_REPEATS; impact->repeats++) {
        collide(sys, c, set, restitution, m, impact);
        set = measure(c, m->v, speed, impact);
    }
    if (set || approaching(c, impact->rate, 1e-6 * speed)) {
        collide(sys, c, c->touching, 0, m, impact);
        set = measure(c, m->v, speed, impact);
    }

    /* Round-off is no reason to name a corner. */
    impact->largest = impact_largest(impact);
    FOR_EACH_GAP (i, impact->gaps)
        impact->gaps ^= (gap_set)(impact->impulse[i] < TIGHT * impact->largest) << i;
    return impact->gaps && !set;
}

static void arrest(const struct contacts *c, gap_set touching, gap_set held, struct motion *m,
                   struct exchange *x) {
    double rate[GAPS] = {0};
    contacts_rates(c, touching | held, m->v, rate);
    apply_law(c, touching, held, 0, rate, m, x);
}

void cup_impact_arrest(const struct contacts *c, gap_set touching, gap_set held, struct motion *m) {
    struct exchange x;
    arrest(c, touching, held, m, &x);
}

void cup_impact_stop(const struct contacts *c, const struct basis *basis, struct motion *m) {
    double rate[GAPS];
    contacts_rates(c, basis->gaps, m->v, rate);
    const struct response response = cup_basis_solve(c, basis, rate);
    take_impulses(basis, &response, 0, rate, m);
}

double cup_impact_jam(const struct system *sys, const struct contacts *c, gap_set resting,
                      struct motion *m) {
    cup_impact_arrest(c, resting, 0, m);
    struct impact impact = {0};
    if (!collide_rough(sys, c, resting, 0, true, m, &impact)) {
        /* Just short of the paradox, the impulse is just outside the cone. */
        gap_set stopped = 0;
        struct basis basis;
        FOR_EACH_GAP (i, resting | gaps_tangents(resting))
            if (cup_contacts_basis(c, stopped | 1U << i, &basis))
                stopped |= 1U << i;
        struct exchange x;
        arrest(c, 0, stopped, m, &x);
        for (int i = 0; i < x.basis.count; i++)
            if (resting >> x.basis.gap[i] & 1)
                add_impulse(&impact, x.basis.gap[i], x.response.lambda[i]);
    }
    return impact_largest(&impact);
}
