/* An endless ball stops when the feed says so, and holds up no other case meanwhile. */
#include "unit/ball_cases.h"

enum {
    CASES = 2
};

struct impatient {
    struct feed feed;
    struct trial *trials;
    int taken, calls_left, rows;
};

static struct job *take(struct feed *feed) {
    struct impatient *impatient = (struct impatient *)feed;
    return impatient->taken < CASES ? trial_lend(&impatient->trials[impatient->taken++]) : NULL;
}

static void record(struct feed *feed, struct job *job, size_t series, const double *row) {
    (void)job, (void)series, (void)row;
    ((struct impatient *)feed)->rows++;
}

static void finish(struct feed *feed, struct job *job, enum status status) {
    (void)feed;
    ((struct trial *)job)->status = status;
}

static bool proceed(struct feed *feed) {
    return ((struct impatient *)feed)->calls_left-- > 0;
}

static void check_native_before_an_endless_case(int integrator) {
    struct trial trials[CASES] = {
        BALL({"duration", 5}),
        BALL({"integrator", integrator}, {"duration", 1e12}, {"max_steps", 1e15}),
    };
    const double final_x = result_of(trials[0], "final_x");
    trials[0].job.rows[SERIES_FRAMES] = 10;
    struct impatient impatient = {
        .feed = {.take = take, .record = record, .finish = finish, .proceed = proceed},
        .trials = trials,
        .calls_left = 120,
    };
    trials->model->simulate(trials->model, &impatient.feed, isa_best());
    CHECK(impatient.calls_left == -1 && trials[1].status == STATUS_PENDING);
    CHECK(trials[0].status == STATUS_OK && impatient.rows == 10);
    CHECK(trial_result(&trials[0], "final_x") == final_x);
}

static void check_gsl_behind_an_endless_native_case(void) {
    struct trial trials[CASES] = {
        BALL({"duration", 1e12}, {"max_steps", 1e15}),
        BALL({"integrator", INTEGRATOR_RK8PD}),
    };
    struct impatient impatient = {
        .feed = {.take = take, .finish = finish, .proceed = proceed},
        .trials = trials,
        .calls_left = 120,
    };
    trials->model->simulate(trials->model, &impatient.feed, isa_best());
    CHECK(trials[0].status == STATUS_PENDING && trials[1].status == STATUS_OK);
}

int main(void) {
    for (int integrator = 0; integrator < INTEGRATORS; integrator++)
        check_native_before_an_endless_case(integrator);
    check_gsl_behind_an_endless_native_case();
    return check_report();
}
