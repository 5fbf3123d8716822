/* A case's bits depend on its parameters and the instruction set, and on nothing else. */
#include "unit/ball_cases.h"

#include <string.h>

enum {
    CASES = 120,
    FRAMES = 7
};

/* All kinds of case side by side, including those that cannot run or finish. */
static struct trial mixed_case(gsl_rng *rng, int index) {
    const struct trial trial = WITH(ball_random(rng), {"lyapunov", index % 3 == 0});
    switch (index % 20) {
    case 1:
        return WITH(trial, {"initial_u1", 1e200});
    case 2:
        return WITH(trial, {"max_steps", 3});
    case 3:
        return WITH(trial, {"ball_radius_ratio", 1.5});
    case 4:
    case 5:
        return WITH(trial, {"integrator", 1 + index / 20 % 4}, {"duration", 0.3});
    case 6:
        return WITH(trial, {"street_harmonics", 40}, {"ball_radius_ratio", 0.01},
                    {"duration", 0.1});
    case 7:
        return BALL(FLAT, PLAIN, SPIN(0, 0, 0), {"gravity", index % 40 == 7});
    case 8:
    case 9:
        return BALL({"duration", 1}, {"tolerance", 1e-4}, {"initial_u2", index});
    default:
        return trial;
    }
}

static bool same_bytes(const void *a, const void *b, size_t size) {
    return size == 0 || memcmp(a, b, size) == 0;
}

static bool same_results(const struct trial *a, const struct trial *b) {
    bool same = a->status == b->status;
    for (size_t i = 0; i < a->model->result_count; i++) {
        const bool asked_of_both = !a->model->results[i].needs ||
                                   same_bytes(a->job.params, b->job.params, sizeof a->job.params);
        if (asked_of_both && !same_bytes(&a->job.results[i], &b->job.results[i], sizeof(double)))
            same = fprintf(stderr, "%s differs\n", a->model->results[i].name) < 0;
    }
    return same;
}

static bool same_rows(const struct trial *a, const struct trial *b, size_t series) {
    const size_t size = a->recorded[series] * series_width(&a->model->series[series]);
    return a->recorded[series] == b->recorded[series] &&
           same_bytes(a->series[series], b->series[series], size * sizeof(double));
}

static void ask_for_trajectory(struct trial *trial) {
    trial->job.rows[SERIES_FRAMES] = FRAMES;
    trial->job.rows[SERIES_STREET] = STREET_POINTS;
}

static void check_isa(enum isa isa, gsl_rng *rng) {
    static struct trial cases[CASES], alone[CASES], together[CASES];
    int order[CASES];
    for (int i = 0; i < CASES; i++) {
        alone[i] = cases[i] = mixed_case(rng, i);
        ask_for_trajectory(&alone[i]);
        trials_solve(&alone[i], 1, isa);
        CHECK(alone[i].status != STATUS_PENDING);
        order[i] = i;
    }
    for (int round = 0; round < 4; round++) {
        gsl_ran_shuffle(rng, order, CASES, sizeof order[0]);
        for (int i = 0; i < CASES; i++) {
            together[i] = cases[order[i]];
            if (round > 0 && gsl_rng_uniform(rng) < 0.3)
                ask_for_trajectory(&together[i]);
            if (round > 1)
                trial_set(&together[i], "lyapunov", round == 3);
        }
        trials_solve(together, CASES, isa);
        for (int i = 0; i < CASES; i++) {
            CHECK(same_results(&together[i], &alone[order[i]]));
            for (size_t series = 0; series < 2 && together[i].job.rows[series]; series++)
                CHECK(same_rows(&together[i], &alone[order[i]], series));
        }
        trials_free(together, CASES);
    }
    trials_free(alone, CASES);
}

int main(void) {
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    for (enum isa isa = ISA_BASELINE; isa < ISA_COUNT; isa++)
        if (isa <= isa_best())
            check_isa(isa, rng);
        else
            printf("skipped: this CPU lacks %s\n", isa_names[isa]);
    gsl_rng_free(rng);
    return check_report();
}
