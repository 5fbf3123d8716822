/* Lasting contact against closed forms, and against Moreau's time-stepping scheme. */
#include "unit/check.h"
#include "unit/cup_cases.h"

static void test_flat_drop(void) {
    const struct trial drop = CUP({"cup_height", 2.5}, {"initial_die_angle", 0}, {"gravity", 9.8},
                                  {"shake_force", 0}, {"restitution", 0.5}, {"duration", 5});
    const struct trial t = cup_solved(drop);
    const double rest = trial_result(&t, "first_contact_time");
    CHECK_NEAR(rest, 1.35526, 1e-4);
    CHECK_NEAR(trial_result(&t, "contact_fraction"), 1 - rest / 5, 1e-12);
    CHECK_NEAR(trial_result(&t, "dissipated"), 9.8 * 10 / 11, 1e-9);

    static const double RESTITUTIONS[] = {0, 0.1, 0.8};
    for (size_t i = 0; i < COUNT_OF(RESTITUTIONS); i++) {
        const double e = RESTITUTIONS[i];
        const struct trial other = cup_solved(VARY(drop, {"restitution", e}));
        CHECK_NEAR(trial_result(&other, "first_contact_time"), sqrt(2 / 9.8) * (1 + e) / (1 - e),
                   1e-4);
    }

    /* The threshold scales with the problem: the same drop in other units has the same bounces. */
    static const double SCALES[] = {1e-6, 1e6};
    for (size_t i = 0; i < COUNT_OF(SCALES); i++) {
        const double k = SCALES[i];
        const struct trial scaled =
            cup_solved(VARY(drop, {"cup_width", 2 * k}, {"cup_height", 2.5 * k},
                            {"die_size", 0.5 * k}, {"gravity", 9.8 / k}, {"duration", 5 * k}));
        CHECK_NEAR(trial_result(&scaled, "first_contact_time") / k, rest, 1e-7);
        CHECK(trial_result(&scaled, "impacts") == trial_result(&t, "impacts"));
    }
}

/* Each bounce loses so little that any bias in its height would keep the die up for ever. */
static void test_nearly_elastic_drop(void) {
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    for (int i = 0; i < 5; i++) {
        const double k = i ? log_between(rng, 1e-3, 1) : 1, e = i < 4 ? 0.9999 : 0.99999;
        const double height = i ? k * between(rng, 1, 4) : 2, fall = sqrt((height - k / 2) / 9.81);
        const double rest = fall * (1 + e) / (1 - e);
        const struct trial t =
            cup_solved(CUP({"cup_width", 2 * k}, {"cup_height", height}, {"die_size", k / 2},
                           {"initial_die_angle", 0}, {"shake_force", 0}, {"restitution", e},
                           {"duration", 1.023 * rest}, {"max_steps", 100 / (1 - e)}));
        CHECK_NEAR(trial_result(&t, "first_contact_time"), rest, 1e-5 * rest);
        CHECK(trial_result(&t, "impacts") < 15 / (1 - e));
    }
    gsl_rng_free(rng);
}

/* What an inelastic impact leaves of a speed is round-off, and hits nothing again. */
static void test_weightless_stop(void) {
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    for (int i = 0; i < 200; i++) {
        const double k = i ? log_between(rng, 1e-3, 2) : 1, v = i ? log_between(rng, 1e-3, 1e2) : 1;
        const double angle = i % 2 ? between(rng, -M_PI, M_PI) : 0;
        const struct trial t = cup_solved(
            CUP({"shake_force", 0}, {"gravity", 0}, {"restitution", 0}, {"cup_width", 2 * k},
                {"cup_height", 2 * k}, {"die_size", k / 2}, {"initial_cup_angle", angle},
                {"initial_die_angle", angle}, {"initial_die_vx", v * cos(angle)},
                {"initial_die_vy", v * sin(angle)}, {"duration", 25 * k / v * pow(10, i % 4)}));
        CHECK(t.status == STATUS_OK && trial_result(&t, "impacts") == 1);
        CHECK_NEAR(trial_result(&t, "final_die_vx"), v * cos(angle) / 11, 1e-13 * v);
        CHECK_NEAR(trial_result(&t, "dissipated"), v * v * 5 / 11, 1e-13 * v * v);
    }
    gsl_rng_free(rng);
}

