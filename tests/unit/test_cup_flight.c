/* The cup's flight and impacts against closed forms and invariants. */
#include "unit/check.h"
#include "unit/cup_cases.h"

#include <string.h>

static void test_default_case(void) {
    struct trial t = traced(CUP({"duration", 25}), 2501, 1000);
    const double landing = trial_result(&t, "first_impact_time");
    CHECK_NEAR(landing, sqrt(2 * (1 - 0.25 * (cos(0.3) + sin(0.3))) / 9.81), 1e-14);
    size_t frame = 0;
    for (; *trial_row(&t, "time", frame) < landing; frame++) {
        const double *q = trial_row(&t, "position", frame), time = *trial_row(&t, "time", frame);
        CHECK_NEAR(q[CUP_X], 0.4 * (1 - cos(5 * time)), 1e-14);
        CHECK_NEAR(q[CUP_Y], 0, 1e-15);
        CHECK(q[CUP_ANGLE] == 0);
    }
    CHECK(trial_row(&t, "velocity", frame)[DIE_Y] > 0);
    CHECK(trial_row(&t, "velocity", frame)[CUP_Y] < 0);
    CHECK(trial_result(&t, "impacts_left") > 0 && trial_result(&t, "impacts_right") > 0);
    CHECK(trial_result(&t, "contact_fraction") == 0);
    CHECK(isnan(trial_result(&t, "first_contact_time")));
    CHECK(t.recorded[0] == 2501 && t.recorded[1] == trial_result(&t, "impacts"));
    for (int i = 0; i < COORDINATES; i++)
        CHECK(trial_row(&t, "position", 2500)[i] ==
              trial_result(&t, prefixed("final", POSITION_NAMES[i])));
    trials_free(&t, 1);
}

static void test_grazing(void) {
    static const double SPINS[] = {1e-3, 1, -7, 200, 1e5};
    for (enum isa isa = ISA_BASELINE; isa <= isa_best(); isa++)
        for (size_t i = 0; i < COUNT_OF(SPINS); i++) {
            const double w = fabs(SPINS[i]), radius = 0.5 / sqrt(2);
            const struct trial spinning =
                CUP({"gravity", 0}, {"shake_force", 0}, {"initial_die_angle", 0},
                    {"initial_die_spin", SPINS[i]}, {"duration", 1000 / w});
            struct trial t[] = {VARY(spinning, {"initial_die_y", (1 - 1e-9) * radius - 1}),
                                VARY(spinning, {"initial_die_y", (1 + 1e-9) * radius - 1})};
            trials_solve(t, 2, isa);
            /* Rounding the height by 1e-16 alone moves the angle by 1e-11. */
            CHECK_NEAR(trial_result(&t[0], "first_impact_time") * w, M_PI_4 - acos(1 - 1e-9),
                       1e-10);
            CHECK(t[1].status == STATUS_OK && trial_result(&t[1], "impacts") == 0);
        }
}

/* The ledger's E, from the two bodies' initial parameters or final results. */
static double relative_energy(const struct trial *t, const char *when,
                              double (*get)(const struct trial *, const char *)) {
    double q[COORDINATES], v[COORDINATES];
    for (int i = 0; i < COORDINATES; i++) {
        q[i] = get(t, prefixed(when, POSITION_NAMES[i]));
        v[i] = get(t, prefixed(when, VELOCITY_NAMES[i]));
    }
    const double reduced_mass = 10.0 / 11, fall = 9.81 * trial_param(t, "cup_lift");
    return reduced_mass * (pow(v[DIE_X] - v[CUP_X], 2) + pow(v[DIE_Y] - v[CUP_Y], 2)) / 2 +
           (80.0 / 6 * pow(v[CUP_ANGLE], 2) + 0.25 / 6 * pow(v[DIE_ANGLE], 2)) / 2 +
           reduced_mass * fall * (q[DIE_Y] - q[CUP_Y]);
}

/* The lift carries both bodies, since sinking for hours would cost their coordinates digits. */
static void test_ledger_over_many_impacts(void) {
    const struct trial shaken = CUP({"cup_lift", 1.1}, {"duration", 20000});
    const struct trial still = VARY(shaken, {"shake_force", 0}, {"duration", 50000});
    for (enum isa isa = ISA_BASELINE; isa <= isa_best(); isa++) {
        struct trial t[] = {shaken, still, VARY(shaken, {"restitution", 1 - 1e-6}),
                            VARY(still, {"restitution", 1 - 1e-6})};
        trials_solve(t, COUNT_OF(t), isa);
        for (size_t i = 0; i < COUNT_OF(t); i++) {
            CHECK(trial_result(&t[i], "impacts") > 1e5);
            CHECK_NEAR(trial_result(&t[i], "energy_error_max"), 0, 1e-10);
            CHECK_NEAR(trial_result(&t[i], "penetration_max"), 0, 1e-10 * 0.5);
            const double work = trial_result(&t[i], "work");
            const double lost = relative_energy(&t[i], "initial", trial_param) + work -
                                relative_energy(&t[i], "final", trial_result);
            CHECK_NEAR(trial_result(&t[i], "dissipated"), lost, 1e-10 * (10 + fabs(work)));
            CHECK((lost > 0.1) == (trial_param(&t[i], "restitution") < 1));
        }
    }
}

