/* The search, around a model that finishes its cases in a random order. */
#include "model/create.h"
#include "study/threshold.h"
#include "unit/check.h"
#include "util/memory.h"

#include <gsl/gsl_rng.h>
#include <string.h>

enum {
    X,
    LEVEL,
    HOLE,
    COUNT,
    PARAMS
};
enum {
    ECHO,
    THRESHOLD,
    CROSSINGS,
    HOLDS_AT_START,
    FAILED_AT,
    RESULTS
};
enum {
    CASES = 200,
    MAX_LANES = 32
};

static gsl_rng *generator;
static size_t lanes, runs, most_held, most_open;

/* The condition holds from `level` to 4 beyond. A run within 0.2 of `hole` diverges. */
static void finish_run(struct feed *feed, struct job *job) {
    const double *params = job->params, x = params[X];
    job->results[ECHO] = x;
    job->results[ECHO + 1] = x > params[LEVEL] && x < params[LEVEL] + 4;
    if (job->rows[0])
        feed->record(feed, job, 0, &x);
    runs++;
    feed->finish(feed, job, fabs(x - params[HOLE]) < 0.2 ? STATUS_DIVERGED : STATUS_OK);
}

/* It does not ask again once it has been given NULL, as a model need not. */
static void simulate(UNUSED const struct model *model, struct feed *feed, UNUSED enum isa isa) {
    struct job *held[MAX_LANES];
    size_t count = 0;
    for (bool dry = false; feed->proceed(feed);) {
        while (!dry && count < lanes) {
            dry = (held[count] = feed->take(feed)) == NULL;
            count += !dry;
        }
        if (count == 0)
            return;
        most_held = size_max(most_held, count);
        const size_t lane = gsl_rng_uniform_int(generator, count);
        finish_run(feed, held[lane]);
        held[lane] = held[--count];
    }
}

static const char *const KEYS[][2] = {{"vary", "x"},        {"where", "above"},  {"from", "0"},
                                      {"to", "15"},         {"scale", "linear"}, {"scan", "16"},
                                      {"precision", "1e-6"}};

/* With one key changed, or without it if `text` is NULL. Gives NULL after a fault. */
static struct model *create(const char *key, const char *text) {
    static const struct param params[] = {{"x", "m", .range = RANGE_NON_NEGATIVE},
                                          {"level", "m", .range = RANGE_ANY},
                                          {"hole", "m", .range = RANGE_ANY},
                                          {"count", "1", .range = RANGE_WHOLE(0, 99)}};
    static const struct result results[] = {{.name = "echo"}, {.name = "where"}};
    static const struct series series = {0};
    struct model *model = memory_zeroed(1, sizeof *model);
    *model = (struct model){.params = params,
                            .param_count = PARAMS,
                            .results = results,
                            .result_count = 2,
                            .series = &series,
                            .series_count = 1,
                            .simulate = simulate};
    struct recipe recipe = {0};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        const char *own = strcmp(KEYS[i][0], key) == 0 ? text : KEYS[i][1];
        if (own)
            recipe_add(&recipe, RECIPE_THRESHOLD, KEYS[i][0], own, NULL);
    }
    struct error error = {""};
    struct recipe_fault fault = {.error = &error};
    if (threshold_wrap(&model, &recipe, &fault)) {
        CHECK(threshold_most_runs(&recipe) == 16 + 17 && model->result_count == RESULTS);
    } else {
        CHECK(fault.entry && *error.text);
        model_free(model);
        model = NULL;
    }
    recipe_free(&recipe);
    return model;
}

struct outcome {
    struct job job;
    double params[PARAMS], results[RESULTS], row;
    size_t rows;
    enum status status;
};

struct source {
    struct feed feed;
    size_t count, taken, finished, stop_after;
    struct outcome cases[CASES];
};

static struct job *take(struct feed *feed) {
    struct source *source = (struct source *)feed;
    if (source->taken == source->count)
        return NULL;
    const size_t index = source->taken++;
    most_open = size_max(most_open, source->taken - source->finished);
    struct outcome *one = &source->cases[index];
    *one = (struct outcome){
        .job = {.params = one->params, .results = one->results, .rows = &one->rows},
        .params = {[LEVEL] = fmod(3.3 + 1.37 * (double)index, 22) - 3,
                   [HOLE] = fmod(20 + 2.11 * (double)index, 23)},
        .results = {NAN, NAN, NAN, NAN, NAN},
        .rows = index % 2,
    };
    return &one->job;
}

