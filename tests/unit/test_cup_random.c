/* Seeded random cases all end properly. Usage: test_cup_random [CASES [SEED]] */
#include "unit/check.h"
#include "unit/cup_cases.h"

#include <stdlib.h>

/* The sanitizers make a case ten times slower. */
#ifdef __SANITIZE_ADDRESS__
enum {
    CASES = 500
};
#else
enum {
    CASES = 10000
};
#endif

static bool ends_properly(const struct trial *t) {
    const double fraction = trial_result(t, "contact_fraction");
    return CHECK(t->status == STATUS_OK) && CHECK(trial_result(t, "energy_error_max") < 1e-10) &&
           CHECK(trial_result(t, "penetration_max") < 1e-9 * trial_param(t, "die_size")) &&
           CHECK(trial_result(t, "dissipated") >= -1e-20) &&
           CHECK(fraction >= 0 && fraction <= 1) &&
           CHECK((fraction == 0) == (bool)isnan(trial_result(t, "first_contact_time"))) &&
           CHECK(trial_result(t, "energy_error_rms") <=
                 trial_result(t, "energy_error_max") * (1 + 1e-9));
}

/* From millimetres to metres. Most are short, which keeps so many starts cheap. */
static void test_endings(gsl_rng *rng, size_t count) {
    struct trial *trials = malloc(count * sizeof *trials);
    for (size_t i = 0; i < count; i++) {
        const struct trial drawn = VARY(random_cup_case(rng), {"duration", i % 50 ? 1.5 : 25});
        trials[i] = i % 2 ? cup_rescaled(drawn, log_between(rng, 1e-3, 1)) : drawn;
    }
    trials_solve(trials, count, isa_best());
    double worst = 0;
    for (size_t i = 0; i < count; i++) {
        if (!ends_properly(&trials[i]))
            describe(&trials[i]);
        worst = fmax(worst, trial_result(&trials[i], "energy_error_max"));
    }
    printf("the largest energy error of %zu cases is %.1e\n", count, worst);
    free(trials);
}

/* Between the steps, and by the test's own geometry, no corner is ever in a wall. The frames also
 * show the true range of the energy. */
static void test_dense_frames(gsl_rng *rng, size_t count) {
    const size_t frames = 4000;
    for (size_t i = 0; i < count; i++) {
        struct trial t = traced(VARY(random_cup_case(rng), {"duration", 2}), frames, 200);
        const struct shape shape = shape_of(&t);
        const double initial = trial_result(&t, "energy_initial");
        double least = INFINITY, widest = 0, high = initial, low = initial, gaps[4][4];
        for (size_t frame = 0; frame < frames; frame++) {
            world_gaps(shape, trial_row(&t, "position", frame), gaps);
            for (int gap = 0; gap < 16; gap++)
                least = fmin(least, gaps[gap / 4][gap % 4]);
            const double energy =
                initial + *trial_row(&t, "work", frame) - *trial_row(&t, "dissipated", frame);
            high = fmax(high, energy);
            low = fmin(low, energy);
        }
        for (size_t row = 0; row < t.recorded[1]; row++) {
            world_gaps(shape, trial_row(&t, "impact_position", row), gaps);
            widest = fmax(widest, fabs(gaps[(int)*trial_row(&t, "impact_corner", row)]
                                           [(int)*trial_row(&t, "impact_wall", row)]));
        }
        /* Frames can only miss extremes, and the spread falls as the maximum moves from zero. */
        const double slack = 1e-3 * (high - low), spread = trial_result(&t, "energy_spread");
        const bool comparable = low > 0 && high - low > 1e-6 * high;
        if (!CHECK(least > -1e-9 * shape.size) || !CHECK(widest < 1e-9 * shape.size) ||
            !CHECK(!comparable || spread >= (high - low - slack) / high))
            describe(&t);
        trials_free(&t, 1);
    }
}

int main(int argc, char **argv) {
    const size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : CASES;
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(rng, argc > 2 ? strtoul(argv[2], NULL, 10) : 1);
    test_endings(rng, count);
    test_dense_frames(rng, count / 20);
    gsl_rng_free(rng);
    return check_report();
}