static void test_reversal(void) {
    struct trial there =
        traced(CUP({"shake_force", 0}, {"initial_die_vx", 2}, {"duration", 1.7}), 0, 20);
    struct trial back = CUP({"shake_force", 0}, {"duration", 1.7});
    for (int i = 0; i < COORDINATES; i++) {
        const double q = trial_result(&there, prefixed("final", POSITION_NAMES[i]));
        const double v = trial_result(&there, prefixed("final", VELOCITY_NAMES[i]));
        trial_set(&back, prefixed("initial", POSITION_NAMES[i]), q);
        trial_set(&back, prefixed("initial", VELOCITY_NAMES[i]), -v);
    }
    back = traced(back, 0, 20);
    const size_t count = there.recorded[1];
    if (CHECK(count >= 5 && back.recorded[1] == count))
        for (size_t i = 0; i < count; i++) {
            const double *a = trial_row(&there, "impact_time", i);
            const double *b = trial_row(&back, "impact_time", count - 1 - i);
            CHECK_NEAR(1.7 - b[0], a[0], 1e-9);
            CHECK(a[1] == b[1] && a[2] == b[2]); /* corner and wall */
        }
    CHECK_NEAR(trial_result(&back, "final_die_angle"), 0.3, 1e-8);
    trials_free(&there, 1);
    trials_free(&back, 1);
}

/* The cup moves by A t^2 (cos(phase) / 2 - x sin(phase) / 6 - x^2 cos(phase) / 24 + ...). */
static void test_slow_shaking(void) {
    static const double OMEGAS[] = {0, 1e-300, 1e-12, 1e-8, 1e-5};
    for (size_t i = 0; i < COUNT_OF(OMEGAS); i++) {
        const struct trial t =
            cup_solved(CUP({"gravity", 0}, {"shake_force", 1}, {"shake_phase", 1},
                           {"shake_omega", OMEGAS[i]}, {"duration", 2}));
        const double x = 2 * OMEGAS[i];
        CHECK_NEAR(trial_result(&t, "final_cup_x"),
                   0.4 * (cos(1) / 2 - x * sin(1) / 6 - x * x * cos(1) / 24), 1e-15);
        CHECK_NEAR(trial_result(&t, "final_die_x"), 0, 1e-15);
    }
}

/* In a cup that is too large to be hit, steps are as long as they get, and the speed along the
 * shaking often has two zeros in one. */
static void test_energy_range_in_long_steps(void) {
    const size_t frames = 4000;
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    for (int i = 0; i < 200; i++) {
        struct trial t = CUP({"cup_width", 100}, {"cup_height", 100}, {"duration", 1},
                             {"initial_die_y", 1}, {"gravity", i % 2 ? between(rng, 0, 10) : 0});
        maybe_set(&t, rng, 1, "shake_omega", 1, 10);
        maybe_set(&t, rng, 1, "shake_phase", -M_PI, M_PI);
        maybe_set(&t, rng, 0.7, "shake_elevation", -M_PI, M_PI);
        maybe_set(&t, rng, 1, "initial_die_vx", -2, 2);
        t = traced(t, frames, 0);
        double least = 0, most = 0;
        for (size_t frame = 0; frame < frames; frame++) {
            least = fmin(least, *trial_row(&t, "work", frame));
            most = fmax(most, *trial_row(&t, "work", frame));
        }
        const double highest = trial_result(&t, "energy_initial") + most;
        if (!CHECK_NEAR(trial_result(&t, "energy_spread") * highest / (most - least), 1, 1e-5))
            describe(&t);
        trials_free(&t, 1);
    }
    gsl_rng_free(rng);
}

/* Four contacts share three freedoms. By symmetry about the diagonal nothing turns, and the least
 * impulses are equal. */
