/* The ball's Lyapunov exponent against ordinary runs. */
#include "unit/ball_cases.h"

#include <gsl/gsl_fit.h>
#include <gsl/gsl_statistics_double.h>

static struct trial chaotic(double start) {
    return BALL({"street_amplitude", 1}, {"street_frequency", 1}, {"ball_radius", 0.6},
                {"initial_x", start}, {"tolerance", 1e-12});
}

/* Nearby balls part in proportion to time, so the exponent falls as log(t) / t. */
static void check_regular_motion(void) {
    double before = INFINITY;
    for (int duration = 10; duration <= 1000; duration *= 10) {
        const struct trial trial = BALL(FLAT, PLAIN, {"lyapunov", 1}, {"duration", duration});
        const double exponent = result_of(trial, "lyapunov_exponent");
        CHECK(exponent > 0 && exponent < before / 4 && exponent < log(10.0 * duration) / duration);
        CHECK(isinf(result_of(trial, "predictable_time")));
        before = exponent;
    }
}

/* The slope of the log of the distance between two runs, until that is no longer small. */
static double divergence_rate(double start, double *until) {
    enum {
        FRAMES = 1001
    };
    struct trial a = solved(WITH(chaotic(start), {"duration", 100}), FRAMES);
    struct trial b = solved(WITH(chaotic(start + 1e-9), {"duration", 100}), FRAMES);
    double times[FRAMES], logs[FRAMES], intercept, slope, unused[4];
    size_t count = 0;
    for (; count < FRAMES && (count == 0 || logs[count - 1] < log(1e-2)); count++) {
        const double *p = trial_row(&a, "observer", count), *q = trial_row(&b, "observer", count);
        times[count] = *trial_row(&a, "time", count);
        logs[count] = log(hypot(hypot(p[0] - q[0], p[1] - q[1]), p[2] - q[2]));
    }
    CHECK(count < FRAMES);
    gsl_fit_linear(times, 1, logs, 1, count, &intercept, &slope, &unused[0], &unused[1], &unused[2],
                   &unused[3]);
    *until = times[count - 1];
    trials_free(&a, 1);
    trials_free(&b, 1);
    return slope;
}

static void check_chaos(void) {
    enum {
        STARTS = 12
    };
    double rates[STARTS], exponents[STARTS], until;
    for (int i = 0; i < STARTS; i++) {
        rates[i] = divergence_rate(0.01 * i, &until);
        exponents[i] = result_of(WITH(chaotic(0.01 * i), {"lyapunov", 1}, {"duration", until}),
                                 "lyapunov_exponent");
    }
    const double rate = gsl_stats_mean(rates, 1, STARTS), spread = gsl_stats_sd(rates, 1, STARTS);
    const double exponent = gsl_stats_mean(exponents, 1, STARTS);
    printf("exponent %.3f, divergence rate %.3f with spread %.3f\n", exponent, rate, spread);
    CHECK(rate > 2 * spread);
    CHECK_NEAR(exponent, rate, spread);
}

/* It is when the growth first reaches one over the tolerance. */
static void check_predictable_time(void) {
    const struct trial trial =
        WITH(chaotic(0), {"lyapunov", 1}, {"tolerance", 1e-9}, {"duration", 2000});
    const struct trial whole = solved(trial, 0);
    const double time = trial_result(&whole, "predictable_time");
    CHECK_NEAR(time * result_of(WITH(trial, {"duration", time}), "lyapunov_exponent"), log(1e9),
               0.3);
    CHECK(isinf(result_of(WITH(trial, {"duration", 0.9 * time}), "predictable_time")));
    /* The growth over the whole run is beyond a double. */
    const double exponent = trial_result(&whole, "lyapunov_exponent");
    CHECK(isfinite(exponent) && exponent * 2000 > 710);
}

