/* Seeded free balls of every kind: `test_ball_free_random CASES SEED` runs others. */
#include "unit/ball_cases.h"

#include <stdlib.h>

enum {
#ifdef __SANITIZE_ADDRESS__
    CASES = 100,
    BLOCK = 100,
#else
    CASES = 10000,
    BLOCK = 1000,
#endif
    COMPARED_IMPACTS = 8,
    LOGGED_IMPACTS = 1000,
};

struct counts {
    int cases, ok, accurate, statuses[STATUS_COUNT], impacts, compared, differing;
    int sliding, flying, jamming;
    double worst_error, worst_depth, worst_gain, worst_time, steps;
};

static struct trial logged(struct trial trial) {
    trial.job.rows[SERIES_BOUNCES] = LOGGED_IMPACTS;
    return trial;
}

static void count_case(struct counts *counts, const struct trial *t) {
    counts->statuses[t->status]++;
    if (t->status != STATUS_OK) {
        printf("case %d is %s\n", counts->cases, status_names[t->status]);
        return;
    }
    const double error = trial_result(t, "energy_error_max"), r = trial_result(t, "radius");
    counts->ok++;
    counts->accurate += error < 1e-7;
    counts->worst_error = fmax(counts->worst_error, error);
    counts->worst_depth = fmax(counts->worst_depth, trial_result(t, "penetration_max") / r);
    counts->sliding += trial_result(t, "slip_fraction") > 0;
    counts->flying += trial_result(t, "flight_fraction") > 0;
    counts->jamming += trial_result(t, "jams") > 0;
    counts->steps += trial_result(t, "steps");
    for (size_t row = 0; row < t->recorded[SERIES_BOUNCES]; row++, counts->impacts++)
        counts->worst_gain =
            fmax(counts->worst_gain, -*trial_row(t, "impact_dissipated", row) / (9.8 * r));
}

/* `other` has times that are so many times as long. */
static void compare_units(struct counts *counts, const struct trial *t, const struct trial *other,
                          double factor) {
    const size_t rows = t->recorded[SERIES_BOUNCES], other_rows = other->recorded[SERIES_BOUNCES];
    const double unit = sqrt(trial_result(t, "radius") / 9.8);
    double worst = rows == other_rows || fmin(rows, other_rows) >= COMPARED_IMPACTS ? 0 : INFINITY;
    double until = 0;
    for (size_t row = 0; row < COMPARED_IMPACTS && row < rows && row < other_rows; row++) {
        until = *trial_row(t, "impact_time", row);
        worst = fmax(worst, fabs(*trial_row(other, "impact_time", row) / factor - until) /
                                fmax(until, unit));
    }
    const char *const firsts[] = {"liftoff_time", "slip_time"};
    for (size_t i = 0; i < COUNT_OF(firsts); i++) {
        const double time = trial_result(t, firsts[i]);
        const double difference = fabs(trial_result(other, firsts[i]) / factor - time);
        if (time <= until)
            worst = fmax(worst, isnan(difference) ? INFINITY : difference / fmax(time, unit));
    }
    counts->compared += rows > 0;
    counts->worst_time = fmax(counts->worst_time, worst);
    if (worst > 1e-6) {
        counts->differing++;
        struct trial paired = trial_of(t->model);
        memcpy(paired.job.params, t->job.params, sizeof paired.job.params);
        paired = solved(WITH(paired, {"lyapunov", 1}, {"duration", fmax(until, unit)}), 0);
        printf("case %d differs by %.1e in other units, by t = %.1f; offsets grow %.1e-fold\n",
               counts->cases, worst, until / unit,
               exp(fmax(until, unit) * trial_result(&paired, "lyapunov_exponent")));
    }
}

int main(int argc, char **argv) {
    const long cases = argc > 1 ? strtol(argv[1], NULL, 10) : CASES;
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(rng, argc > 2 ? strtoul(argv[2], NULL, 10) : 1);
    static struct trial trials[BLOCK], others[BLOCK];
    struct counts c = {0};
    while (c.cases < cases) {
        double factors[BLOCK];
        for (int i = 0; i < BLOCK; i++) {
            others[i] = trials[i] = logged(free_ball_random(rng));
            factors[i] = pow(10, gsl_ran_flat(rng, -3, 3));
        }
        trials_solve(trials, BLOCK, isa_best());
        for (int i = 0; i < BLOCK; i++) {
            if (trials[i].recorded[SERIES_BOUNCES] > COMPARED_IMPACTS)
                trial_set(&others[i], "duration",
                          *trial_row(&trials[i], "impact_time", COMPARED_IMPACTS));
            others[i] = rescaled(others[i], pow(10, gsl_ran_flat(rng, -3, 3)), factors[i]);
        }
        trials_solve(others, BLOCK, isa_best());
        for (int i = 0; i < BLOCK; i++, c.cases++) {
            count_case(&c, &trials[i]);
            compare_units(&c, &trials[i], &others[i], factors[i]);
        }
        trials_free(trials, BLOCK);
        trials_free(others, BLOCK);
    }
    gsl_rng_free(rng);
    printf("%d of %d are ok, with %.0f steps each; %d slide, %d fly and %d jam\n"
           "%d have an energy error under 1e-7; the largest is %.1e\n"
           "the deepest is %.1e radii in the street; of %d impacts, the worst gains %.1e m g r\n"
           "in other units, %d of %d that bounce differ; the largest difference in time is %.1e\n",
           c.ok, c.cases, c.steps / c.ok, c.sliding, c.flying, c.jamming, c.accurate, c.worst_error,
           c.worst_depth, c.impacts, c.worst_gain, c.differing, c.compared, c.worst_time);
    CHECK(c.ok >= 0.999 * c.cases && c.accurate >= 0.99 * c.ok);
    CHECK(c.worst_depth < 1e-8 && c.worst_gain < 1e-15);
    CHECK(c.differing == 0);
    CHECK(c.sliding > c.cases / 2 && c.flying > c.cases / 2 && c.jamming > c.cases / 100 - 2);
    return check_report();
}
