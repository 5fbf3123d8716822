/* Extremes and lift-off against dense frames, for every integrator. */
#include "unit/ball_cases.h"

enum {
    FRAMES = 4001
};
enum {
    NORMAL,
    REACTION,
    FRICTION,
    HEIGHT,
    DISTANCE,
    ENERGY,
    WATCHED
};

struct seen {
    double low[WATCHED], high[WATCHED];
    double liftoff_time;
};

static struct seen scan(const struct trial *trial) {
    struct seen seen = {.liftoff_time = NAN};
    for (size_t row = 0; row < trial->recorded[SERIES_FRAMES]; row++) {
        const double *f = trial_row(trial, "reaction", row);
        const double n = *trial_row(trial, "normal_force", row);
        const double f2 = f[0] * f[0] + f[1] * f[1] + f[2] * f[2];
        const double now[WATCHED] = {
            [NORMAL] = n,
            [REACTION] = sqrt(f2),
            [FRICTION] = sqrt(fmax(f2 - n * n, 0)) / n,
            [HEIGHT] = *trial_row(trial, "y", row),
            [DISTANCE] = hypot(*trial_row(trial, "x", row), *trial_row(trial, "z", row)),
            [ENERGY] = *trial_row(trial, "kinetic", row) + *trial_row(trial, "potential", row),
        };
        for (int i = 0; i < WATCHED; i++) {
            seen.low[i] = row ? fmin(seen.low[i], now[i]) : now[i];
            seen.high[i] = row ? fmax(seen.high[i], now[i]) : now[i];
        }
        if (n < 0 && isnan(seen.liftoff_time))
            seen.liftoff_time = *trial_row(trial, "time", row);
    }
    return seen;
}

static double worst;

static bool check_extreme(const struct trial *trial, const char *result, const struct seen *seen,
                          int which) {
    const double want = which == NORMAL ? seen->low[which] : seen->high[which];
    /* A constant has no range. Frames give the friction only to the root of round-off. */
    const double allowed = 1e-3 * (seen->high[which] - seen->low[which]) + 1e-9 * fabs(want) +
                           (which == FRICTION ? 1e-7 : 0);
    worst = fmax(worst, fabs(trial_result(trial, result) - want) / allowed);
    if (CHECK_NEAR(trial_result(trial, result), want, allowed))
        return true;
    fprintf(stderr, "    %s\n", result);
    return false;
}

static bool check_results(const struct trial *trial, const struct seen *seen, double duration) {
    bool good = check_extreme(trial, "normal_force_min", seen, NORMAL);
    good &= check_extreme(trial, "reaction_max", seen, REACTION);
    good &= check_extreme(trial, "height_max", seen, HEIGHT);
    good &= check_extreme(trial, "distance_max", seen, DISTANCE);
    const double spread = (seen->high[ENERGY] - seen->low[ENERGY]) / fabs(seen->high[ENERGY]);
    if (spread > 1e-3)
        good &= CHECK_NEAR(trial_result(trial, "energy_spread"), spread, 1e-3 * spread);

    const double liftoff_time = trial_result(trial, "liftoff_time");
    if (isnan(seen->liftoff_time))
        return CHECK(isnan(liftoff_time)) &&
               check_extreme(trial, "friction_required", seen, FRICTION) && good;
    /* It is within the interval before the first frame that shows it. */
    const double interval = duration / (FRAMES - 1);
    return CHECK_NEAR(liftoff_time, seen->liftoff_time - interval / 2, 0.6 * interval) &&
           CHECK(isinf(trial_result(trial, "friction_required"))) && good;
}

/* The frames come from a tight run, so they share no steps with the runs under test. */
static void check_case(struct trial trial, int number) {
    struct trial dense = solved(WITH(trial, {"tolerance", 1e-13}), FRAMES);
    const struct seen seen = scan(&dense);
    const double duration = *trial_row(&dense, "time", FRAMES - 1);
    trials_free(&dense, 1);
    for (int integrator = 0; integrator < INTEGRATORS; integrator++) {
        const struct trial run = solved(WITH(trial, {"integrator", integrator}), 0);
        if (!CHECK(run.status == STATUS_OK) || !check_results(&run, &seen, duration))
            fprintf(stderr, "    case %d, integrator %d\n", number, integrator);
    }
}

/* Shaken up and down, a ball at rest has N = m (g + a cos(w t + phase)), while its state is
 * constant. Here N dips below zero for a fiftieth of a radian, far less than a step. */
static void check_brief_dip(int integrator, double phase) {
    const double g = 9.8, w = 3, half_dip = 0.01;
    const struct trial lifts =
        BALL(FLAT, PLAIN, SPIN(0, 0, 0), {"shake_elevation", M_PI / 2}, {"shake_omega", w},
             {"shake_phase", phase}, {"shake_acceleration", g / cos(half_dip)}, {"duration", 2},
             {"integrator", integrator});
    CHECK_NEAR(result_of(lifts, "liftoff_time"), (M_PI - half_dip - phase) / w, 1e-3);
    CHECK(result_of(lifts, "steps") < 50);
    const struct trial stays = WITH(lifts, {"shake_acceleration", g * cos(half_dip)});
    CHECK(isnan(result_of(stays, "liftoff_time")));
}