static void test_step_limit_keeps_first_times(void) {
    const struct trial damped = CUP({"restitution", 0});
    const struct trial whole = cup_solved(damped),
                       cut = cup_solved(VARY(damped, {"max_steps", 20}));
    CHECK(cut.status == STATUS_STEP_LIMIT && isnan(trial_result(&cut, "impacts")));
    CHECK(trial_result(&cut, "first_impact_time") == trial_result(&whole, "first_impact_time"));
    CHECK(trial_result(&cut, "first_contact_time") == trial_result(&whole, "first_contact_time"));
}

static void test_vertical_shaking(void) {
    const double weight = 10 * 9.81;
    for (int halves = 0; halves <= 2; halves++) {
        const struct trial lying =
            CUP({"initial_die_angle", 0}, {"initial_die_y", -0.75}, {"shake_elevation", M_PI_2},
                {"restitution", halves / 2.0}, {"duration", 5});
        static const double BELOW[] = {0, 0.5, 0.999999};
        for (size_t i = 0; i < COUNT_OF(BELOW); i++) {
            const struct trial t = cup_solved(VARY(lying, {"shake_force", BELOW[i] * weight}));
            CHECK(trial_result(&t, "impacts") == 0 && trial_result(&t, "contact_fraction") == 1);
            CHECK(trial_result(&t, "first_contact_time") == 0);
        }
        static const double ABOVE[] = {1.001, 1.5};
        for (size_t i = 0; i < COUNT_OF(ABOVE); i++) {
            const struct trial shaken = VARY(lying, {"shake_force", ABOVE[i] * weight});
            const struct trial t = cup_solved(shaken);
            CHECK(trial_result(&t, "impacts") > 0 && trial_result(&t, "contact_fraction") < 1);
            /* It leaves when the floor falls away faster than gravity. */
            const struct trial first = cup_solved(VARY(shaken, {"duration", M_PI / 5}));
            CHECK_NEAR(trial_result(&first, "contact_fraction") * M_PI, acos(-1 / ABOVE[i]), 1e-7);
        }
    }
}

/* The ledger measures the solver: it must notice a loose tolerance. */
static void test_error_follows_tolerance(void) {
    double previous = INFINITY;
    for (int digits = 2; digits <= 10; digits += 4) {
        const double tolerance = pow(10, -digits);
        const struct trial t = cup_solved(CUP({"restitution", 0}, {"tolerance", tolerance}));
        const double error = trial_result(&t, "energy_error_max");
        CHECK(error < tolerance && error < previous / 100 && error > 0);
        previous = error;
    }
}

/* Both bodies in world axes. It shares no code with the model. */
struct stepper {
    struct shape shape;
    double q[COORDINATES], v[COORDINATES], mass[COORDINATES];
};

struct constraint {
    double gradient[COORDINATES], rate_before, impulse;
};

static int closed_gaps(const struct stepper *s, struct constraint *closed) {
    const double nudge = 1e-6;
    double gaps[4][4];
    world_gaps(s->shape, s->q, gaps);
    int count = 0;
    for (int i = 0; i < 16; i++) {
        if (gaps[i / 4][i % 4] > 0)
            continue;
        struct constraint *c = &closed[count++];
        *c = (struct constraint){0};
        for (int j = 0; j < COORDINATES; j++) {
            struct stepper nudged = *s;
            double after[4][4];
            nudged.q[j] += nudge;
            world_gaps(s->shape, nudged.q, after);
            c->gradient[j] = (after[i / 4][i % 4] - gaps[i / 4][i % 4]) / nudge;
            c->rate_before += c->gradient[j] * s->v[j];
        }
    }
    return count;
}

