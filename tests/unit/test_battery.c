/* What must hold for every model, on every instruction set and with every integrator. */
#include "model/create.h"
#include "models/pendulum/pendulum.h"
#include "study/measure.h"
#include "unit/ball_cases.h"
#include "unit/cup_cases.h"
#include "util/memory.h"
#include "util/text.h"

#include <gsl/gsl_fit.h>

enum {
    CASES = SET_SIZE(100, 36),
    FRAMES = 9,
    MEASURED_FRAMES = WINDOW_BLOCK + 9,
};

struct subject {
    struct trial (*random)(gsl_rng *rng, int index); /* of every kind, short, and mostly ok */
    struct trial smooth; /* regular, with work and losses, and for the ODE solver all the way */
    const char *final, *traced; /* a result, and the trajectory quantity that ends in it */
    int component;
};

static bool has_integrators(const struct trial *trial) {
    return model_param_index(trial->model, "integrator") >= 0;
}

static struct trial random_ball(gsl_rng *rng, int index) {
    const struct trial trial = WITH(ball_random(rng), {"max_steps", 2000});
    switch (index % 12) {
    case 0:
        return WITH(trial, {"initial_u1", 1e200});
    case 1:
        return WITH(trial, {"ball_radius_ratio", 1.5});
    case 2:
        return WITH(trial, {"street_harmonics", 40}, {"ball_radius_ratio", 0.01},
                    {"duration", 0.1});
    case 3:
        return BALL(FLAT, PLAIN, SPIN(0, 0, 0), {"gravity", index % 24 == 3});
    case 4:
        return BALL({"duration", 1}, {"tolerance", 1e-4}, {"initial_u2", index});
    case 5:
        return BALL(PLAIN, SPIN(0, 0, 0), {"ball_damping", index}, {"street_amplitude", 0});
    case 6:
    case 7:
    case 8:
    case 9: {
        const struct trial free = free_ball_random(rng);
        return WITH(free, {"duration", 0.2 * trial_param(&free, "duration")},
                    {"stop_at", index % 36 == 6});
    }
    default:
        return WITH(trial, {"stop_at", index % 24 == 10});
    }
}

static struct trial random_cup(gsl_rng *rng, int index) {
    struct trial trial = WITH(random_cup_case(rng), {"max_steps", 2000});
    maybe_set(&trial, rng, 1, "duration", 0.1, 4);
    maybe_set(&trial, rng, 0.6, "friction", 0, 2);
    maybe_set(&trial, rng, 0.3, "shake_duration", 0, 3);
    if (index % 3 == 0)
        trial = WITH(trial, {"drive", 1}, {"initial_cup_spin", 0});

    return index % 20 == 0   ? WITH(trial, {"initial_die_x", 100})
           : index % 20 == 1 ? WITH(trial, {"initial_die_vy", 1e200})
                             : trial;
}

static struct trial random_pendulum(gsl_rng *rng, int index) {
    const double length = log_between(rng, 1e-3, 2), time = sqrt(length);
    return WITH(trial_of(&pendulum_model), {"length", length}, {"duration", 3 * time},
                {"damping", between(rng, 0, 2) / time}, {"drive_omega", between(rng, 0, 9) / time},
                {"drive", index % 20 ? between(rng, 0, 12) / length : 1e300},
                {"initial_angle", between(rng, -3, 3)}, {"max_steps", 2000});
}

static struct trial solved_with(struct trial trial, size_t frames, enum isa isa) {
    for (size_t s = 0; s < trial.model->series_count; s++)
        trial.job.rows[s] = s == SERIES_FRAMES || !frames ? frames : trial.model->series[s].rows;
    trials_solve(&trial, 1, isa);
    return trial;
}

static bool same_bytes(const void *a, const void *b, size_t size) {
    return size == 0 || memcmp(a, b, size) == 0;
}

