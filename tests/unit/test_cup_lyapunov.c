/* The cup's Lyapunov exponent against the divergence of ordinary runs. */
#include "unit/check.h"
#include "unit/cup_cases.h"

#include <gsl/gsl_statistics_double.h>

static double exponent(struct trial trial) {
    const struct trial t = cup_solved(VARY(trial, {"lyapunov", 1}));
    return trial_result(&t, "lyapunov_exponent");
}

/* Without impacts, differences grow in proportion to time, so the exponent falls as log(t) / t. */
static void test_free_die(void) {
    const struct trial free = CUP({"gravity", 0}, {"shake_force", 1}, {"initial_die_spin", 3});
    double previous = INFINITY;
    for (int digits = 1; digits <= 4; digits++) {
        const double duration = pow(10, digits);
        const struct trial t = cup_solved(VARY(free, {"duration", duration}, {"lyapunov", 1}));
        const double value = trial_result(&t, "lyapunov_exponent");
        CHECK(trial_result(&t, "impacts") == 0 && trial_result(&t, "predictable_time") == INFINITY);
        CHECK(value > 0 && value < previous / 4 && value < log(10 * duration) / duration);
        previous = value;
    }
}

static double separation(const struct trial *a, const struct trial *b, size_t frame) {
    double sum = 0;
    for (int j = 0; j < COORDINATES; j++)
        sum += pow(trial_row(a, "position", frame)[j] - trial_row(b, "position", frame)[j], 2);
    return sqrt(sum);
}

/* Two ordinary runs that start 1e-12 apart give a rate by the time they take to be 1e-3 apart. */
static void test_against_ordinary_runs(struct trial chaotic, double longest) {
    enum {
        STARTS = 24,
        FRAMES = 1000
    };
    double ordinary[STARTS], reported[STARTS], difference[STARTS];
    for (int i = 0; i < STARTS; i++) {
        const struct trial start =
            VARY(chaotic, {"initial_die_angle", 0.3 + 0.002 * i}, {"duration", longest});
        struct trial a = traced(start, FRAMES, 0);
        struct trial b = traced(
            VARY(start, {"initial_die_angle", trial_param(&start, "initial_die_angle") + 1e-12}),
            FRAMES, 0);
        size_t frame = 0;
        while (frame + 1 < FRAMES && separation(&a, &b, frame) < 1e-3)
            frame++;
        const double time = *trial_row(&a, "time", frame);
        ordinary[i] = log(separation(&a, &b, frame) / 1e-12) / time;
        reported[i] = exponent(VARY(start, {"duration", time}));
        difference[i] = reported[i] - ordinary[i];
        trials_free(&a, 1);
        trials_free(&b, 1);
    }
    const double mean = gsl_stats_mean(ordinary, 1, STARTS);
    const double spread = gsl_stats_sd(ordinary, 1, STARTS);
    printf("ordinary runs diverge at %.2f +- %.2f /s; the exponent is %.2f +- %.2f /s\n", mean,
           spread, gsl_stats_mean(reported, 1, STARTS), gsl_stats_sd(reported, 1, STARTS));
    CHECK(mean > 0.5);
    CHECK_NEAR(gsl_stats_mean(difference, 1, STARTS), 0, spread);
}

static void test_predictable_time(void) {
    const struct trial t = cup_solved(CUP({"lyapunov", 1}));
    const double time = trial_result(&t, "predictable_time");
    /* By then round-off has grown by 2^52, give or take the growth in a few impacts. */
    CHECK_NEAR(exponent(CUP({"duration", time})) * time, 52 * M_LN2, 5);
    const struct trial shorter = cup_solved(CUP({"lyapunov", 1}, {"duration", time / 2}));
    CHECK(trial_result(&shorter, "predictable_time") == INFINITY);
}

/* Lying in the middle of the floor is unstable. Linearised, x'' = -g angle and
 * J angle'' = -mu g (x - depth angle), where the die's centre is `depth` below the cup's. */
static void test_tipping_cup(void) {
    const double g = 9.81, depth = 0.75, k = 10.0 / 11 * g / (80.0 / 6 + 0.25 / 6);
    const double rate = sqrt((k * depth + sqrt(pow(k * depth, 2) + 4 * k * g)) / 2);
    CHECK_NEAR(exponent(CUP({"initial_die_angle", 0}, {"initial_die_y", -depth}, {"shake_force", 0},
                            {"restitution", 0}, {"duration", 200})),
               rate, 0.01);
}

static void test_merging_and_parting(void) {
    /* Held in a corner of the cup, the two runs differ only in how the pair swings. */
    CHECK_NEAR(exponent(CUP({"restitution", 0}, {"shake_force", 0}, {"duration", 200})), 0, 0.1);
    /* A flat drop is a discontinuity of the impact rule. */
    const double flat = exponent(CUP({"initial_die_angle", 0}));
    CHECK(isfinite(flat) && flat > 1);
}

static void test_always_defined(void) {
    enum {
        CASES = 200
    };
    static struct trial t[CASES];
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    for (int i = 0; i < CASES; i++)
        t[i] = VARY(random_cup_case(rng), {"duration", 3}, {"lyapunov", 1});
    trials_solve(t, CASES, isa_best());
    for (int i = 0; i < CASES; i++) {
        const double time = trial_result(&t[i], "predictable_time");
        CHECK(isfinite(trial_result(&t[i], "lyapunov_exponent")));
        CHECK(time == INFINITY || (time > 0 && time <= 3));
    }
    gsl_rng_free(rng);
}

int main(void) {
    test_free_die();
    test_against_ordinary_runs(CUP({"restitution", 1}), 6);
    test_against_ordinary_runs(CUP({"restitution", 0.7}, {"shake_force", 300}), 10);
    test_against_ordinary_runs(CUP({"restitution", 0.4}, {"shake_force", 300}), 40);
    test_predictable_time();
    test_tipping_cup();
    test_merging_and_parting();
    test_always_defined();
    return check_report();
}