/* They agree on the growth over the whole run to 1%. Gives the exponent. */
static double agreed_exponent(struct trial trial) {
    trial = WITH(trial, {"lyapunov", 1}, {"tolerance", 1e-10});
    const double exponent = result_of(trial, "lyapunov_exponent");
    for (int integrator = 1; integrator < INTEGRATORS; integrator++)
        if (!CHECK_NEAR(result_of(WITH(trial, {"integrator", integrator}), "lyapunov_exponent"),
                        exponent, 1e-2 / trial_param(&trial, "duration")))
            fprintf(stderr, "    integrator %d\n", integrator);
    return exponent;
}

/* The main run has little or no error here, so it alone would take steps too long for the offset.
 */
static void check_calm_balls(void) {
    const struct trial resting = BALL(PLAIN, SPIN(0, 0, 0), {"street_amplitude", 0});
    CHECK_NEAR(agreed_exponent(WITH(resting, {"ball_damping", 10})), -0.0127, 1e-4);
    CHECK_NEAR(agreed_exponent(BALL({"shake_acceleration", 1}, {"ball_damping", 1800})), -0.0097,
               1e-4);
    CHECK_NEAR(agreed_exponent(
                   WITH(resting, {"street_frequency", 0.5}, {"ball_radius", 1}, {"duration", 300})),
               0.0185, 1e-4);
    CHECK_NEAR(agreed_exponent(BALL({"shake_acceleration", 1})), 0.163, 1e-3);

    /* A ball that lies still has steps to spare, and its offset has not. */
    const struct trial stiff =
        WITH(resting, {"ball_damping", 1e6}, {"lyapunov", 1}, {"max_steps", 100});
    const struct trial given_up = solved(stiff, 0);
    CHECK(given_up.status == STATUS_STEP_LIMIT && trial_result(&given_up, "steps") == 1400);
    CHECK(result_of(WITH(stiff, {"integrator", INTEGRATOR_BSIMP}), "lyapunov_exponent") < 0);
}

/* With its observer on top at the height d, a ball at rest falls over at the rate
 * sqrt(m0 g d / J), for the inertia J about the contact point. The difference of two durations
 * leaves out the start. */
static void check_balanced_ball(int integrator, double r) {
    const double d = 0.5, inertia = 1.4 + (1 + d) * (1 + d), rate = sqrt(9.8 / r * d / inertia);
    const struct trial balanced =
        BALL(FLAT, SPIN(0, 0, 0), {"observer_x", 0}, {"observer_y", d}, {"ball_radius", r},
             {"ball_inertia_y", 0.5}, {"lyapunov", 1}, {"integrator", integrator});
    const double early =
        12 * result_of(WITH(balanced, {"duration", 12 / rate}), "lyapunov_exponent");
    const struct trial late = solved(WITH(balanced, {"duration", 30 / rate}), 0);
    CHECK_NEAR((30 * trial_result(&late, "lyapunov_exponent") - early) / 18, rate, 1e-4 * rate);
    CHECK_NEAR(trial_result(&late, "predictable_time") * rate, log(1e10) + 12 - early / rate, 1e-2);
}

/* Resting, damped, shaken, regular and chaotic balls from 1 mm to 2 m. */
static void check_random_cases(long count) {
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    for (int i = 0; i < count; i++) {
        struct trial trial = WITH(ball_random(rng), {"duration", 6});
        if (i % 5 == 0)
            trial = WITH(trial, PLAIN, SPIN(0, 0, 0), {"street_amplitude", 0}, {"initial_x", 0},
                         {"initial_z", 0}, {"shake_acceleration", 0}, {"ball_radius_ratio", NAN},
                         {"ball_radius", 1}, {"street_bowl", 1},
                         {"street_frequency", gsl_rng_uniform(rng)}, {"duration", 40});
        if (i % 5 == 1)
            trial = WITH(chaotic(gsl_rng_uniform(rng)), {"duration", 6});
        if (i % 3 == 2)
            trial_set(&trial, "ball_damping", pow(10, gsl_ran_flat(rng, -1, 2.5)));
        const double size = pow(10, gsl_ran_flat(rng, -3, 0));
        const int failed = checks_failed;
        agreed_exponent(rescaled(trial, size, sqrt(size)));
        if (checks_failed > failed)
            fprintf(stderr, "    case %d\n", i);
    }
    gsl_rng_free(rng);
}