/* Half a step of drift, the forces and impulses by projected Gauss-Seidel, and the other half. */
static void moreau_step(struct stepper *s, const double *force, double restitution, double dt) {
    for (int j = 0; j < COORDINATES; j++)
        s->q[j] += s->v[j] * dt / 2;
    struct constraint closed[16];
    const int count = closed_gaps(s, closed);
    for (int j = 0; j < COORDINATES; j++)
        s->v[j] += force[j] / s->mass[j] * dt;
    for (int sweep = 0; sweep < 20; sweep++)
        for (struct constraint *c = closed; c < closed + count; c++) {
            double rate = restitution * fmin(c->rate_before, 0), softness = 0;
            for (int j = 0; j < COORDINATES; j++) {
                rate += c->gradient[j] * s->v[j];
                softness += c->gradient[j] * c->gradient[j] / s->mass[j];
            }
            const double change = fmax(-rate / softness, -c->impulse);
            c->impulse += change;
            for (int j = 0; j < COORDINATES; j++)
                s->v[j] += change * c->gradient[j] / s->mass[j];
        }
    for (int j = 0; j < COORDINATES; j++)
        s->q[j] += s->v[j] * dt / 2;
}

/* The largest difference in a final coordinate or velocity. */
static double distance_to_moreau(const struct trial *t, int steps) {
    struct stepper s = {.shape = shape_of(t)};
    const double cup = trial_param(t, "cup_mass"), die = trial_param(t, "die_mass");
    s.mass[CUP_X] = s.mass[CUP_Y] = cup;
    s.mass[DIE_X] = s.mass[DIE_Y] = die;
    s.mass[CUP_ANGLE] =
        trial_param(t, "cup_inertia") * cup * (pow(s.shape.width, 2) + pow(s.shape.height, 2));
    s.mass[DIE_ANGLE] = trial_param(t, "die_inertia") * die * pow(s.shape.size, 2);
    for (int j = 0; j < COORDINATES; j++) {
        s.q[j] = trial_param(t, prefixed("initial", POSITION_NAMES[j]));
        s.v[j] = trial_param(t, prefixed("initial", VELOCITY_NAMES[j]));
    }

    const double dt = trial_param(t, "duration") / steps, g = trial_param(t, "gravity");
    const double amplitude = trial_param(t, "shake_force"), omega = trial_param(t, "shake_omega");
    const double elevation = trial_param(t, "shake_elevation"), lift = trial_param(t, "cup_lift");
    const double restitution = trial_param(t, "restitution"), phase = trial_param(t, "shake_phase");
    for (int step = 0; step < steps; step++) {
        const double shake = amplitude * cos(omega * (step + 0.5) * dt + phase);
        const double force[COORDINATES] = {[CUP_X] = shake * cos(elevation),
                                           [CUP_Y] = shake * sin(elevation) + (lift - 1) * cup * g,
                                           [DIE_Y] = -die * g};
        moreau_step(&s, force, restitution, dt);
    }

    double distance = 0;
    for (int j = 0; j < COORDINATES; j++) {
        const double q = trial_result(t, prefixed("final", POSITION_NAMES[j]));
        const double v = trial_result(t, prefixed("final", VELOCITY_NAMES[j]));
        distance = fmax(distance, fmax(fabs(s.q[j] - q), fabs(s.v[j] - v)));
    }
    return distance;
}

/* The die lies flat in the lowest corner of a cup that stands on that. */
static struct trial cornered(void) {
    return CUP({"initial_cup_angle", M_PI_4}, {"initial_die_angle", M_PI_4},
               {"initial_die_y", -0.75 * M_SQRT2}, {"restitution", 0}, {"shake_force", 40},
               {"shake_phase", M_PI_2});
}

/* Which three of the four contacts bear the forces is no event, so the steps are those of one
 * smooth motion: fewer than one for each radian of the shaking. */
static void test_redundant_contacts_end_no_step(void) {
    const struct trial t = cup_solved(cornered());
    CHECK(trial_result(&t, "impacts") == 0 && trial_result(&t, "slip_fraction") == 0);
    CHECK(trial_result(&t, "steps") < 5 * 25);
}

/* A corner that comes to rest is held where it is, since moving it would be an error in the energy.
 */
