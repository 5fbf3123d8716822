/* The measure as a model: what it asks of the inner one, a threshold's `where`, and stopping. */
#include "model/create.h"
#include "models/pendulum/pendulum.h"
#include "study/measure.h"
#include "unit/check.h"
#include "unit/solve.h"
#include "util/memory.h"

#include <gsl/gsl_errno.h>
#include <string.h>

static struct error error;

/* NULL if the recipe is refused. */
static struct model *measuring(const struct model *plain, const char *text) {
    struct recipe recipe = {0};
    CHECK(recipe_parse(&recipe, text, &error));
    struct model *model = memory_zeroed(1, sizeof *model);
    *model = *plain;
    const bool ok = measure_wrap(&model, &recipe, &(struct recipe_fault){.error = &error});
    recipe_free(&recipe);
    if (!ok)
        model_free(model);
    return ok ? model : NULL;
}

static void count_frames(UNUSED const struct model *model, struct feed *feed, UNUSED enum isa isa) {
    for (struct job *job; (job = feed->take(feed));) {
        job->results[0] = job->window ? (double)job->window->frames : 0;
        feed->finish(feed, job, STATUS_OK);
    }
}

static double result_of(const struct model *plain, const char *recipe, const char *result) {
    struct model *model = measuring(plain, recipe);
    if (!CHECK(model))
        return NAN;
    struct trial trial = trial_of(model);
    trials_solve(&trial, 1, isa_best());
    const double value = trial_result(&trial, result);
    model_free(model);
    return value;
}

static void check_only_reductions_ask_for_frames(void) {
    struct model counter = pendulum_model;
    counter.simulate = count_frames;
    const char *first = counter.results[0].name;
    CHECK(result_of(&counter, "measure.frames: 7\nresult.a: 2 * length", first) == 0);
    CHECK(result_of(&counter, "measure.frames: 7\nresult.a: max(angle)", first) == 7);
    CHECK(result_of(&counter, "result.a: max(angle)", first) == 1000);
    CHECK(isnan(result_of(&counter, "result.a: max(angle)", "a")));
}

static bool refuses(const char *recipe, const char *message) {
    struct model *model = measuring(&pendulum_model, recipe);
    model_free(model);
    return !model && strstr(error.text, message);
}

static void check_where(void) {
    const struct model *plain = &pendulum_model; /* it swings between -1 and 1 */
    CHECK(result_of(plain, "threshold.where: min(angle) < -0.99", "where") == 1);
    CHECK(result_of(plain, "threshold.where: min(angle) < -1.01", "where") == 0);
    CHECK(result_of(plain, "threshold.where: (a)\nresult.a: b > 0.99\nresult.b: angle_max",
                    "where") == 1);
    CHECK(refuses("threshold.where: angle_max", "not a condition"));
    CHECK(refuses("threshold.where: max(angle)\nresult.a: 1", "not a condition"));
    CHECK(refuses("threshold.where: -a\nresult.a: 1", "not a condition"));
    CHECK(refuses("threshold.where: 1 > 0\nresult.a: where", "unknown name 'where'"));

    struct model *model = measuring(plain, "threshold.where: a > 0\nresult.a: 1");
    CHECK(model && model_result_index(model, "where") == (int)model->result_count - 1);
    model_free(model);
}

/* Has the same case without end, until it has been polled often enough. */
struct impatient {
    struct feed feed;
    struct trial trial;
    int polls_left, finished_ok;
};

static struct job *take(struct feed *feed) {
    return trial_lend(&((struct impatient *)feed)->trial);
}

static void finish(struct feed *feed, UNUSED struct job *job, enum status status) {
    ((struct impatient *)feed)->finished_ok += status == STATUS_OK;
}

static bool proceed(struct feed *feed) {
    return --((struct impatient *)feed)->polls_left > 0;
}

/* Each case would take many seconds, and the sanitizer sees what is not freed. */
static void check_stops(const struct model *plain, const char *from, int integrator) {
    char recipe[128];
    snprintf(recipe, sizeof recipe, "measure.frames: 1e9\nmeasure.from: %s\nresult.a: std(work)",
             from);
    struct model *model = measuring(plain, recipe);
    if (!CHECK(model))
        return;
    struct impatient feed = {.feed = {.take = take, .finish = finish, .proceed = proceed},
                             .trial = trial_of(model),
                             .polls_left = 200};
    trial_set(&feed.trial, "duration", 0.1);
    if (integrator)
        trial_set(&feed.trial, "integrator", integrator);
    model->simulate(model, &feed.feed, isa_best());
    CHECK(feed.polls_left == 0 && feed.finished_ok == 0);
    model_free(model);
}

int main(void) {
    gsl_set_error_handler_off();
    check_only_reductions_ask_for_frames();
    check_where();
    for (const char *const *from = WORDS("0", "duration", "-1"); *from; from++) {
        check_stops(model_find("ball"), *from, INTEGRATOR_NATIVE);
        check_stops(model_find("cup"), *from, INTEGRATOR_NATIVE);
        check_stops(&pendulum_model, *from, INTEGRATOR_RK8PD);
    }
    return check_report();
}