/* The same case, with its start moved by so many radii. */
static double final_observer(struct trial trial, double shift, double *position) {
    const double r = trial_param(&trial, "ball_radius");
    trial = solved(WITH(trial, {"initial_x", trial_param(&trial, "initial_x") + shift * r}), 2);
    memcpy(position, trial_row(&trial, "observer", 1), 3 * sizeof *position);
    trials_free(&trial, 1);
    return r;
}

/* Through slides, flights and bounces, the integrators agree on the growth to 1%. In a few cases a
 * slide is hardly larger than the offset, and they agree within a factor of e. The growth is also
 * that of two ordinary cases, whose distance is only a part of the norm. */
static void check_free_balls(int count) {
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    double *excess = calloc(count, sizeof *excess), mean_growth = 0;
    int agreeing = 0;
    for (int i = 0; i < count; i++) {
        struct trial trial = free_ball_random(rng);
        const double duration = 0.2 * trial_param(&trial, "duration");
        trial = WITH(trial, {"duration", duration}, {"lyapunov", 1});
        const double log_growth = duration * result_of(trial, "lyapunov_exponent");
        const double other =
            duration * result_of(WITH(trial, {"integrator", 1 + i % 4}), "lyapunov_exponent");
        if (!CHECK_NEAR(other, log_growth, 1))
            fprintf(stderr, "    free case %d\n", i);
        agreeing += fabs(other - log_growth) < 0.01;

        double here[3], there[3];
        const double r = final_observer(trial, 0, here),
                     shift = 1e-6 * exp(-fmax(log_growth - 4, 0));
        final_observer(trial, shift, there);
        const double apart =
            hypot(hypot(here[0] - there[0], here[1] - there[1]), here[2] - there[2]);
        excess[i] = log_growth - log(apart / (shift * r));
        mean_growth += log_growth / count;
    }
    const double typical = gsl_stats_median(excess, 1, count);
    printf("%d of %d agree; they grow e^%.1f-fold, e^%.1f times more than a shift in x\n", agreeing,
           count, mean_growth, typical);
    CHECK(agreeing > 0.9 * count && typical > 0 && typical < mean_growth - 0.5);
    free(excess);
    gsl_rng_free(rng);
}

/* At t = 0.99 the slip passes zero by some micrometres a second, and its heading swings round. */
static void check_slide_that_nearly_stops(void) {
    const struct trial trial =
        BALL({"contact", CONTACT_FREE}, {"street_amplitude", 0.2}, {"street_frequency", 1},
             {"street_bowl", 0.05}, {"ball_radius", 0.5}, {"friction", 0.2}, {"restitution", 0},
             {"observer_mass", 3}, {"initial_u1", 0}, {"initial_u3", -3}, {"duration", 4},
             {"lyapunov", 1});
    CHECK_NEAR(agreed_exponent(trial), 0.8413, 2e-4);
    for (int digits = 8; digits <= 12; digits++)
        CHECK_NEAR(result_of(WITH(trial, {"tolerance", pow(10, -digits)}), "lyapunov_exponent"),
                   0.8413, 2e-4);
}

int main(int argc, char **argv) {
    check_regular_motion();
    if (SET_SIZE(true, false)) /* the other checks have chaotic cases too */
        check_chaos();
    check_predictable_time();
    check_calm_balls();
    check_slide_that_nearly_stops();
    check_free_balls(argc > 1 ? (int)strtol(argv[1], NULL, 10) : 60);
    for (int integrator = 0; integrator < INTEGRATORS; integrator++) {
        check_balanced_ball(integrator, 2);
        check_balanced_ball(integrator, 1e-3);
    }
    agreed_exponent(BALL({"duration", 5}, {"ball_damping", 2000}));
    check_random_cases(argc > 1 ? strtol(argv[1], NULL, 10) : SET_SIZE(30, 6));
    CHECK(isnan(result_of(BALL({"lyapunov", 0}), "lyapunov_exponent")));
    return check_report();
}
