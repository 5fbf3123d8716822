#include "solve/pool.h"

void pool_start(struct pool *pool, const struct model *model, struct feed *feed, int lanes) {
    *pool = (struct pool){
        .model = model, .feed = feed, .free = ~0U >> (POOL_MAX_LANES - lanes), .hungry = true};
}

int pool_take(struct pool *pool) {
    if (!pool->hungry || !pool->free || pool->stopped)
        return -1;
    struct job *job = pool->feed->take(pool->feed);
    pool->hungry = job != NULL;
    if (!job)
        return -1;
    const int lane = __builtin_ctz(pool->free);
    pool->free &= pool->free - 1;
    pool->lanes[lane] = (struct lane){.job = job, .frames = frames_of_window(pool->feed, job)};
    return lane;
}

void pool_finish(struct pool *pool, int lane, enum status status) {
    struct job *job = pool->lanes[lane].job;
    const bool cut_short = status == STATUS_STEP_LIMIT || status == STATUS_OFF_CURVE;
    const enum kept least = cut_short ? KEPT_AT_STEP_LIMIT : KEPT_ALWAYS;
    for (size_t r = 0; status != STATUS_OK && r < pool->model->result_count; r++)
        if (pool->model->results[r].kept < least)
            job->results[r] = NAN;
    pool->lanes[lane].job = NULL;
    pool->free |= 1U << lane;
    pool->hungry = true;
    pool->feed->finish(pool->feed, job, status);
}

static bool wants_rows(const struct pool *pool, const struct job *job) {
    for (size_t s = 0; s < pool->model->series_count; s++)
        if (job->rows[s] > 0)
            return true;
    return false;
}

bool pool_end_pass(struct pool *pool, int lane, enum status status, bool offset_wanted) {
    struct lane *held = &pool->lanes[lane];
    if (held->pass != PASS_FRAMES)
        held->status = status;
    if (held->pass == PASS_RESULTS && status == STATUS_OK && offset_wanted) {
        held->pass = PASS_OFFSET;
        held->frames.count = 0;
        return true;
    }
    if (held->pass != PASS_FRAMES && wants_rows(pool, held->job)) {
        held->pass = PASS_FRAMES;
        frames_turn_to_trajectory(&held->frames);
        return true;
    }
    pool_finish(pool, lane, held->status);
    return false;
}
