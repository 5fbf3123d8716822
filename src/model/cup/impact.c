#include "model/cup/impact.h"

#include <string.h>

/* Enough for an elastic die to back out of a wedge of 0.2 degrees. */
enum {
    MAX_REPEATS = 1000
};

/* Over the largest rate: what the solver may leave of a rate, and below what a contact that took
 * no impulse is redundant rather than separating. */
static const double NEGLIGIBLE = 1e-14, TIGHT = 1e-9;

/* Gives the largest in size. */
static double find_rates(const struct contacts *c, gap_set set, const double *v, double *rate) {
    double largest = 0;
    FOR_EACH_GAP(i, set) {
        rate[i] = gap_rate(&c->gradient[i], v);
        largest = real_max(largest, fabs(rate[i]));
    }
    return largest;
}

/* One solve of 0 <= impulse, 0 <= rate after + restitution rate before, complementary. */
static void collide(const struct plant *p, const struct contacts *c, gap_set set,
                    double restitution, struct motion *m, struct impact *impact) {
    double rate[GAPS], bias[GAPS] = {0}, impulse[GAPS];
    const double largest = find_rates(c, set, m->v, rate);
    FOR_EACH_GAP(i, set) {
        bias[i] = (1 + restitution) * rate[i];
    }
    const gap_set pushing = contacts_solve(p, c, set, 0, bias, NEGLIGIBLE * largest, impulse);
    contacts_push(p, c, pushing, impulse, m->v);
    FOR_EACH_GAP(i, pushing) {
        m->dissipated += impact_loss(restitution, impulse[i], rate[i]);
    }

    gap_set tight = pushing;
    FOR_EACH_GAP(i, set & ~pushing) {
        if (gap_rate(&c->gradient[i], m->v) + restitution * rate[i] <= TIGHT * largest)
            tight |= 1U << i;
    }
    if (tight != pushing)
        contacts_spread(p, c, tight, impulse);
    FOR_EACH_GAP(i, tight) {
        if (impulse[i] * coupling(p, &c->gradient[i], &c->gradient[i]) > TIGHT * largest) {
            impact->impulse[i] += impulse[i];
            impact->gaps |= 1U << i;
        }
    }
}

static gap_set approaching(const struct contacts *c, const double *v, double speed) {
    gap_set set = 0;
    FOR_EACH_GAP(i, c->touching) {
        set |= (gap_set)(gap_rate(&c->gradient[i], v) < -speed) << i;
    }
    return set;
}

bool impact_resolve(const struct plant *p, const struct contacts *c, struct motion *m,
                    struct impact *impact) {
    impact->gaps = 0;
    impact->repeats = 0;
    if (!c->touching)
        return true;
    const double speed = rest_speed(p, m);
    gap_set set = approaching(c, m->v, speed);
    bool closed = false;
    FOR_EACH_GAP(i, set) {
        closed |= c->gap[i] <= 2 * p->closed;
    }
    if (!closed)
        return true;

    memset(impact->impulse, 0, sizeof impact->impulse);
    for (; set && impact->repeats < MAX_REPEATS; impact->repeats++) {
        collide(p, c, set, p->restitution, m, impact);
        set = approaching(c, m->v, speed);
    }
    if (set || approaching(c, m->v, 0))
        collide(p, c, c->touching, 0, m, impact);
    return impact->gaps && !approaching(c, m->v, speed);
}

void impact_arrest(const struct plant *p, const struct contacts *c, gap_set touching, gap_set held,
                   struct motion *m) {
    double rate[GAPS], impulse[GAPS];
    const double largest = find_rates(c, touching | held, m->v, rate);
    const gap_set pushing =
        contacts_solve(p, c, touching, held, rate, NEGLIGIBLE * largest, impulse);
    contacts_push(p, c, pushing, impulse, m->v);
    FOR_EACH_GAP(i, pushing) {
        m->dissipated += impact_loss(0, impulse[i], rate[i]);
    }
}