static bool same_results(const struct trial *a, const struct trial *b) {
    const bool same_options = trial_param(a, "lyapunov") == trial_param(b, "lyapunov");
    bool same = a->status == b->status;
    for (size_t i = 0; i < a->model->result_count; i++)
        if ((same_options || !a->model->results[i].needs.choice) &&
            !same_bytes(&a->job.results[i], &b->job.results[i], sizeof(double)))
            same = fprintf(stderr, "%s differs\n", a->model->results[i].name) < 0;
    return same;
}

static bool same_rows(const struct trial *a, const struct trial *b, size_t series) {
    const size_t size = a->recorded[series] * series_width(&a->model->series[series]);
    return a->recorded[series] == b->recorded[series] &&
           same_bytes(a->series[series], b->series[series], size * sizeof(double));
}

static struct trial random_case(const struct subject *subject, gsl_rng *rng, int i) {
    struct trial trial = WITH(subject->random(rng, i), {"lyapunov", i % 3 == 0});
    if (i % 17 == 16)
        trial_set(&trial, "max_steps", 3);
    if (i % 11 == 10 && has_integrators(&trial))
        trial = WITH(trial, {"integrator", 1 + i % 4},
                     {"duration", 0.1 * trial_param(&trial, "duration")});
    return trial;
}

/* A case's bits depend on its parameters and the instruction set: not on its lane, its company, its
 * trajectory or `lyapunov`. */
static void check_same_bits(const struct subject *subject, enum isa isa, gsl_rng *rng) {
    static struct trial cases[CASES], alone[CASES], together[CASES];
    int order[CASES];
    for (int i = 0; i < CASES; i++) {
        cases[i] = random_case(subject, rng, i);
        alone[i] = solved_with(cases[i], FRAMES, isa);
        CHECK(alone[i].status != STATUS_PENDING);
        order[i] = i;
    }
    for (int round = 0; round < 4; round++) {
        gsl_ran_shuffle(rng, order, CASES, sizeof order[0]);
        for (int i = 0; i < CASES; i++) {
            together[i] = cases[order[i]];
            if (round > 0 && chance(rng, 0.3))
                memcpy(together[i].job.rows, alone[order[i]].job.rows, sizeof alone[i].job.rows);
            if (round > 1)
                trial_set(&together[i], "lyapunov", round == 3);
        }
        trials_solve(together, CASES, isa);
        for (int i = 0; i < CASES; i++) {
            CHECK(same_results(&together[i], &alone[order[i]]));
            for (size_t s = 0; s < cases[i].model->series_count && together[i].job.rows[s]; s++)
                CHECK(same_rows(&together[i], &alone[order[i]], s));
        }
        trials_free(together, CASES);
    }
    trials_free(alone, CASES);
}

static struct model *measuring(const struct model *plain) {
    const char *from = "duration * max(0, sin(1e3 * duration))"; /* 0 in half the cases */
    struct recipe recipe = {0};
    recipe_add(&recipe, RECIPE_MEASURE, "from", from, NULL);
    recipe_add(&recipe, RECIPE_TRAJECTORIES, "from", from, NULL);
    recipe_add(&recipe, RECIPE_MEASURE, "frames", text_number(MEASURED_FRAMES).text, NULL);
    recipe_add(&recipe, RECIPE_RESULT, "last_time", "last(t)", NULL);
    recipe_add(&recipe, RECIPE_RESULT, "mean_kinetic", "mean(kinetic)", NULL);
    struct model *model = memory_zeroed(1, sizeof *model);
    *model = *plain;
    struct error error;
    CHECK(measure_wrap(&model, &recipe, &(struct recipe_fault){.error = &error}));
    recipe_free(&recipe);
    return model;
}

