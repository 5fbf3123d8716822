/* The free ball against closed forms, with every integrator, from millimetres to metres. */
#include "unit/ball_cases.h"

#define FREE                                                                                       \
    { "contact", CONTACT_FREE }

static const double g = 9.8;

/* A solid ball of radius r on a flat street. */
static struct trial solid(int integrator, double r) {
    return BALL(FLAT, PLAIN, FREE, SPIN(0, 0, 0), {"ball_radius", r}, {"integrator", integrator},
                {"tolerance", 1e-11});
}

static void check_skid(int integrator, double r) {
    const double v = 3 * sqrt(r), mu = 0.3, until = 2 * v / (7 * mu * g);
    struct trial t = solved(WITH(solid(integrator, r), {"friction", mu}, {"initial_vx", 0.6 * v},
                                 {"initial_vz", -0.8 * v}, {"duration", 4 * until}),
                            6);
    CHECK_NEAR(trial_result(&t, "slip_fraction"), 0.25, 1e-9);
    CHECK(trial_result(&t, "slip_time") == 0 && trial_result(&t, "friction_required") == mu);
    CHECK(trial_result(&t, "flight_fraction") == 0 && isnan(trial_result(&t, "liftoff_time")));
    CHECK_NEAR(trial_result(&t, "dissipated"), v * v / 7, 1e-9 * v * v);
    CHECK(*trial_row(&t, "mode", 1) == MODE_SLIDES && *trial_row(&t, "mode", 2) == MODE_ROLLS);
    CHECK_NEAR(*trial_row(&t, "slip", 1), 0.2 * v, 1e-9 * v);
    CHECK_NEAR(trial_row(&t, "velocity", 5)[0], 0.6 * v * 5 / 7, 1e-9 * v);
    CHECK_NEAR(trial_row(&t, "omega", 5)[0] * r, -0.8 * v * 5 / 7, 1e-9 * v);
    trials_free(&t, 1);
}

static void check_rough_elastic_bounce(int integrator, double r) {
    const double v = sqrt(r), turning = -2 * v,
                 fall = sqrt(2 * r / g); /* rolling has v = turning */
    struct trial t = solved(WITH(solid(integrator, r), {"friction", 10}, {"restitution", 1},
                                 {"initial_height", r}, {"initial_vx", v},
                                 {"initial_u3", -turning / r}, {"duration", 2 * fall}),
                            2);
    CHECK_NEAR(trial_row(&t, "velocity", 1)[0], (3 * v + 4 * turning) / 7, 1e-9 * v);
    CHECK_NEAR(-trial_row(&t, "omega", 1)[2] * r, (10 * v - 3 * turning) / 7, 1e-9 * v);
    CHECK_NEAR(*trial_row(&t, "clearance", 1), r, 1e-9 * r);
    CHECK_NEAR(*trial_row(&t, "impact_time", 0), fall, 1e-10 * fall);
    CHECK_NEAR(trial_result(&t, "impulse_max"), 2 * g * fall, 1e-9 * g * fall);
    CHECK_NEAR(trial_result(&t, "dissipated"), 0, 1e-12 * g * r);
    CHECK(trial_result(&t, "bounces") == 1 && trial_result(&t, "flight_fraction") == 1);
    CHECK(trial_result(&t, "reaction_max") == 0 && trial_result(&t, "normal_force_min") == 0);
    trials_free(&t, 1);
}

static void check_chatter(int integrator, double r, double e) {
    const double fall = sqrt(2 * r / g), rest = fall * (1 + e) / (1 - e);
    /* msbdf makes an error of its whole tolerance even on a parabola, and the last bounces are low.
     */
    const double tolerance = integrator == INTEGRATOR_MSBDF ? 1e-15 : 1e-10;
    const struct trial t =
        solved(WITH(solid(integrator, r), {"restitution", e}, {"tolerance", tolerance},
                    {"initial_height", r}, {"duration", 2 * rest}),
               0);
    /* The bounces end at the speed that would rise by 1e-11 radii. */
    CHECK_NEAR(trial_result(&t, "flight_fraction"), 0.5, 5e-6);
    CHECK_NEAR(trial_result(&t, "bounces"), e > 0 ? 0.5 * log(1e-11) / log(e) + 0.5 : 1, 0.501);
    CHECK_NEAR(trial_result(&t, "dissipated"), g * r, 1e-8 * g * r);
    CHECK_NEAR(trial_result(&t, "clearance_max"), r, 1e-12 * r);
    CHECK_NEAR(trial_result(&t, "reaction_max"), g, 1e-12);
}

