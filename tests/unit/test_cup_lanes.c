/* An endless cup case stops when the feed says so, and holds up no other meanwhile. Cases that
 * go between the kernel and the Taylor steps keep their bits. */
#include "unit/check.h"
#include "unit/cup_cases.h"

enum {
    CASES = 96
};

/* Gives an endless case and then ordinary ones, and stops soon after those have finished. */
struct impatient_feed {
    struct feed feed;
    struct trial trials[1 + CASES];
    int taken, finished, polls_left;
};

static struct job *take(struct feed *feed) {
    struct impatient_feed *f = (struct impatient_feed *)feed;
    return f->taken <= CASES ? trial_lend(&f->trials[f->taken++]) : NULL;
}

static void record(struct feed *feed, struct job *job, size_t series, const double *row) {
    (void)feed, (void)job, (void)series, (void)row;
}

static void finish(struct feed *feed, struct job *job, enum status status) {
    struct impatient_feed *f = (struct impatient_feed *)feed;
    CHECK(job != &f->trials[0].lent && status == STATUS_OK);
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
            .trials = {kinds[kind]},
            .polls_left = 4000,
        };
        for (int i = 1; i <= CASES; i++)
            f.trials[i] = CUP({"duration", 2}, {"restitution", i % 2});
        endless.model->simulate(endless.model, &f.feed, isa);
        CHECK(f.finished == CASES && f.polls_left == 0);
    }
}

/* Each leaves the kernel many times, and comes back to whichever column is free. Those with
 * friction are shorter, since an elastic one may end in millions of tiny bounces. */
static void test_changing_columns(enum isa isa) {
    static struct trial together[CASES];
    for (int i = 0; i < CASES; i++)
        together[i] = CUP(
            {"restitution", 0.25 * (i % 5)}, {"shake_force", 5 + i}, {"friction", i % 7 ? 0 : 0.3},
            {"cup_mass", 5 + i % 3}, {"duration", i % 7 ? 25 : 5},
            {"shake_duration", (10 + i % 20) * (i % 7 ? 1 : 0.2)}, {"lyapunov", i % 4 == 0});
    trials_solve(together, CASES, isa);
    for (int i = 0; i < CASES; i++) {
        struct trial alone = together[i];
        memset(alone.job.results, 0, sizeof alone.job.results);
        trials_solve(&alone, 1, isa);
        CHECK(alone.status == STATUS_OK && together[i].status == STATUS_OK);
        CHECK(!memcmp((const char *)alone.job.results, (const char *)together[i].job.results,
                      alone.model->result_count * sizeof(double)));
    }
}

int main(void) {
    for (enum isa isa = ISA_BASELINE; isa <= isa_best(); isa++) {
        test_endless_neighbour(isa);
        test_changing_columns(isa);
    }
    return check_report();
}