/* A force that only touches zero is no lift-off, and one that dips a millionth further is. */
static void check_touch(int integrator, double size, double phase) {
    const double g = 9.8, w = 31 / sqrt(size), dip = 1e-6;
    const struct trial touches =
        BALL(FLAT, PLAIN, {"ball_radius", 2 * size}, {"shake_elevation", M_PI / 2},
             {"shake_omega", w}, {"shake_phase", phase}, {"shake_acceleration", g},
             {"duration", 2 * sqrt(size)}, {"integrator", integrator});
    const struct trial stays = solved(touches, 0);
    CHECK(stays.status == STATUS_OK && isnan(trial_result(&stays, "liftoff_time")));
    CHECK_NEAR(trial_result(&stays, "normal_force_min"), 5e-7, 5e-7);
    CHECK(trial_result(&stays, "friction_required") == 0);
    const struct trial weightless = WITH(touches, {"shake_omega", 0}, {"shake_phase", M_PI});
    CHECK(result_of(weightless, "friction_required") == 0);
    const struct trial loose = WITH(touches, {"shake_acceleration", 9.801}, {"tolerance", 1e-4});
    CHECK_NEAR(result_of(loose, "normal_force_min"), -1e-3, 1e-4);
    CHECK(isnan(result_of(WITH(touches, {"tolerance", 1e-4}), "liftoff_time")));

    const struct trial lifts = solved(WITH(touches, {"shake_acceleration", g * (1 + dip)}), 0);
    CHECK_NEAR(trial_result(&lifts, "liftoff_time") * w, M_PI - sqrt(2 * dip) - phase, 1e-3);
    CHECK(trial_result(&lifts, "normal_force_min") < 0);
}

/* Bumps too shallow to move the ball still bend its path: at the speed v along x it has
 * N = m (g - A k^2 v^2 sin(k x)), times a factor near 1. The second ball gathers its speed on the
 * way, under a steady push. */
static void check_fine_bumps(int integrator, double tolerance, double size) {
    const double A = 1e-9 * size, k = 300 / size, r = 2 * size, g = 9.8, t = 2 * sqrt(size);
    const double v = 10 * sqrt(size), spin = v / r, swing = A * k * k * v * v;
    const struct trial rolling =
        BALL(PLAIN, SPIN(0, spin, spin), {"street_bowl", 0}, {"street_amplitude", A},
             {"street_frequency", k}, {"ball_radius", r}, {"duration", t},
             {"integrator", integrator}, {"tolerance", tolerance});
    const struct trial pushed =
        WITH(rolling, SPIN(0, 0, 0), {"shake_omega", 0}, {"shake_acceleration", 1.4 * v / t});
    const struct trial runs[] = {solved(rolling, 0), solved(pushed, 0)};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        CHECK(runs[i].status == STATUS_OK && isnan(trial_result(&runs[i], "liftoff_time")));
        CHECK_NEAR(trial_result(&runs[i], "height_max"), A, 2e-3 * A);
        CHECK_NEAR(trial_result(&runs[i], "normal_force_min"), g - swing, 5e-3 * swing);
    }
}

int main(int argc, char **argv) {
    const struct trial cases[] = {
        BALL({"duration", 6}),
        BALL({"duration", 6}, {"kinematics", KINEMATICS_ARC_LENGTH}, {"shake_acceleration", 1}),
        BALL({"duration", 0.01}),
        BALL({"duration", 3}, {"ball_damping", 200}, {"shake_acceleration", 3}),
        BALL(PLAIN, SPIN(0, 0, 0), {"initial_x", 0.01}, {"street_amplitude", 0}, {"duration", 60}),
        BALL(FLAT, SPIN(0, 0, 1e-3), {"initial_q3", -M_PI / 2}, {"duration", 10}),
        BALL(PLAIN, SPIN(2, 5, -1), {"street_amplitude", 1}, {"street_frequency", 1},
             {"ball_radius_ratio", 0.95}, {"duration", 2}),
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_case(cases[i], -1 - (int)i);

    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    const long random_cases = argc > 1 ? strtol(argv[1], NULL, 10) : SET_SIZE(30, 4);
    for (int i = 0; i < random_cases; i++)
        check_case(ball_random(rng), i);
    gsl_rng_free(rng);

    for (int integrator = 0; integrator < INTEGRATORS; integrator++) {
        for (int i = 0; i < SET_SIZE(8, 2); i++) {
            check_brief_dip(integrator, 0.1 * i);
            check_touch(integrator, i % 2 ? 1e-3 : 1, 0.1 * i);
        }
        if (integrator < SET_SIZE(INTEGRATORS, 1))
            check_fine_bumps(integrator, 1e-10, 1);
        check_fine_bumps(integrator, 1e-4, 1e-3);
    }
    printf("the worst extreme used %.2g of its allowance\n", worst);
    return check_report();
}
