/* The die with friction, against closed forms. */
#include "unit/check.h"
#include "unit/cup_cases.h"

static const double G = 9.81;

/* A die of this size lies flat in the middle of a still, moved cup that is 40 sizes wide. */
static struct trial lying(double size, double friction) {
    return CUP({"drive", 1}, {"shake_acceleration", 0}, {"friction", friction}, {"restitution", 0},
               {"die_size", size}, {"cup_width", 40 * size}, {"cup_height", 4 * size},
               {"initial_die_y", -1.5 * size}, {"initial_die_angle", 0});
}

static double place_in_cup(const struct trial *t) {
    return trial_result(t, "final_die_x") - trial_result(t, "final_cup_x");
}

static void test_pushed(double size, double mu) {
    const double v = sqrt(G * size), stop = v / (mu * G);
    const struct trial t =
        cup_solved(VARY(lying(size, mu), {"initial_die_vx", v}, {"duration", 4 * stop}));
    CHECK_NEAR(trial_result(&t, "rest_time") / stop, 1, 1e-9);
    CHECK_NEAR(place_in_cup(&t) / (v * stop / 2), 1, 1e-12);
    CHECK_NEAR(trial_result(&t, "slip_fraction"), 0.25, 1e-9);
    CHECK_NEAR(trial_result(&t, "dissipated") / (v * v / 2), 1, 1e-12);
    CHECK(trial_result(&t, "final_die_vx") == 0 && trial_result(&t, "impacts") == 0);
    CHECK(trial_result(&t, "final_tilt") < 1e-12 && trial_result(&t, "jams") == 0);
}

static struct trial tilted(double size, double mu, double angle, double duration) {
    return cup_solved(VARY(lying(size, mu), {"initial_cup_angle", angle},
                           {"initial_die_angle", angle}, {"initial_die_x", 1.5 * size * sin(angle)},
                           {"initial_die_y", -1.5 * size * cos(angle)}, {"duration", duration}));
}

static void test_tilted(double size, double mu) {
    const double time = sqrt(size / G);
    const struct trial holds = tilted(size, mu, atan(mu) * (1 - 1e-6), 1e9);
    CHECK(trial_result(&holds, "rest_time") == 0 && trial_result(&holds, "slip_fraction") == 0);
    CHECK(trial_result(&holds, "steps") <= 2);
    for (int digits = 2; digits <= 6; digits += 2) {
        const double angle = atan(mu) * (1 + pow(10, -digits)),
                     a = G * (sin(angle) - mu * cos(angle));
        const struct trial t = tilted(size, mu, angle, time);
        CHECK_NEAR(trial_result(&t, "final_die_vx") / (-a * time * cos(angle)), 1, 1e-8);
        CHECK(isnan(trial_result(&t, "rest_time")));
        CHECK(trial_result(&t, "final_cup_angle") == angle);
    }
}

/* The cup's acceleration is a sin(omega t). */
static struct trial swayed(double size, double mu, double a, double omega, double duration) {
    return cup_solved(VARY(lying(size, mu), {"shake_acceleration", a}, {"shake_omega", omega},
                           {"shake_phase", -M_PI_2}, {"duration", duration}));
}

static void test_shaken(double size, double mu) {
    const double omega = sqrt(G / size), limit = fmin(mu, 1) * G;
    const struct trial holds = swayed(size, mu, limit * (1 - 1e-6), omega, 1e6 / omega);
    CHECK(trial_result(&holds, "rest_time") == 0 && trial_result(&holds, "steps") <= 2);

    const double a = 1.2 * limit, start = asin(limit / a), end = 1.5;
    const struct trial before = swayed(size, mu, a, omega, start * (1 - 1e-6) / omega);
    CHECK(trial_result(&before, "rest_time") == 0);
    const struct trial t = swayed(size, mu, a, omega, end / omega);
    const double slip = trial_result(&t, "final_die_vx") - trial_result(&t, "final_cup_vx");
    if (mu < 1) {
        const double want = (limit * (end - start) + a * (cos(end) - cos(start))) / omega;
        CHECK_NEAR(slip / want, 1, 1e-9);
        CHECK_NEAR(trial_result(&t, "slip_fraction"), 1 - start / end, 1e-8);
        CHECK(trial_result(&t, "final_tilt") < 1e-12);
    } else {
        /* It tips about its rear corner: 2/3 size angle'' = (a sin(omega t) - g) / 2 at first. */
        const double early = start + 0.01;
        const struct trial tips = swayed(size, mu, a, omega, early / omega);
        const double want = 0.75 / size * (a * (cos(start) - cos(early)) - G * 0.01) / omega;
        CHECK_NEAR(trial_result(&tips, "final_die_spin") / want, 1, 1e-3);
        CHECK(trial_result(&tips, "slip_fraction") == 0);
    }
}

