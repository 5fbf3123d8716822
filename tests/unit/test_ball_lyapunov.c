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

static void check_integrators_agree(struct trial trial) {
    trial = WITH(trial, {"lyapunov", 1}, {"tolerance", 1e-10});
    const double exponent = result_of(trial, "lyapunov_exponent");
    for (int integrator = 1; integrator < INTEGRATORS; integrator++)
        CHECK_NEAR(result_of(WITH(trial, {"integrator", integrator}), "lyapunov_exponent"),
                   exponent, 2e-3);
}

int main(void) {
    check_regular_motion();
    check_chaos();
    check_predictable_time();
    check_integrators_agree(WITH(chaotic(0), {"duration", 8}));
    check_integrators_agree(BALL({"duration", 5}, {"ball_damping", 2000}));
    CHECK(isnan(result_of(BALL({"lyapunov", 0}), "lyapunov_exponent")));
    return check_report();
}