static void test_flat_into_a_corner(void) {
    struct trial t = traced(CUP({"gravity", 0}, {"shake_force", 0}, {"initial_die_angle", 0},
                                {"initial_die_vx", -1}, {"initial_die_vy", -1},
                                {"restitution", 0.5}, {"duration", 1}),
                            0, 10);
    CHECK(trial_result(&t, "impacts") == 1 && trial_result(&t, "impacts_bottom") == 1 &&
          trial_result(&t, "impacts_left") == 1);
    static const double CONTACTS[4][2] = {{0, 0}, {0, 3}, {1, 0}, {3, 3}};
    if (CHECK(t.recorded[1] == 4))
        for (size_t i = 0; i < 4; i++) {
            CHECK(*trial_row(&t, "impact_corner", i) == CONTACTS[i][0]);
            CHECK(*trial_row(&t, "impact_wall", i) == CONTACTS[i][1]);
            CHECK_NEAR(*trial_row(&t, "impact_time", i), 0.75, 1e-14);
            CHECK_NEAR(*trial_row(&t, "impact_impulse", i), 1.5 * 10 / 11 / 2, 1e-13);
        }
    CHECK_NEAR(trial_result(&t, "dissipated"), 0.75 * 10 / 11, 1e-13);
    CHECK_NEAR(trial_result(&t, "final_die_spin"), 0, 1e-13);
    trials_free(&t, 1);
}

static void test_flat_stays_flat(void) {
    const struct trial t = cup_solved(CUP({"initial_die_angle", M_PI_2}, {"duration", 100}));
    CHECK_NEAR(trial_result(&t, "final_die_angle") - trial_result(&t, "final_cup_angle"), M_PI_2,
               1e-10);
}

static void test_final_face(void) {
    for (int turns = -5; turns <= 5; turns++) {
        const struct trial t = cup_solved(CUP({"initial_cup_angle", 2}, {"duration", 0.01},
                                              {"initial_die_angle", 2.7 + turns * M_PI_2}));
        double q[COORDINATES], gaps[4][4];
        for (int i = 0; i < COORDINATES; i++)
            q[i] = trial_result(&t, prefixed("final", POSITION_NAMES[i]));
        world_gaps(shape_of(&t), q, gaps);
        const int face = (int)trial_result(&t, "final_face");
        for (int edge = 0; edge < 4; edge++)
            CHECK(gaps[face][0] + gaps[(face + 1) % 4][0] <=
                  gaps[edge][0] + gaps[(edge + 1) % 4][0]);
    }
}

static void test_statuses(void) {
    char reason[MODEL_REASON_SIZE];
    const struct trial outside = cup_solved(CUP({"initial_die_x", 0.7}));
    CHECK(outside.status == STATUS_INVALID && isnan(trial_result(&outside, "steps")));
    CHECK(model_screen(outside.model, outside.job.params, reason) == STATUS_INVALID &&
          strstr(reason, "right wall"));
    CHECK(cup_solved(CUP({"die_size", 1.9})).status == STATUS_INVALID);
    CHECK(cup_solved(CUP({"die_size", 1.9}, {"initial_die_angle", 0})).status == STATUS_OK);
    CHECK(cup_solved(CUP({"die_size", 2}, {"initial_die_angle", 0})).status == STATUS_OK);
    CHECK(cup_solved(CUP({"initial_die_vx", 1e200})).status == STATUS_DIVERGED);
    CHECK(cup_solved(CUP({"cup_width", 1e15})).status == STATUS_DIVERGED);

    static const double RESTITUTIONS[] = {0, 1};
    for (size_t i = 0; i < COUNT_OF(RESTITUTIONS); i++) {
        const struct trial base = CUP({"restitution", RESTITUTIONS[i]}), whole = cup_solved(base);
        const double steps = trial_result(&whole, "steps");
        CHECK(cup_solved(VARY(base, {"max_steps", steps})).status == STATUS_OK);
        const struct trial cut = cup_solved(VARY(base, {"max_steps", steps - 1}));
        CHECK(cut.status == STATUS_STEP_LIMIT && trial_result(&cut, "steps") == steps - 1);
        CHECK(isnan(trial_result(&cut, "energy_error_max")));
    }

    const struct trial still = cup_solved(CUP({"gravity", 0}, {"shake_force", 0}));
    CHECK(still.status == STATUS_OK && trial_result(&still, "energy_error_max") == 0);
    const struct trial pinned =
        cup_solved(CUP({"gravity", 0}, {"shake_omega", 0}, {"shake_elevation", M_PI_2},
                       {"duration", 2}, {"initial_die_angle", 0}, {"initial_die_y", -0.75}));
    CHECK(pinned.status == STATUS_OK && trial_result(&pinned, "energy_error_max") == 0);
}

int main(void) {
    test_default_case();
    test_grazing();
    test_ledger_over_many_impacts();
    test_reversal();
    test_slow_shaking();
    test_energy_range_in_long_steps();
    test_flat_into_a_corner();
    test_flat_stays_flat();
    test_final_face();
    test_statuses();
    return check_report();
}