static void check_sideways_shaking(int integrator, double r) {
    const double mu = 0.2, limit = 3.5 * mu * g, w = 2 / sqrt(r), T = M_PI / w;
    const struct trial shaken = WITH(solid(integrator, r), {"friction", mu}, {"shake_omega", w},
                                     {"shake_phase", -M_PI_2}, {"duration", T});
    const struct trial rolls = solved(WITH(shaken, {"shake_acceleration", 0.99999 * limit}), 0);
    CHECK(trial_result(&rolls, "slip_fraction") == 0 && isnan(trial_result(&rolls, "slip_time")));
    CHECK_NEAR(trial_result(&rolls, "final_x"), -5.0 / 7 * 0.99999 * limit * T / w, 1e-8 * r);
    for (int i = 0; i < 2; i++) {
        const double over = i ? 1.00001 : 2;
        CHECK_NEAR(w * result_of(WITH(shaken, {"shake_acceleration", over * limit}), "slip_time"),
                   asin(1 / over), 1e-7);
    }
}

static void check_upward_shaking(int integrator, double r) {
    const double w = 30 / sqrt(r);
    const struct trial shaken = WITH(solid(integrator, r), {"shake_elevation", M_PI_2},
                                     {"shake_omega", w}, {"duration", 20 / w});
    const struct trial touches = solved(WITH(shaken, {"shake_acceleration", g}), 0);
    CHECK(isnan(trial_result(&touches, "liftoff_time")) &&
          isnan(trial_result(&touches, "slip_time")));
    for (int contact = CONTACT_GLUED; contact <= CONTACT_FREE; contact++) {
        const struct trial lifts = WITH(shaken, {"shake_acceleration", 1.25 * g},
                                        {"contact", contact}, {"stop_at", STOP_AT_LIFTOFF});
        struct trial t = solved(lifts, 21);
        CHECK(t.status == STATUS_OK && t.recorded[SERIES_FRAMES] == 3);
        CHECK_NEAR(w * trial_result(&t, "final_time"), acos(-0.8), 1e-8);
        CHECK(trial_result(&t, "liftoff_time") == trial_result(&t, "final_time"));
        CHECK(trial_result(&t, "normal_force_min") == 0 && isnan(trial_result(&t, "slip_time")));
        trials_free(&t, 1);
        t = solved(WITH(lifts, {"shake_phase", M_PI}), 21);
        CHECK(t.status == STATUS_OK && t.recorded[SERIES_FRAMES] == 1);
        CHECK(trial_result(&t, "final_time") == 0 && trial_result(&t, "liftoff_time") == 0);
        trials_free(&t, 1);
    }
}

/* Over the last bounces, how much one flight's length differs from a period. */
static double period_mismatch(int integrator, double r, double gamma) {
    const double e = 0.5, w = 30 / sqrt(r), first = M_PI * (1 - e) / (1 + e), period = 2 * M_PI / w;
    struct trial t =
        solved(WITH(solid(integrator, r), {"shake_elevation", M_PI_2}, {"shake_omega", w},
                    {"shake_acceleration", gamma * g}, {"shake_phase", M_PI - asin(first / gamma)},
                    {"initial_vy", 1.0001 * 2 * M_PI * e * g / ((1 + e) * w)},
                    {"duration", 300.5 * period}),
               2);
    CHECK(trial_result(&t, "bounces") == 300);
    const double flight = *trial_row(&t, "impact_time", 299) - *trial_row(&t, "impact_time", 298);
    trials_free(&t, 1);
    return fabs(flight / period - 1);
}

static void check_period_doubling(int integrator, double r) {
    CHECK(period_mismatch(integrator, r, 1.1) < 1e-7);
    CHECK(period_mismatch(integrator, r, 1.526824 - 0.003) < 1e-5);
    CHECK(period_mismatch(integrator, r, 1.526824 + 0.003) > 1e-3);
}