/* On its corner 0, which lies on the bottom at x = 0, turning about it at this rate. */
static struct trial on_corner(struct trial t, double angle, double spin, double slip) {
    const double size = trial_param(&t, "die_size"), r = size * M_SQRT1_2;
    const double x = r * cos(angle + M_PI_4), y = r * sin(angle + M_PI_4);
    return VARY(t, {"initial_die_angle", angle}, {"initial_die_x", x},
                {"initial_die_y", y - 2 * size}, {"initial_die_vx", slip - spin * y},
                {"initial_die_vy", spin * x}, {"initial_die_spin", spin});
}

static void test_falls_flat(double size, double mu) {
    const double spin = -0.5 * sqrt(G / size), angle = 1e-7;
    const struct trial t = cup_solved(
        VARY(on_corner(lying(size, mu), angle, spin, 0), {"duration", -2 * angle / spin}));
    CHECK(trial_result(&t, "impacts") == 1);
    CHECK_NEAR(trial_result(&t, "final_die_spin") / spin, 0.25, 1e-5);
    CHECK(trial_result(&t, "slip_fraction") == 0);
}

/* A corner that slides ahead of the centre, which is at (x, y) from it, has no finite force once
 * 1 + 6 (x^2 + mu x y) / size^2 is negative. That first happens at mu = 4/3 and y = -2 x. */
static void test_jam(double size) {
    const double v = sqrt(G * size), angle = atan2(2, -1) - M_PI_4;
    for (int side = -1; side <= 1; side += 2) {
        const double mu = 4. / 3 * (1 + side * 1e-3);
        const struct trial t = cup_solved(
            VARY(on_corner(lying(size, mu), angle, 0, v), {"duration", 1e-9 * size / v}));
        CHECK(t.status == STATUS_OK && trial_result(&t, "jams") == (side > 0));
        /* The impulse stops the corner, and keeps the angular momentum about it. */
        const double spin = -v * sqrt(0.4) / (2. / 3 * size);
        CHECK_NEAR(trial_result(&t, "final_die_spin") / spin, side > 0, 1e-5);
        CHECK(trial_result(&t, "energy_error_max") < 1e-12);
    }
}

/* Newton's law of restitution with friction would gain 16% here. */
static void test_no_gain(void) {
    const double angle = atan2(2, -1) - M_PI_4;
    const struct trial t = cup_solved(VARY(on_corner(lying(1, 1), angle, 0, 0),
                                           {"initial_die_vx", -0.5}, {"initial_die_vy", -1},
                                           {"restitution", 1}, {"gravity", 0}, {"duration", 1e-6}));
    const double vx = trial_result(&t, "final_die_vx"), vy = trial_result(&t, "final_die_vy");
    const double after = (vx * vx + vy * vy + pow(trial_result(&t, "final_die_spin"), 2) / 6) / 2;
    CHECK(trial_result(&t, "impacts") == 1 && after <= 0.625 * (1 + 1e-14));
    CHECK_NEAR(trial_result(&t, "dissipated"), 0.625 - after, 1e-14);
}

/* A moved cup follows its law and then coasts, whatever the die does. */
static void test_hand_stops(void) {
    const double a = 30, omega = 7, stop = 1.3, end = 1e6;
    const struct trial t = cup_solved(CUP({"drive", 1}, {"friction", 0.3}, {"restitution", 0.5},
                                          {"shake_acceleration", a}, {"shake_omega", omega},
                                          {"shake_duration", stop}, {"duration", end}));
    const double v = a / omega * sin(omega * stop);
    const double x = a / (omega * omega) * (1 - cos(omega * stop)) + v * (end - stop);
    CHECK_NEAR(trial_result(&t, "final_cup_vx"), v, 1e-13);
    CHECK_NEAR(trial_result(&t, "final_cup_x") / x, 1, 1e-13);
    CHECK(trial_result(&t, "final_cup_y") == 0 && trial_result(&t, "final_cup_angle") == 0);
    CHECK(trial_result(&t, "rest_time") > stop && trial_result(&t, "rest_time") < 10);
    const struct trial brief = cup_solved(VARY(t, {"duration", 10}));
    CHECK(trial_result(&brief, "steps") == trial_result(&t, "steps"));
    CHECK(cup_solved(VARY(t, {"initial_cup_spin", 1})).status == STATUS_INVALID);
}

