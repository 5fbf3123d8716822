#include "util/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool output_closed;

bool streams_reserve(struct error *error) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) >= 0)
            continue;
        output_closed |= stream == STDOUT_FILENO;
        /* This gets the lowest free number. It is read-only, so that writes fail as before. */
        if (open("/dev/null", O_RDONLY) != stream)
            return FAIL(error, "a standard stream is closed, and /dev/null cannot stand in: %s",
                        strerror(errno));
    }
    return true;
}

bool streams_flush(struct error *error) {
    static int failure; /* stdio remembers that a write failed, but not why */
    if (fflush(stdout) != 0)
        failure = errno;
    /* A network file system may report a full disk only when a descriptor is closed. */
    const int copy = dup(STDOUT_FILENO);
    if (copy >= 0 && close(copy) != 0)
        failure = errno;
    return (!failure && !ferror(stdout)) ||
           FAIL(error, "cannot write to standard output: %s",
                output_closed ? "it is closed" : strerror(failure ? failure : EIO));
}

bool streams_unheard(void) {
    struct pollfd output = {.fd = STDOUT_FILENO};
    return output_closed || (poll(&output, 1, 0) > 0 && output.revents & (POLLERR | POLLHUP));
}
