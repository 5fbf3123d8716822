#include "util/path.h"

#include "util/memory.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

bool path_same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

const char *path_base(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_beside(const char *file, const char *relative) {
    return path_join(file, *relative == '/' ? 0 : (int)(path_base(file) - file), relative);
}

char *path_join(const char *start, int length, const char *end) {
    char *joined;
    return memory_must(asprintf(&joined, "%.*s%s", length, start, end) < 0 ? NULL : joined);
}
