#include "util/file.h"

#include "util/memory.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_write(int descriptor, const void *bytes, size_t size) {
    /* A file size limit is to fail the write, and not to end the program. */
    void (*const before)(int) = signal(SIGXFSZ, SIG_IGN);
    size_t done = 0;
    while (done < size) {
        const ssize_t count = write(descriptor, (const char *)bytes + done, size - done);
        if (count < 0 && errno != EINTR)
            break;
        done += count > 0 ? (size_t)count : 0;
    }
    signal(SIGXFSZ, before);
    return done == size;
}

char *file_read(int descriptor, size_t limit, size_t *size) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return NULL;
    limit = size_min(limit, (size_t)status.st_size);
    char *bytes = memory_zeroed(limit + 1, 1);
    *size = 0;
    for (ssize_t count = 1; count != 0 && *size < limit;) {
        count = read(descriptor, bytes + *size, limit - *size);
        if (count < 0 && errno != EINTR) {
            free(bytes);
            return NULL;
        }
        *size += count > 0 ? (size_t)count : 0;
    }
    return bytes;
}