static void test_chatter_keeps_the_ledger(void) {
    for (int force = 10; force <= 100; force += 10) {
        const struct trial t = cup_solved(CUP({"restitution", 0.5}, {"shake_force", force}));
        CHECK(trial_result(&t, "impacts") > 100 && trial_result(&t, "energy_error_max") < 1e-12);
    }
}

static void test_sliding_and_rocking(void) {
    const double on_corner = 0.25 * (cos(0.7) + sin(0.7)) - 1;
    const struct trial flat = CUP({"initial_die_angle", 0}, {"initial_die_y", -0.75},
                                  {"restitution", 0}, {"shake_force", 10}, {"duration", 1});
    const struct trial tipped =
        VARY(flat, {"initial_die_angle", 0.7}, {"initial_die_y", on_corner});
    const struct {
        const char *what;
        struct trial trial;
        bool impacts;
    } cases[] = {
        {"slides on an edge and tips the cup", VARY(flat, {"initial_die_x", 0.2}), false},
        {"topples on a corner", VARY(tipped, {"duration", 0.3}, {"cup_lift", 0.8}), false},
        {"falls flat and slides on", VARY(tipped, {"initial_die_vx", 0.3}), true},
        {"rocks from corner to corner",
         VARY(tipped, {"die_inertia", 1}, {"cup_mass", 30}, {"duration", 1.5}), true},
        {"chatters to rest", VARY(flat, {"initial_die_y", -0.7}, {"restitution", 0.5}), true},
        {"lifts off and lands",
         VARY(flat, {"shake_force", 130}, {"shake_elevation", 1.4}, {"duration", 1.3}), true},
        {"slides into a wall", VARY(flat, {"initial_die_vx", 1}, {"duration", 1.2}), true},
        {"is rocked in a corner", VARY(cornered(), {"duration", 1.5}), false},
        {"is shaken out of a corner", VARY(cornered(), {"shake_force", 140}, {"duration", 0.7}),
         false},
        {"is flung round a spinning cup",
         VARY(tipped, {"initial_cup_spin", 3}, {"initial_die_vx", 2}, {"duration", 0.3}), true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct trial t = cup_solved(cases[i].trial);
        const double distance = distance_to_moreau(&t, 100000);
        printf("the die %s: %g impacts, contact_fraction %.2f, %.1e from the small steps\n",
               cases[i].what, trial_result(&t, "impacts"), trial_result(&t, "contact_fraction"),
               distance);
        CHECK(t.status == STATUS_OK && trial_result(&t, "contact_fraction") > 0.3);
        CHECK((trial_result(&t, "impacts") > 0) == cases[i].impacts);
        CHECK_NEAR(distance, 0, 1e-3); /* the scheme is of first order, with steps of 1e-5 s */
    }
}

/* A cup on its side is the same cup if its width and height change places. */
static void test_quarter_turns_change_only_the_numbering(void) {
    static const char *const SAME[] = {"impacts",     "first_contact_time", "final_die_x",
                                       "final_die_y", "final_cup_spin",     "dissipated"};
    static const char *const WALLS[] = {"bottom", "right", "top", "left"};
    const struct trial drop = CUP({"cup_height", 2.5}, {"initial_die_angle", 0}, {"shake_force", 0},
                                  {"restitution", 0.5}, {"duration", 100});
    const struct trial flat = cup_solved(drop);
    for (int cup = -2; cup <= 3; cup++)
        for (int die = -13; die <= 15; die += 3) {
            const double cup_angle = cup * M_PI / 2, die_angle = die * 90 * (M_PI / 180);
            const struct trial t = cup_solved(
                VARY(drop, {"initial_cup_angle", cup_angle}, {"initial_die_angle", die_angle},
                     {"cup_width", cup & 1 ? 2.5 : 2}, {"cup_height", cup & 1 ? 2 : 2.5}));
            for (size_t i = 0; i < COUNT_OF(SAME); i++)
                CHECK(trial_result(&t, SAME[i]) == trial_result(&flat, SAME[i]));
            CHECK(trial_result(&t, "final_cup_angle") == cup_angle);
            CHECK(trial_result(&t, "final_die_angle") == die_angle);
            CHECK(trial_result(&t, "final_face") == ((cup - die) & 3));
            CHECK(trial_result(&t, prefixed("impacts", WALLS[-cup & 3])) ==
                  trial_result(&t, "impacts"));
        }

    const struct trial askew = CUP({"initial_cup_angle", 0.3}, {"initial_die_angle", 0.3});
    const struct trial square = cup_solved(askew);
    const struct trial turned = cup_solved(VARY(askew, {"initial_die_angle", 0.3 + 3 * M_PI_2}));
    CHECK(trial_result(&turned, "final_die_x") == trial_result(&square, "final_die_x"));

    const struct trial slow =
        cup_solved(CUP({"initial_die_angle", M_PI_2}, {"shake_force", 0}, {"restitution", 0.9999},
                       {"duration", 8000}, {"max_steps", 1e6}));
    CHECK_NEAR(trial_result(&slow, "first_contact_time"), sqrt(1.5 / 9.81) * 19999, 0.08);
}

static void test_right_angles_push_nothing_sideways(void) {
    const struct trial drop =
        CUP({"initial_die_angle", 0}, {"restitution", 0.5}, {"duration", 100});
    for (int k = -1; k <= 3; k += 2) {
        const struct trial cases[] = {VARY(drop, {"shake_elevation", k * M_PI_2}),
                                      VARY(drop, {"shake_omega", 0}, {"shake_phase", k * M_PI_2})};
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            const struct trial t = cup_solved(cases[i]);
            CHECK(t.status == STATUS_OK && trial_result(&t, "final_cup_angle") == 0);
            CHECK(trial_result(&t, "final_die_x") == 0);
        }
    }
}