/* The angular momentum about the centre of mass, along the line from that to the contact point. */
static double jellett(const struct trial *t, size_t row, double r, double share, double offset) {
    const double *centre = trial_row(t, "centre", row), *observer = trial_row(t, "observer", row);
    const double *w = trial_row(t, "omega", row);
    double d[3], lever[3], dw = 0, d_lever = 0, w_lever = 0;
    for (int i = 0; i < 3; i++) {
        d[i] = (observer[i] - centre[i]) / r;
        lever[i] = (i == 1) + share * d[i];
        dw += d[i] * w[i], d_lever += d[i] * lever[i], w_lever += w[i] * lever[i];
    }
    return (0.4 + share * offset * offset) * w_lever - share * dw * d_lever;
}

static void check_tippe_top(int integrator, double r, double height) {
    enum {
        FRAMES = 101
    };
    const double spin = 25 / sqrt(r), offset = 0.4, mass = 0.5;
    struct trial t =
        solved(WITH(solid(integrator, r), SPIN(1 / sqrt(r), spin, 0), {"observer_mass", mass},
                    {"observer_x", 0}, {"observer_y", -offset}, {"initial_q1", 0.3},
                    {"initial_vx", 0}, {"initial_vz", 0}, {"initial_height", height * r},
                    {"friction", 0.3}, {"duration", 5 * sqrt(r)}),
               FRAMES);
    const double share = mass / (1 + mass), first = jellett(&t, 0, r, share, offset);
    for (size_t row = 1; row < FRAMES; row++)
        CHECK_NEAR(jellett(&t, row, r, share, offset), first, 1e-7 * first);
    CHECK(trial_result(&t, "slip_fraction") > 0.1 &&
          (trial_result(&t, "bounces") > 5) == (height > 0));
    trials_free(&t, 1);
}

/* The ball flies level, without gravity, along the crests of a street: it clips the first by
 * `depth` radii, or clears them all. At its start it is over a hollow. */
static void check_graze(int integrator, double r, double phase, double depth) {
    const double k = 2 / r, A = 0.1 * r, z = M_PI_2 / k, x = phase / k;
    const double slope = A * k * cos(phase), lift = r / hypot(1, slope);
    const double height = A + r - depth * r - (A * sin(phase) + lift);
    const struct trial t = solved(
        WITH(solid(integrator, r), {"gravity", 0}, {"street_amplitude", A}, {"street_frequency", k},
             {"initial_x", x}, {"initial_z", z}, {"initial_height", height}, {"initial_vx", 7 * r},
             {"initial_vy", 0}, {"initial_vz", 0}, {"duration", depth > 0 ? 0.6 : 3}),
        0);
    CHECK(t.status == STATUS_OK && trial_result(&t, "bounces") == (depth > 0));
}

static void check_free_equals_glued(gsl_rng *rng) {
    int compared = 0;
    for (int i = 0; i < SET_SIZE(200, 24); i++) {
        const struct trial glued =
            solved(WITH(ball_random(rng), {"kinematics", KINEMATICS_EXACT}, {"lyapunov", 1}), 0);
        if (!(trial_result(&glued, "friction_required") < 0.69))
            continue;
        const struct trial free = solved(WITH(glued, FREE, {"friction", 0.7}), 0);
        for (size_t r = 0; r < free.model->result_count; r++)
            if (!isnan(glued.job.results[r]) && !CHECK(free.job.results[r] == glued.job.results[r]))
                fprintf(stderr, "    %s\n", free.model->results[r].name);
        CHECK(trial_result(&free, "flight_fraction") + trial_result(&free, "slip_fraction") == 0);
        compared++;
    }
    CHECK(compared > SET_SIZE(50, 5));
}

/* The default ball with its observer level with the centre, or at the worst angle for a jam. */
static void check_jam(int integrator) {
    const struct trial skids = BALL(FLAT, FREE, SPIN(0, 0, 0), {"integrator", integrator},
                                    {"initial_vx", -3}, {"duration", 1e-3});
    double least = INFINITY;
    for (int i = 0; i < 30; i++) {
        /* Sliding toward -x, it jams once friction is above W_nn / |W_nt|. */
        const double angle = 0.05 * i, a = 0.475 * cos(angle), b = 1 + 0.475 * sin(angle);
        const double J = 0.4 + 0.5 * 0.95 * 0.95, critical = (0.5 + a * a / J) / (a * b / J);
        const struct trial turned = WITH(skids, {"initial_q3", angle});
        CHECK(result_of(WITH(turned, {"friction", 1.01 * critical}), "jams") == 1);
        CHECK(result_of(WITH(turned, {"friction", 0.9 * critical}), "jams") == 0);
        least = fmin(least, critical);
    }
    CHECK_NEAR(least, 1.165, 2e-3);
}

