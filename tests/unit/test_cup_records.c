/* Seeded cases under records, in mixed company. test_cup_records.py has the closed forms. */
#include "curve/spline.h"
#include "model/create.h"
#include "unit/check.h"
#include "unit/cup_cases.h"

enum {
    CASES = 48,
    CURVES = 3,
    KNOTS = 150,
    FRAMES = 20,
};

/* Noise over one second, at uneven times. */
static void add_record(struct model *model, gsl_rng *rng, const char *name, double start,
                       bool periodic) {
    double x[KNOTS], y[KNOTS];
    for (int i = 0; i < KNOTS; i++) {
        x[i] = start + (i + between(rng, 0, 0.7)) / KNOTS;
        y[i] = periodic && i == KNOTS - 1 ? y[0] : between(rng, -1, 1);
    }
    const struct curve *curve = spline_create(x, y, KNOTS, periodic);
    model_add_curve(model, name, curve);
    spline_release(curve);
}

static struct trial random_case(const struct model *model, gsl_rng *rng, int curve) {
    struct trial t = VARY(trial_of(model), {"shake_curve", curve}, {"duration", 2.5},
                          {"shake_acceleration", 30}, {"shake_force", 300});
    trial_set(&t, "drive", chance(rng, 0.5));
    trial_set(&t, "lyapunov", chance(rng, 0.5));
    trial_set(&t, "restitution", between(rng, 0, 0.8));
    maybe_set(&t, rng, 0.7, "friction", 0, 1.5);
    maybe_set(&t, rng, 0.7, "shake_elevation", -M_PI, M_PI);
    maybe_set(&t, rng, 0.3, "shake_duration", 0, 2);
    t.job.rows[0] = FRAMES;
    return t;
}

static void check_company(const struct trial *cases, enum isa isa) {
    static struct trial together[CASES];
    memcpy(together, cases, sizeof together);
    trials_solve(together, CASES, isa);
    for (int i = 0; i < CASES; i++) {
        const struct trial *t = &together[i];
        struct trial alone = cases[i];
        trials_solve(&alone, 1, isa);
        const size_t frames = FRAMES * series_width(t->model->series) * sizeof(double);
        const size_t results = t->model->result_count * sizeof(double);
        if (!CHECK(t->status == STATUS_OK) || !CHECK(trial_result(t, "energy_error_max") < 1e-7) ||
            !CHECK(memcmp(t->job.results, alone.job.results, results) == 0) ||
            !CHECK(memcmp(t->series[0], alone.series[0], frames) == 0))
            describe(t);
        trials_free(&alone, 1);
    }
    trials_free(together, CASES);
}

int main(void) {
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    struct model *model = model_create("cup");
    add_record(model, rng, "early", -0.2, false);
    add_record(model, rng, "late", 0.9, false);
    add_record(model, rng, "endless", 0.3, true);
    static struct trial cases[CASES];
    for (int i = 0; i < CASES; i++)
        cases[i] = random_case(model, rng, i % (CURVES + 1));
    for (enum isa isa = 0; isa <= isa_best(); isa++)
        check_company(cases, isa);
    model_free(model);
    gsl_rng_free(rng);
    return check_report();
}