/* The momentum of cup and die grows by the force's integral until it stops. */
static void test_force_stops(void) {
    const struct trial t = cup_solved(
        CUP({"friction", 0.4}, {"restitution", 0.6}, {"shake_duration", 0.9}, {"duration", 3}));
    CHECK_NEAR(10 * trial_result(&t, "final_cup_vx") + trial_result(&t, "final_die_vx"),
               100. / 5 * sin(5 * 0.9), 1e-12);
    const struct trial at_stop = cup_solved(VARY(t, {"duration", 0.9}));
    CHECK_NEAR(trial_result(&t, "work"), trial_result(&at_stop, "work"), 1e-9);
}

static struct trial small_throw(double friction, double restitution) {
    return CUP({"drive", 1}, {"cup_width", 0.07}, {"cup_height", 0.09}, {"die_size", 0.016},
               {"die_mass", 0.004}, {"friction", friction}, {"restitution", restitution},
               {"max_steps", 20000});
}

/* A die that lands almost flat on a slope, where it neither gains nor loses speed, stops rattling
 * and slides. */
static void test_rattle_ends(double mu, double restitution) {
    for (int k = -10; k <= 10; k++) {
        const struct trial t = cup_solved(VARY(small_throw(mu, restitution), {"cup_width", 2},
                                               {"initial_die_y", -0.0369}, {"initial_die_vx", 0.5},
                                               {"initial_die_angle", 5e-4 * k}, {"shake_omega", 0},
                                               {"shake_acceleration", -mu * G}, {"duration", 1}));
        if (!CHECK(trial_result(&t, "impacts") < 3000 && trial_result(&t, "slip_fraction") > 0.8))
            describe(&t);
    }
}

/* At the critical friction, and at a huge one, throws end like any others. */
static void test_awkward_friction(gsl_rng *rng, double mu) {
    for (int i = 0; i < 300; i++) {
        struct trial t =
            VARY(small_throw(mu, 0), {"shake_omega", 25}, {"shake_duration", 0.5}, {"duration", 3});
        maybe_set(&t, rng, 1, "initial_die_angle", 0, 1.5);
        maybe_set(&t, rng, 1, "initial_die_vx", -0.5, 0.5);
        maybe_set(&t, rng, 1, "initial_die_spin", -30, 30);
        maybe_set(&t, rng, 1, "shake_elevation", 0, 1.5);
        maybe_set(&t, rng, 1, "shake_acceleration", 10, 35);
        t = cup_solved(t);
        if (!CHECK(trial_result(&t, "rest_time") >= 0 &&
                   trial_result(&t, "energy_error_max") < 1e-6))
            describe(&t);
    }
}

int main(void) {
    static const double SIZES[] = {0.005, 0.016, 0.5, 3};
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        for (int k = 0; k < 3; k++) {
            const double mu = (double[]){0.05, 0.3, 0.9}[k];
            test_pushed(SIZES[i], mu);
            test_tilted(SIZES[i], mu);
            test_shaken(SIZES[i], mu);
            test_shaken(SIZES[i], 1 + mu);
            test_falls_flat(SIZES[i], 0.6 + mu);
        }
        test_jam(SIZES[i]);
    }
    test_rattle_ends(0.8, 0.5);
    test_rattle_ends(0.75, 0.5);
    test_rattle_ends(0.55, 0.7);
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    static const double AWKWARD[] = {4. / 3, 1.3334, 1e6, 1e9};
    for (size_t i = 0; i < COUNT_OF(AWKWARD); i++)
        test_awkward_friction(rng, AWKWARD[i]);
    gsl_rng_free(rng);
    test_no_gain();
    test_hand_stops();
    test_force_stops();
    return check_report();
}
