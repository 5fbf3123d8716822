/* A cup case is untouched by its lane, its neighbours and what is recorded of it. */
#include "unit/check.h"
#include "unit/cup_cases.h"

#include <gsl/gsl_randist.h>
#include <string.h>

enum {
    CASES = 96
};

static bool same_bits(const struct trial *a, const struct trial *b, bool lyapunov_too) {
    bool same = a->status == b->status;
    for (size_t i = 0; i < a->model->result_count; i++) {
        unsigned long long bits[2];
        memcpy(&bits[0], &a->job.results[i], sizeof *bits);
        memcpy(&bits[1], &b->job.results[i], sizeof *bits);
        same &= bits[0] == bits[1] || (a->model->results[i].needs && !lyapunov_too);
    }
    return same;
}

static void test_same_bits(enum isa isa, gsl_rng *rng) {
    static struct trial alone[CASES], mixed[CASES];
    size_t order[CASES];
    for (size_t i = 0; i < CASES; i++) {
        alone[i] = VARY(random_cup_case(rng), {"duration", between(rng, 0.1, 4)},
                        {"max_steps", 2000}, {"lyapunov", i % 2});
        maybe_set(&alone[i], rng, 0.05, "initial_die_x", 100, 100);      /* invalid */
        maybe_set(&alone[i], rng, 0.05, "initial_die_vy", 1e200, 1e200); /* diverges */
        trials_solve(&alone[i], 1, isa);
        order[i] = i;
    }
    for (int round = 0; round < 3; round++) {
        gsl_ran_shuffle(rng, order, CASES, sizeof *order);
        for (size_t i = 0; i < CASES; i++) {
            mixed[i] = VARY(alone[order[i]], {"lyapunov", chance(rng, 0.5)});
            mixed[i].job.rows[0] = chance(rng, 0.3) ? 50 : 0;
            mixed[i].job.rows[1] = chance(rng, 0.3) ? 20 : 0;
        }
        trials_solve(mixed, CASES, isa);
        for (size_t i = 0; i < CASES; i++) {
            const struct trial *t = &mixed[i], *original = &alone[order[i]];
            CHECK(same_bits(t, original,
                            cup_param(t, "lyapunov") == cup_param(original, "lyapunov")));
            /* The pass that records is the same run again. */
            if (t->status == STATUS_OK && t->job.rows[0])
                CHECK(trial_row(t, "velocity", 49)[DIE_ANGLE] == trial_result(t, "final_die_spin"));
        }
        trials_free(mixed, CASES);
    }
}

/* Gives an endless case and then ordinary ones, and stops soon after those have finished. */
struct impatient_feed {
    struct feed feed;
    struct job jobs[1 + CASES];
    int taken, finished, polls_left;
};

static struct job *take(struct feed *feed) {
    struct impatient_feed *f = (struct impatient_feed *)feed;
    return f->taken <= CASES ? &f->jobs[f->taken++] : NULL;
}

static void record(struct feed *feed, struct job *job, size_t series, const double *row) {
    (void)feed, (void)job, (void)series, (void)row;
}

static void finish(struct feed *feed, struct job *job, enum status status) {
    struct impatient_feed *f = (struct impatient_feed *)feed;
    CHECK(job != &f->jobs[0] && status == STATUS_OK);
    if (++f->finished == CASES)
        f->polls_left = 10;
}

static bool proceed(struct feed *feed) {
    return --((struct impatient_feed *)feed)->polls_left > 0;
}

static void test_endless_neighbour(enum isa isa) {
    const struct trial endless = CUP({"duration", 1e15}, {"max_steps", 1e15});
    struct trial kinds[] = {
        endless, VARY(endless, {"restitution", 0}),
        VARY(endless, {"gravity", 0}, {"shake_force", 1}), /* never hits a wall */
        CUP({"duration", 0.1}),                            /* has endless frames */
    };
    kinds[3].job.rows[0] = (size_t)1 << 40;
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        static struct impatient_feed f;
        f = (struct impatient_feed){
            .feed = {.take = take, .record = record, .finish = finish, .proceed = proceed},
            .jobs = {kinds[kind].job},
            .polls_left = 4000,
        };
        for (int i = 1; i <= CASES; i++)
            f.jobs[i] = CUP({"duration", 2}, {"restitution", i % 2}).job;
        endless.model->simulate(&f.feed, isa);
        CHECK(f.finished == CASES && f.polls_left == 0);
    }
}

int main(void) {
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    for (enum isa isa = ISA_BASELINE; isa <= isa_best(); isa++) {
        test_same_bits(isa, rng);
        test_endless_neighbour(isa);
    }
    gsl_rng_free(rng);
    return check_report();
}