static void check_impact_at_the_start(int integrator) {
    const struct trial t =
        solved(WITH(solid(integrator, 1), {"initial_vy", -2}, {"duration", 0.1}), 0);
    CHECK_NEAR(trial_result(&t, "energy_initial"), g + 2, 1e-14);
    CHECK_NEAR(trial_result(&t, "dissipated"), 1.5, 1e-14);
    CHECK(trial_result(&t, "bounces") == 1 && trial_result(&t, "liftoff_time") == 0);
}

static struct trial bumpy(int integrator) {
    return BALL(FREE, {"street_amplitude", 0.2}, {"street_frequency", 1}, {"street_bowl", 0.05},
                {"ball_radius", 0.5}, {"integrator", integrator});
}

/* Each has a guard that lingers at zero, where a slide lifts off or begins. Creeping past it takes
 * thousands of steps. */
static void check_lingering_guards(int integrator) {
    const struct trial plain = BALL(FREE, {"restitution", 0}, {"integrator", integrator});
    const struct trial cases[] = {
        WITH(bumpy(integrator), {"friction", 0.05}, {"restitution", 0}, {"observer_mass", 0.3},
             {"initial_u1", 0}, {"initial_u3", 12}, {"duration", 4}),
        WITH(bumpy(integrator), {"friction", 0.3}, {"duration", 3}),
        WITH(bumpy(integrator), {"friction", 1e6}, {"observer_mass", 100}, {"duration", 6}),
        WITH(plain, {"friction", 0.2}, {"street_amplitude", 0.5}, {"duration", 8}),
        WITH(plain, {"friction", 0.05}, {"street_amplitude", 0.015}, {"duration", 2}),
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct trial limited = WITH(cases[i], {"max_steps", 3000});
        for (int digits = 4; digits <= SET_SIZE(10, 5); digits++)
            if (!CHECK(solved(WITH(limited, {"tolerance", pow(10, -digits)}), 0).status ==
                       STATUS_OK))
                fprintf(stderr, "    case %zu at 1e-%d\n", i, digits);
    }
}

/* A slide from no slip, whose heading starts out singular and has no friction to settle it. */
static void check_slide_on_ice(int integrator) {
    const struct trial ice =
        WITH(bumpy(integrator), {"friction", 0}, {"initial_u3", 0}, {"duration", 6});
    for (int digits = 5; digits <= 9; digits += 2) {
        const double tolerance = pow(10, -digits);
        const double error = (integrator == INTEGRATOR_MSBDF ? 1000 : 50) * tolerance;
        const struct trial t = solved(WITH(ice, {"tolerance", tolerance}), 0);
        CHECK_NEAR(trial_result(&t, "energy_error_max"), 0, error);
        CHECK_NEAR(trial_result(&t, "final_x"), -1.16770637, 10 * error);
    }
}

int main(void) {
    for (int integrator = 0; integrator < INTEGRATORS; integrator++) {
        const int failed = checks_failed;
        for (int size = 0; size < 2; size++) {
            const double r = size ? 2 : 1e-3;
            check_skid(integrator, r);
            check_rough_elastic_bounce(integrator, r);
            check_chatter(integrator, r, 0);
            check_chatter(integrator, r, size ? 0.5 : 0.95);
            check_sideways_shaking(integrator, r);
            check_upward_shaking(integrator, r);
            check_tippe_top(integrator, r, size);
            for (int i = 0; i < (integrator ? 4 : SET_SIZE(100, 10)); i++)
                check_graze(integrator, r, -2.5 + 0.03 * i, i % 2 ? 1e-6 : -1e-6);
        }
        if (integrator < SET_SIZE(INTEGRATORS, 1))
            check_period_doubling(integrator, integrator % 2 ? 1e-3 : 1);
        check_jam(integrator);
        check_impact_at_the_start(integrator);
        check_slide_on_ice(integrator);
        if (integrator <= INTEGRATOR_RK8PD)
            check_lingering_guards(integrator);
        if (checks_failed > failed)
            fprintf(stderr, "    with integrator %d\n", integrator);
    }
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    check_free_equals_glued(rng);
    gsl_rng_free(rng);
    return check_report();
}
