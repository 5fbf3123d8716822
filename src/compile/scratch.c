#include "compile/scratch.h"

#include "util/clock.h"
#include "util/file.h"
#include "util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *scratch_place(size_t index) {
    const char *chosen = getenv("TMPDIR");
    const char *const places[] = {chosen, "/tmp", "/var/tmp", "/dev/shm", NULL};
    return places[chosen && *chosen ? index : index + 1];
}

char *scratch_path(const char *folder, const char *name) {
    char *path;
    return memory_must(asprintf(&path, "%s/%s", folder, name) < 0 ? NULL : path);
}

char *scratch_create(const char *place) {
    char *absolute = realpath(place, NULL);
    char *folder = absolute ? scratch_path(absolute, "rollsweep-XXXXXX") : NULL;
    free(absolute);
    if (folder && mkdtemp(folder))
        return folder;
    free(folder);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

/* A compiler that was just killed may still add a file. */
void scratch_remove(char *folder) {
    const int cause = errno;
    for (int attempt = 0; folder && attempt < 10 && access(folder, F_OK) == 0; attempt++) {
        if (attempt > 0)
            clock_sleep(0.01);
        nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    }
    free(folder);
    errno = cause;
}

char *scratch_put(const char *folder, const char *name, const void *bytes, size_t size) {
    char *path = scratch_path(folder, name);
    for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, S_IRWXU);
    }
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRWXU);
    const bool written = descriptor >= 0 && file_write(descriptor, bytes, size);
    if (descriptor >= 0 && close(descriptor) == 0 && written)
        return path;
    free(path);
    return NULL;
}

char *scratch_get(const char *folder, const char *name, size_t limit, size_t *size) {
    char *path = scratch_path(folder, name);
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    if (descriptor < 0)
        return NULL;
    char *bytes = file_read(descriptor, limit, size);
    close(descriptor);
    return bytes;
}
