/* However many ranks there are, and in whatever order they answer, each case is computed once. */
#include "unit/check.h"
#include "unit/pretend.h"

static void check_run(int clients, size_t members, size_t wanted) {
    if (!CHECK(pretend_start(clients, members)))
        return;
    const size_t served = size_min((size_t)clients, members);
    CHECK(pretence.grant_count == served && pretence.dry_count == (size_t)clients - served);
    uint8_t *done = memory_zeroed(members, 1);
    size_t largest = 0, twice = 0, most_stretches = 0;
    for (uint64_t state = 1; pretence.grant_count;) {
        const bool finished = pretend_chance(&state) % 5;
        const struct stretch cases = pretend_request(pretend_chance(&state), finished, wanted);
        twice += memchr(done + cases.first, 1, cases.count) != NULL;
        memset(done + cases.first, finished, cases.count);
        largest = size_max(largest, cases.count);
        const struct partial *point = partials_find(&pretence.store.sweeps->gather.partials, 0);
        most_stretches = size_max(most_stretches, point ? point->stretch_count : 0);
    }
    CHECK(twice == 0 && !memchr(done, 0, members));
    CHECK(largest <= size_min(wanted, GRANT_MAX_CASES));
    CHECK(most_stretches <= 2 * (size_t)clients + 70);
    CHECK(pretence.end_count == (size_t)clients);
    CHECK(pretend_end());
    free(done);
}

int main(void) {
    h5_start();
    check_run(1, 20000000, SIZE_MAX);
    check_run(7, 100000, 50);
    check_run(100, 40, 32);
    check_run(10000, 2000000, 100);
    return check_report();
}
