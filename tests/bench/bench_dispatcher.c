/* The CPU microseconds that a request costs the dispatcher and the store, without MPI, for each
 * number of ranks in the arguments. */
#include "unit/pretend.h"
#include "util/clock.h"

enum {
    REQUESTS = 500000,
    GRANT_CASES = 80000,
};

int main(int argc, char **argv) {
    h5_start();
    for (int i = 1; i < argc; i++) {
        const int clients = (int)strtol(argv[i], NULL, 10);
        if (clients < 1 || !pretend_start(clients, (size_t)1 << 40))
            return EXIT_FAILED;
        uint64_t state = 1;
        const double start = clock_seconds(CLOCK_THREAD_CPUTIME_ID);
        for (int request = 0; request < REQUESTS; request++)
            pretend_request(pretend_chance(&state), true, GRANT_CASES);
        printf("%g\n", (clock_seconds(CLOCK_THREAD_CPUTIME_ID) - start) / REQUESTS * 1e6);
        pretend_end();
    }
    return 0;
}