static void check_against_frames(const struct trial *t) {
    const size_t count = t->recorded[SERIES_FRAMES];
    const double mean = trial_result(t, "mean_kinetic");
    if (t->status != STATUS_OK || count == 0) {
        CHECK(isnan(mean) && isnan(trial_result(t, "last_time")));
        return;
    }
    double sum = 0;
    for (size_t row = 1; row < count; row++)
        sum += (*trial_row(t, "kinetic", row - 1) + *trial_row(t, "kinetic", row)) / 2;
    const double wanted = count > 1 ? sum / (double)(count - 1) : *trial_row(t, "kinetic", 0);
    /* The native integrator has another interpolant for a window. The cup rounds differently there,
     * which is all the energy that bodies at rest have. */
    CHECK_NEAR(mean, wanted, (1e-11 + 100 * trial_param(t, "tolerance")) * wanted + 1e-26);
    CHECK(trial_result(t, "last_time") == *trial_row(t, "time", count - 1));
}

/* A measure changes no bit of the model's results. Its own are those of the trajectory, and depend
 * neither on having one nor on the company. */
static void check_measure(const struct subject *subject, enum isa isa, gsl_rng *rng) {
    static struct trial plain[CASES], together[CASES];
    struct model *model = measuring(subject->smooth.model);
    for (int i = 0; i < CASES; i++) {
        together[i] = plain[i] = random_case(subject, rng, i);
        together[i].model = model;
    }
    trials_solve(plain, CASES, isa);
    trials_solve(together, CASES, isa);
    for (int i = 0; i < CASES; i++) {
        struct trial alone = solved_with(together[i], MEASURED_FRAMES, isa);
        CHECK(same_results(&plain[i], &together[i]));
        CHECK(same_results(&alone, &together[i]));
        check_against_frames(&alone);
        trials_free(&alone, 1);
    }
    model_free(model);
}

static double result_with(struct trial trial, const char *result, enum isa isa) {
    trial = solved_with(trial, 0, isa);
    CHECK(trial.status == STATUS_OK);
    return trial_result(&trial, result);
}

/* The error falls as a power of the number of steps, and the ledger falls with it. A single error
 * can be small by chance, so each is the largest over several durations. */
static void check_convergence(const struct subject *subject, struct trial trial, double order,
                              enum isa isa) {
    enum {
        LEVELS = 5,
        DURATIONS = 4
    };
    double log_steps[LEVELS] = {0}, log_errors[LEVELS], ledger[LEVELS] = {0}, errors[LEVELS] = {0};
    for (int d = 0; d < DURATIONS; d++) {
        const struct trial part =
            WITH(trial, {"duration", trial_param(&trial, "duration") * (1 - 0.1 * d)});
        const double exact = result_with(WITH(subject->smooth, {"tolerance", 1e-15},
                                              {"duration", trial_param(&part, "duration")}),
                                         subject->final, isa);
        for (int level = 0; level < LEVELS; level++) {
            const struct trial t =
                solved_with(WITH(part, {"tolerance", pow(10, -7 - level)}), 0, isa);
            errors[level] = fmax(errors[level], fabs(trial_result(&t, subject->final) - exact));
            ledger[level] = fmax(ledger[level], trial_result(&t, "energy_error_max"));
            log_steps[level] += log(trial_result(&t, "steps")) / DURATIONS;
        }
    }
    for (int level = 0; level < LEVELS; level++)
        log_errors[level] = log(errors[level]);
    double intercept, slope, unused[4];
    gsl_fit_linear(log_steps, 1, log_errors, 1, LEVELS, &intercept, &slope, &unused[0], &unused[1],
                   &unused[2], &unused[3]);
    printf("%s, %s: order %.1f for %g; error %.1e to %.1e, ledger %.1e to %.1e\n",
           trial.model->name, isa_names[isa], -slope, order, errors[0], errors[LEVELS - 1],
           ledger[0], ledger[LEVELS - 1]);
    CHECK(-slope > order - 1);
    CHECK(errors[LEVELS - 1] < 1e-6);
    CHECK(ledger[LEVELS - 1] > 0 && ledger[LEVELS - 1] < 0.01 * ledger[0]);
}

/* A frame is the state in which a case of that duration ends, and the ledger's results are those of
 * its frames. */