static void record(UNUSED struct feed *feed, struct job *job, UNUSED size_t series,
                   const double *row) {
    ((struct outcome *)job)->row += *row;
}

static void finish(struct feed *feed, struct job *job, enum status status) {
    ((struct outcome *)job)->status = status;
    ((struct source *)feed)->finished++;
}

static bool proceed(struct feed *feed) {
    const bool enough = runs >= ((struct source *)feed)->stop_after;
    if (feed->rehearsal)
        feed->rehearsal->closing = enough;
    return feed->rehearsal || !enough;
}

static const struct source *search(size_t lane_count, size_t count, size_t stop_after,
                                   struct rehearsal *rehearsal) {
    static struct source source;
    source = (struct source){
        {take, record, finish, proceed, rehearsal}, .count = count, .stop_after = stop_after};
    lanes = lane_count;
    runs = most_held = most_open = 0;
    struct model *model = create("", NULL);
    model->simulate(model, &source.feed, ISA_BASELINE);
    model_free(model);
    return &source;
}

static void test_order_changes_nothing(void) {
    static struct source serial;
    serial = *search(1, CASES, SIZE_MAX, NULL);
    size_t found = 0, failed = 0, survived = 0;
    for (const struct outcome *one = serial.cases; one < serial.cases + CASES; one++) {
        const double *results = one->results;
        const double edge = one->params[LEVEL] + (results[HOLDS_AT_START] == 1 ? 4 : 0);
        if (one->status != STATUS_OK)
            failed += CHECK(results[ECHO] == results[FAILED_AT] && isnan(results[THRESHOLD]));
        else if (results[CROSSINGS] > 0)
            found += CHECK_NEAR(results[THRESHOLD], edge + 7.5e-6, 7.5e-6);
        survived += one->status == STATUS_OK && !isnan(results[FAILED_AT]);
        CHECK(one->row == (one->rows ? results[ECHO] : 0));
    }
    CHECK(found > 50 && failed > 10 && survived > 10);
    for (size_t width = 2; width <= MAX_LANES; width += 5) {
        const struct source *mixed = search(width, CASES, SIZE_MAX, NULL);
        CHECK(mixed->finished == CASES && most_open <= width);
        for (size_t i = 0; i < CASES; i++) {
            const struct outcome *ours = &mixed->cases[i], *theirs = &serial.cases[i];
            CHECK(ours->status == theirs->status && ours->row == theirs->row);
            for (size_t r = 0; r < RESULTS; r++)
                CHECK(ours->results[r] == theirs->results[r] ||
                      (isnan(ours->results[r]) && isnan(theirs->results[r])));
        }
    }
}

static void test_one_case_fills_lanes(void) {
    CHECK(search(8, 1, SIZE_MAX, NULL)->finished == 1 && most_held == 8 && runs == 16 + 17);
}

/* The sanitizers see what a stop leaves behind. */
static void test_stops(void) {
    for (size_t after = 0; after < 300; after += 7)
        CHECK(search(8, CASES, after, NULL)->finished < CASES && runs == after);
}

static void test_rehearsal(void) {
    struct rehearsal seen = {0};
    CHECK(search(8, 1, 20, &seen)->finished == 0);
    CHECK(seen.started == runs && seen.most_at_once == 8 && seen.foreseen == 1);
    CHECK(seen.side_by_side == 16 && seen.one_by_one == 17);
    seen = (struct rehearsal){0};
    search(8, 1, 1, &seen);
    CHECK(seen.started == 8 && runs == 8 && seen.foreseen == 0);
    CHECK(seen.most_side_by_side == 16 && seen.most_one_by_one == 17);
}

static void test_damaged_recipes(void) {
    static const char *const faults[][2] = {
        {"vary", "y"},   {"vary", "count"}, {"vary", ""},       {"from", "-1"},      {"from", "x"},
        {"to", "0"},     {"to", "1e999"},   {"scale", "log"},   {"scale", "other"},  {"scan", "1"},
        {"scan", "2.5"}, {"scan", "1e30"},  {"precision", "0"}, {"precision", "1/0"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        CHECK(!create(faults[i][0], faults[i][1]));
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        CHECK(!create(KEYS[i][0], NULL));
}

int main(void) {
    generator = gsl_rng_alloc(gsl_rng_mt19937);
    test_order_changes_nothing();
    test_one_case_fills_lanes();
    test_stops();
    test_rehearsal();
    test_damaged_recipes();
    gsl_rng_free(generator);
    return check_report();
}
