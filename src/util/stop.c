#include "util/stop.h"

#include "util/clock.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>

static atomic_int caught;
static atomic_bool relayed;
static bool given_up;
static double deadline = INFINITY;

static void note_signal(int number) {
    caught = number;
}

void stop_arm(double seconds) {
    deadline = clock_now() + seconds;
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
    /* A file size limit is to fail a write, and a closed log pipe is not to end the run. */
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
}

void stop_request(void) {
    relayed = true;
}

bool stop_requested(void) {
    return caught || relayed || clock_now() >= deadline;
}

const char *stop_cause(void) {
    switch (atomic_load(&caught)) {
    case SIGUSR1:
        return "SIGUSR1";
    case SIGTERM:
        return "SIGTERM";
    case SIGINT:
        return "SIGINT";
    default:
        return clock_now() >= deadline ? "the time limit" : "another rank's signal or time limit";
    }
}

bool stop_give_up(struct error *error, const char *what) {
    given_up = true;
    return FAIL(error, "stopped by %s before %s", stop_cause(), what);
}

enum exit_status stop_status(enum exit_status otherwise) {
    return given_up ? EXIT_STOPPED : otherwise;
}