static void check_frames_and_ledger(const struct subject *subject, struct trial trial,
                                    enum isa isa) {
    const double duration = trial_param(&trial, "duration");
    trial = WITH(trial, {"tolerance", 1e-12});
    struct trial t = solved_with(trial, FRAMES, isa);
    CHECK(t.recorded[SERIES_FRAMES] == FRAMES && *trial_row(&t, "energy_error", 0) == 0);
    for (size_t row = 1; row < FRAMES; row++) {
        const double time = *trial_row(&t, "time", row);
        CHECK_NEAR(time, duration * row / (FRAMES - 1), 1e-15 * duration);
        const struct trial cut = solved_with(WITH(trial, {"duration", time}), 0, isa);
        const double allowed = row + 1 == FRAMES ? 0 : 1e-7;
        CHECK_NEAR(trial_row(&t, subject->traced, row)[subject->component],
                   trial_result(&cut, subject->final), allowed);
        CHECK_NEAR(*trial_row(&t, "work", row), trial_result(&cut, "work"), allowed);
        CHECK_NEAR(*trial_row(&t, "dissipated", row), trial_result(&cut, "dissipated"), allowed);
        CHECK(fabs(*trial_row(&t, "energy_error", row)) < 1e-7);
    }
    const double largest = trial_result(&t, "energy_error_max");
    CHECK(fabs(*trial_row(&t, "energy_error", FRAMES - 1)) ==
          trial_result(&t, "energy_error_final"));
    CHECK(trial_result(&t, "energy_error_final") <= largest);
    CHECK(trial_result(&t, "energy_error_rms") < largest && largest < 1e-7);
    CHECK(fabs(trial_result(&t, "work")) > 1e-3 && trial_result(&t, "dissipated") > 1e-3);
    trials_free(&t, 1);
}

static void check_subject(const struct subject *subject, enum isa isa, gsl_rng *rng) {
    /* bsimp's order changes with the tolerance, and msbdf's with every step. */
    static const double ORDERS[INTEGRATORS] = {9, 8, 5, 5, 5};
    check_same_bits(subject, isa, rng);
    check_measure(subject, isa, rng);
    for (int integrator = 0; integrator < INTEGRATORS; integrator++) {
        if (integrator > 0 && !has_integrators(&subject->smooth))
            break;
        const struct trial trial =
            integrator ? WITH(subject->smooth, {"integrator", integrator}) : subject->smooth;
        check_convergence(subject, trial, ORDERS[integrator], isa);
        check_frames_and_ledger(subject, trial, isa);
    }
}

int main(void) {
    const struct subject subjects[] = {
        {random_ball, BALL({"duration", 6}, {"shake_acceleration", 1}, {"ball_damping", 0.1}),
         "final_x", "x", 0},
        {random_cup,
         CUP({"restitution", 0}, {"initial_die_angle", 0}, {"initial_die_x", -0.75},
             {"initial_die_y", -0.75}, {"initial_die_vx", -1}, {"initial_cup_spin", 6},
             {"initial_die_spin", 6}, {"shake_force", 20}, {"duration", 6}),
         "final_die_angle", "position", DIE_ANGLE},
        {random_pendulum,
         WITH(trial_of(&pendulum_model), {"initial_angle", 3}, {"damping", 0.01}, {"drive", 0.1},
              {"duration", 8}),
         "final_angle", "angle", 0},
    };
    for (size_t m = 0; models[m]; m++)
        CHECK(m < COUNT_OF(subjects) && subjects[m].smooth.model == models[m]);
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    for (enum isa isa = ISA_BASELINE; isa < ISA_COUNT; isa++) {
        if (isa > isa_best())
            printf("skipped: this CPU lacks %s\n", isa_names[isa]);
        for (size_t i = 0; i < COUNT_OF(subjects) && isa <= isa_best(); i++)
            check_subject(&subjects[i], isa, rng);
    }
    gsl_rng_free(rng);
    return check_report();
}