/* At the rate of the linearised equations, which docs/cup.md gives. */
static void test_a_tiny_tilt_tips_the_cup(void) {
    const double g = 9.81, weight = g * 10 / 11, inertia = 80 / 6.0 + 0.25 / 6;
    const double half = weight * 0.75 / inertia / 2;
    const double rate = sqrt(half + sqrt(half * half + weight * g / inertia));
    static const double TILTS[] = {1e-15, 1e-13};
    for (size_t i = 0; i < COUNT_OF(TILTS); i++) {
        const struct trial drop =
            CUP({"initial_cup_angle", TILTS[i]}, {"initial_die_angle", TILTS[i]},
                {"shake_force", 0}, {"restitution", 0.5});
        const struct trial early = cup_solved(VARY(drop, {"duration", 10})),
                           late = cup_solved(VARY(drop, {"duration", 13}));
        CHECK_NEAR(
            log(trial_result(&late, "final_cup_angle") / trial_result(&early, "final_cup_angle")) /
                3,
            rate, 1e-3);
    }
}

/* A die that a turning cup has flung into a corner stays at rest, however long the case lasts. */
static void test_a_cornered_die_stays_at_rest(void) {
    for (int i = 0; i < 200; i++) {
        const struct trial flung =
            CUP({"shake_force", 0}, {"restitution", 0.7}, {"initial_cup_spin", 12 + 0.01 * i},
                {"cup_mass", 1}, {"initial_die_x", -0.4}, {"duration", 30});
        const struct trial t = cup_solved(flung);
        CHECK_NEAR(trial_result(&t, "rest_time"), 1.3, i == 0 ? 0.01 : 10);
    }
}

int main(void) {
    test_flat_drop();
    test_nearly_elastic_drop();
    test_quarter_turns_change_only_the_numbering();
    test_right_angles_push_nothing_sideways();
    test_a_tiny_tilt_tips_the_cup();
    test_weightless_stop();
    test_step_limit_keeps_first_times();
    test_vertical_shaking();
    test_error_follows_tolerance();
    test_redundant_contacts_end_no_step();
    test_a_cornered_die_stays_at_rest();
    test_chatter_keeps_the_ledger();
    test_sliding_and_rocking();
    return check_report();
}
