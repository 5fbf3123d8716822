/* Closed forms and invariants of the rolling ball, and the statuses of cases that go wrong. */
#include "unit/ball_cases.h"

#include <string.h>

static void cross(double *out, const double *a, const double *b) {
    for (int i = 0; i < 3; i++)
        out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

static void turn(double *out, const double *quaternion, const double *a) {
    double once[3], twice[3];
    cross(once, quaternion + 1, a);
    cross(twice, quaternion + 1, once);
    for (int i = 0; i < 3; i++)
        out[i] = a[i] + 2 * (quaternion[0] * once[i] + twice[i]);
}

/* It would not be, with the wrong sign on the gyroscopic term. */
static void check_momentum_on_a_flat_street(int integrator) {
    const double inertia[3] = {0.3, 0.45, 0.6};
    struct trial trial =
        solved(BALL(FLAT, PLAIN, SPIN(1, 4, -2), {"ball_inertia_x", inertia[0]},
                    {"ball_inertia_y", inertia[1]}, {"ball_inertia_z", inertia[2]}, {"duration", 5},
                    {"integrator", integrator}, {"tolerance", 1e-12}),
               21);
    const double initial[3] = {(inertia[0] + 1) * 1, inertia[1] * 4, (inertia[2] + 1) * -2};
    for (size_t row = 0; row < 21; row++) {
        const double *u = trial_row(&trial, "u", row), *q = trial_row(&trial, "orientation", row);
        double spin[3], own[3];
        turn(spin, q, u);
        turn(own, q, (double[]){inertia[0] * u[0], inertia[1] * u[1], inertia[2] * u[2]});
        for (int i = 0; i < 3; i++)
            CHECK_NEAR(own[i] + (i == 1 ? 0 : spin[i]), initial[i], 1e-7);
    }
    trials_free(&trial, 1);
}

static void check_swings_in_the_bowl(int integrator) {
    const double k = 0.5, r = 3, x = 1e-3, period = 2 * M_PI * sqrt(1.4 * (2 / (k * k) - r) / 9.8);
    const struct trial swing = BALL(PLAIN, SPIN(0, 0, 0), {"street_amplitude", 0},
                                    {"street_frequency", k}, {"ball_radius", r}, {"initial_x", x},
                                    {"integrator", integrator}, {"tolerance", 1e-13});
    CHECK_NEAR(result_of(WITH(swing, {"duration", 3 * period}), "final_x"), x, 1e-6 * x);
    CHECK_NEAR(result_of(WITH(swing, {"duration", 3.25 * period}), "final_x"), 0, 1e-6 * x);
}

/* A plain ball on a flat street: 1.4 x'' = -a(t), or with damping alone, an exponential halt. */
static void check_shaking_and_damping(int integrator) {
    const double a = 2, w = 3, t = 4, m = 1.5, r = 2, c = 2.5;
    const struct trial plain = BALL(FLAT, PLAIN, SPIN(0, 0, 0), {"ball_mass", m}, {"duration", t},
                                    {"integrator", integrator}, {"tolerance", 1e-12});
    const struct trial shaken =
        WITH(plain, {"shake_acceleration", a}, {"shake_omega", w}, {"shake_azimuth", M_PI / 2});
    const double v = a / 1.4 * sin(w * t) / w;
    CHECK_NEAR(result_of(shaken, "final_z"), a / 1.4 * (cos(w * t) - 1) / (w * w), 1e-8);
    CHECK_NEAR(result_of(shaken, "work"), 0.7 * m * v * v, 1e-8);
    CHECK_NEAR(result_of(shaken, "friction_required"), a * 0.4 / 1.4 / 9.8, 1e-6);

    const struct trial damped = WITH(plain, {"initial_u1", 1}, {"ball_damping", c});
    const double inertia = 1.4 * m * r * r, left = exp(-c * t / inertia);
    CHECK_NEAR(result_of(damped, "final_u1"), left, 1e-8);
    CHECK_NEAR(result_of(damped, "dissipated"), inertia / 2 * (1 - left * left), 1e-8);
}

/* The explicit integrators are held to steps of a few damping times. */
static void check_heavy_damping(void) {
    const struct trial stiff = BALL({"ball_damping", 1e6}, {"max_steps", 20000});
    CHECK(solved(stiff, 0).status == STATUS_STEP_LIMIT);
    const struct trial bsimp = solved(WITH(stiff, {"integrator", INTEGRATOR_BSIMP}), 0);
    const struct trial msbdf = solved(WITH(stiff, {"integrator", INTEGRATOR_MSBDF}), 0);
    CHECK(bsimp.status == STATUS_OK && trial_result(&bsimp, "steps") < 200);
    CHECK(msbdf.status == STATUS_OK && trial_result(&msbdf, "steps") < 2000);
    CHECK_NEAR(trial_result(&bsimp, "final_x"), trial_result(&msbdf, "final_x"), 1e-7);
    /* It creeps at the torque of the observer's weight over the damping. */
    CHECK_NEAR(trial_result(&bsimp, "final_u3") * 1e6, -9.8 * 2 * (0.95 - 2 * 0.01), 0.02);
    CHECK(trial_result(&bsimp, "energy_error_max") < 1e-7);
}

/* A top that spins upright has components that are zero but for round-off. */
static void check_sleeping_top(int integrator) {
    const struct trial top =
        BALL(SPIN(0, 5, 0), {"street_amplitude", 0}, {"observer_x", 0}, {"observer_y", -0.9},
             {"duration", 2}, {"integrator", integrator});
    CHECK(result_of(top, "steps") < 300);
    CHECK_NEAR(result_of(top, "final_u2"), 5, 1e-7);
}

static void check_random_cases(gsl_rng *rng) {
    for (int i = 0; i < 40; i++) {
        const struct trial trial = WITH(ball_random(rng), {"kinematics", KINEMATICS_EXACT});
        struct trial peer =
            solved(WITH(trial, {"integrator", INTEGRATOR_RK8PD}, {"tolerance", 1e-12}), 9);
        for (enum isa isa = ISA_BASELINE; isa <= isa_best(); isa++) {
            struct trial native = trial;
            native.job.rows[SERIES_FRAMES] = 9;
            trials_solve(&native, 1, isa);
            const double error = trial_result(&native, "energy_error_max");
            CHECK(error < 1e-8);
            CHECK(trial_result(&native, "energy_error_rms") <= error);
            CHECK(trial_result(&native, "energy_error_final") ==
                  fabs(*trial_row(&native, "energy_error", 8)));
            CHECK(trial_result(&native, "final_x") == *trial_row(&native, "x", 8));
            for (size_t row = 0; row < 9; row++)
                for (int axis = 0; axis < 3; axis++)
                    CHECK_NEAR(trial_row(&native, "observer", row)[axis],
                               trial_row(&peer, "observer", row)[axis], 1e-6);
            trials_free(&native, 1);
        }
        trials_free(&peer, 1);
    }
}

/* No integrator knows a metre or a second. */
static void check_other_units(int integrator) {
    const struct trial trial = BALL({"shake_acceleration", 1}, {"ball_damping", 0.1},
                                    {"duration", 5}, {"integrator", integrator});
    const double x = result_of(WITH(trial, {"integrator", 0}, {"tolerance", 1e-14}), "final_x");
    /* One error can be small by chance, so that in metres is the largest at nearby tolerances. */
    double allowed = 0;
    for (int i = 5; i < 15; i++)
        allowed = fmax(allowed,
                       5 * fabs(result_of(WITH(trial, {"tolerance", i * 1e-11}), "final_x") - x));
    const double steps = result_of(trial, "steps"), factors[] = {1e-9, 1e-3, 1e6};
    for (size_t i = 0; i < COUNT_OF(factors); i++)
        for (size_t j = 0; j < COUNT_OF(factors); j++) {
            const struct trial other = solved(rescaled(trial, factors[i], factors[j]), 0);
            CHECK_NEAR(trial_result(&other, "final_x") / factors[i], x, allowed);
            CHECK_NEAR(trial_result(&other, "steps"), steps, 0.3 * steps);
        }
}

/* Equal inertias have formulas of their own, and keep a part of their turning as a twist. */
static void check_round_is_the_limit_of_uneven(gsl_rng *rng) {
    const char *results[] = {"final_u2", "final_qw", "final_qx", "final_qy", "final_qz"};
    for (int i = 0; i < 40; i++) {
        struct trial round =
            WITH(ball_random(rng), {"ball_inertia_x", 0.4}, {"ball_inertia_z", 0.4});
        if (i >= 20)
            round = WITH(rescaled(round, pow(10, gsl_ran_flat(rng, -3, 0)), 1), {"duration", 0.5},
                         {"observer_mass", pow(10, gsl_ran_flat(rng, -6, 2))});
        const struct trial uneven = WITH(round, {"ball_inertia_z", 0.4 + 1e-15});
        for (size_t r = 0; r < COUNT_OF(results); r++)
            CHECK_NEAR(result_of(round, results[r]), result_of(uneven, results[r]), 1e-6);
    }
}

static void check_street_profile(void) {
    const double A = -0.2, k = 0.4, b = 0.5, r = 0.7;
    struct trial trial =
        solved(BALL({"street_amplitude", A}, {"street_frequency", k}, {"street_bowl", b},
                    {"street_harmonics", 2}, {"ball_radius", r}),
               50);
    CHECK(trial.recorded[SERIES_STREET] == STREET_POINTS);
    const char *const names[2][3] = {{"x", "street_x", "street_profile_x"},
                                     {"z", "street_z", "street_profile_z"}};
    for (int axis = 0; axis < 2; axis++) {
        for (size_t row = 0; row < STREET_POINTS; row++) {
            const double phase = k * *trial_row(&trial, names[axis][1], row);
            CHECK_NEAR(*trial_row(&trial, names[axis][2], row),
                       b * phase * phase / 4 + A * sin(phase) + A / 2 * sin(2 * phase), 1e-13);
        }
        for (size_t row = 0; row < 50; row++) {
            const double s = *trial_row(&trial, names[axis][0], row);
            CHECK(s - r > *trial_row(&trial, names[axis][1], 0));
            CHECK(s + r < *trial_row(&trial, names[axis][1], STREET_POINTS - 1));
        }
    }
    trials_free(&trial, 1);
}

static int count_values(const struct trial *trial) {
    int count = 0;
    for (size_t i = 0; i < trial->model->result_count; i++)
        count += !isnan(trial->job.results[i]);
    return count;
}

static void check_refusal(struct trial trial, enum status status, const char *words) {
    char reason[MODEL_REASON_SIZE];
    CHECK(model_screen(trial.model, trial.job.params, reason) == status && strstr(reason, words));
    trial = solved(trial, 0);
    CHECK(trial.status == status && count_values(&trial) == 3);
}

static void check_statuses(int integrator) {
    const struct trial base = BALL({"integrator", integrator});
    check_refusal(WITH(base, {"ball_radius", 168}), STATUS_RADIUS_TOO_LARGE, "167.65");
    check_refusal(WITH(base, {"ball_radius_ratio", 1}), STATUS_RADIUS_TOO_LARGE, "167.65");
    check_refusal(WITH(base, FLAT, {"ball_radius_ratio", 0.5}), STATUS_INVALID, "flat");
    check_refusal(WITH(base, {"observer_x", 0}, {"observer_z", -1}), STATUS_INVALID, "observer");

    struct trial endless = solved(WITH(base, PLAIN, {"duration", 1e9}, {"max_steps", 50}), 5);
    CHECK(endless.status == STATUS_STEP_LIMIT && trial_result(&endless, "steps") == 50);
    CHECK(count_values(&endless) == 4 && endless.recorded[SERIES_FRAMES] == 1);
    trials_free(&endless, 1);
    const struct trial cut = solved(WITH(base, {"duration", 1e9}, {"max_steps", 500}), 0);
    CHECK(cut.status == STATUS_STEP_LIMIT && count_values(&cut) == 5);
    CHECK_NEAR(trial_result(&cut, "liftoff_time"), result_of(base, "liftoff_time"), 1e-9);
    const struct trial overflows = solved(WITH(base, {"initial_u1", 1e200}), 0);
    CHECK(overflows.status == STATUS_DIVERGED && count_values(&overflows) == 4);

    const struct trial short_run = WITH(base, {"duration", 1});
    const double steps = result_of(short_run, "steps");
    CHECK(solved(WITH(short_run, {"max_steps", steps}), 0).status == STATUS_OK);

    const struct trial still = WITH(base, SPIN(0, 0, 0), {"gravity", 0});
    CHECK(result_of(still, "energy_error_max") == 0 && result_of(still, "energy_spread") == 0);
    CHECK(result_of(still, "friction_required") == 0 && isnan(result_of(still, "liftoff_time")));
}

/* Whatever the size of one parameter, a case ends, and is ok only with real results. */
static void check_extreme_values(int integrator) {
    const struct trial base = BALL({"integrator", integrator}, {"duration", 0.1}, {"max_steps", 60},
                                   {"shake_acceleration", 1}, {"lyapunov", 1}, {"tolerance", 1e-6});
    const double sizes[] = {5e-324, 1e-160, 1e-20, 1e20, 1e160, 1.7e308};
    for (size_t p = 0; p < base.model->param_count; p++) {
        const struct param *param = &base.model->params[p];
        for (size_t i = 0; i < COUNT_OF(sizes) && isinf(param->range.max); i++) {
            struct trial trial = solved(WITH(base, {param->name, sizes[i]}), 3);
            const bool ok = trial.status == STATUS_OK;
            const bool lifted = ok && !isnan(trial_result(&trial, "liftoff_time"));
            const int only_if_free = 8, only_off_curve = 1;
            const int expected =
                (int)trial.model->result_count - only_if_free - only_off_curve - !lifted;
            if (!CHECK(trial.status != STATUS_PENDING) ||
                !CHECK(ok ? count_values(&trial) == expected && trial.recorded[SERIES_FRAMES] == 3
                          : count_values(&trial) <= 4 + (trial.status == STATUS_STEP_LIMIT)))
                fprintf(stderr, "    %s %g, integrator %d\n", param->name, sizes[i], integrator);
            trials_free(&trial, 1);
        }
    }
}

int main(void) {
    for (int integrator = 0; integrator < INTEGRATORS; integrator++) {
        check_momentum_on_a_flat_street(integrator);
        check_swings_in_the_bowl(integrator);
        check_shaking_and_damping(integrator);
        check_statuses(integrator);
        check_extreme_values(integrator);
        check_sleeping_top(integrator);
        check_other_units(integrator);
    }
    check_heavy_damping();
    check_street_profile();
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    check_random_cases(rng);
    check_round_is_the_limit_of_uneven(rng);
    gsl_rng_free(rng);
    return check_report();
}
