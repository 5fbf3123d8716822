/* An entry is named MODEL-COMPILER.ISA, after two hashes. It holds its whole key, the compiler's
 * name (both end in NUL), the library, and a checksum of all that. */
#include "compile/cache.h"

#include "compile/scratch.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/memory.h"
#include "util/version.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

enum {
    HASH_DIGITS = 16
};

static void warn_once(const struct cache *cache, const char *entry, const char *fault,
                      const char *result) {
    static bool warned;
    if (!warned)
        error_warn("the cache %s %s%s%s %s; %s", entry ? "entry" : "folder", cache->path,
                   entry ? "/" : "", entry ? entry : "", fault, result);
    warned = true;
}

/* What is loaded from here runs as this user. */
static const char *find_distrust(const struct stat *status) {
    return status->st_uid != geteuid()             ? "belongs to another user"
           : status->st_mode & (S_IWGRP | S_IWOTH) ? "can be written by others"
                                                   : NULL;
}

static const char *distrust_folder(int folder) {
    struct stat status, parent;
    if (fstat(folder, &status) != 0 || fstatat(folder, "..", &parent, 0) != 0)
        return "cannot be examined";
    return parent.st_mode & S_IWOTH && !(parent.st_mode & S_ISVTX)
               ? "is in a folder that can be written by others"
               : find_distrust(&status);
}

/* A relative path is invalid in either variable. */
static char *choose_path(void) {
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    return base && *base == '/'   ? scratch_path(base, "rollsweep")
           : home && *home == '/' ? scratch_path(home, ".cache/rollsweep")
                                  : NULL;
}

static void make_folders(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, S_IRWXU);
    }
    mkdir(path, S_IRWXU);
}

/* All later access is through the descriptor, so the folder that was judged is the one in use. */
void cache_open(struct cache *cache) {
    *cache = (struct cache){.path = choose_path(), .folder = -1};
    if (!cache->path)
        return;
    if (access(cache->path, F_OK) != 0)
        make_folders(cache->path);
    const int folder = open(cache->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    cache->absence = folder < 0 ? errno : 0;
    struct stat status;
    const char *distrust = folder >= 0 ? distrust_folder(folder)
                           : cache->absence == EACCES && stat(cache->path, &status) == 0
                               ? find_distrust(&status)
                               : NULL;
    if (!distrust) {
        cache->folder = folder;
        return;
    }
    warn_once(cache, NULL, distrust, "it is not trusted, so models are compiled without it");
    if (folder >= 0)
        close(folder);
}

void cache_close(struct cache *cache) {
    if (cache->folder >= 0)
        close(cache->folder);
    free(cache->path);
}

/* All that a library depends on but the compiler. The build's id covers the headers. */
static char *make_key(const struct library *library) {
    struct utsname system;
    uname(&system);
    char *key;
    const int length = asprintf(&key, "rollsweep %s %s\n%s\n%s", version_build_id, system.machine,
                                compiler_flags(library).text, library->source);
    return memory_must(length < 0 ? NULL : key);
}

static uint64_t hash_text(const char *text) {
    return hash_bytes(text, strlen(text));
}

static struct phrase name_entry(const char *key, const struct compiler *compiler, enum isa isa) {
    struct phrase name = {""};
    text_append(&name, "%016" PRIx64 "-", hash_text(key));
    if (compiler)
        text_append(&name, "%016" PRIx64 ".%s",
                    3 * hash_text(compiler->command) + hash_text(compiler->version),
                    isa_names[isa]);
    return name;
}

/* The name is part of it, so that an entry under another's name counts as damaged. */
static uint64_t checksum(const char *name, const char *bytes, size_t size) {
    return hash_text(name) ^ hash_bytes(bytes, size);
}

/* `bytes` has a NUL after its `size`. */
static bool unpack(const char *name, const char *bytes, size_t size, const char *key,
                   struct library *library) {
    uint64_t sum;
    const size_t key_size = strlen(key) + 1;
    if (size < key_size + sizeof sum)
        return false;
    size -= sizeof sum;
    memcpy(&sum, bytes + size, sizeof sum);
    const size_t start = key_size + strlen(bytes + key_size) + 1;
    if (sum != checksum(name, bytes, size) || strcmp(bytes, key) != 0 || start >= size)
        return false;
    text_copy(library->compiler.text, sizeof library->compiler.text, bytes + key_size);
    library->size = size - start;
    library->bytes = memcpy(memory_zeroed(library->size, 1), bytes + start, library->size);
    return true;
}

/* Takes it only if it was written after *time, which it then sets. */
static bool read_entry(struct cache *cache, const char *name, const char *key,
                       struct library *library, double *time) {
    const int entry = openat(cache->folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (entry < 0)
        return false;
    struct stat status;
    const bool is_file = fstat(entry, &status) == 0 && S_ISREG(status.st_mode);
    const char *distrust = is_file ? find_distrust(&status) : NULL;
    if (distrust)
        warn_once(cache, name, distrust, "it is not trusted, so the model is compiled without it");
    size_t size;
    char *bytes = is_file && !distrust ? file_read(entry, INT32_MAX, &size) : NULL;
    close(entry);
    const double written =
        bytes ? (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec : 0;
    char *older = library->bytes;
    const bool taken = bytes && written > *time && unpack(name, bytes, size, key, library);
    if (taken) {
        *time = written;
        free(older);
    }
    free(bytes);
    return taken;
}

bool cache_fetch(struct cache *cache, const struct compiler *compiler, struct library *library) {
    if (cache->folder < 0)
        return false;
    char *key = make_key(library);
    const struct phrase name = name_entry(key, compiler, library->isa);
    double time = -1e18;
    if (compiler) {
        read_entry(cache, name.text, key, library, &time);
    } else {
        struct dirent **entries = NULL;
        const int count = scandirat(cache->folder, ".", &entries, NULL, NULL);
        for (int i = 0; i < count; i++) {
            if (strncmp(entries[i]->d_name, name.text, HASH_DIGITS) == 0)
                read_entry(cache, entries[i]->d_name, key, library, &time);
            free(entries[i]);
        }
        free(entries);
    }
    free(key);
    return library->bytes != NULL;
}

/* A reader sees the old file or the new one. What a crash may leave fails its checksum. */
static bool replace_entry(int folder, const char *name, const char *bytes, size_t size) {
    struct phrase partial = {""};
    text_append(&partial, "partial-%d-%.0f", (int)getpid(), 1e6 * clock_seconds(CLOCK_REALTIME));
    const int entry =
        openat(folder, partial.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (entry < 0)
        return false;
    const bool written = file_write(entry, bytes, size);
    if (close(entry) == 0 && written && renameat(folder, partial.text, folder, name) == 0)
        return true;
    const int cause = errno;
    unlinkat(folder, partial.text, 0);
    errno = cause;
    return false;
}

void cache_store(struct cache *cache, const struct compiler *compiler,
                 const struct library *library) {
    if (!cache->path)
        error_set(&cache->unkept, "neither XDG_CACHE_HOME nor HOME names a folder");
    else if (cache->absence)
        error_set(&cache->unkept, "%s: %s", cache->path, strerror(cache->absence));
    if (cache->folder < 0)
        return;
    char *key = make_key(library), *bytes;
    const struct phrase name = name_entry(key, compiler, library->isa);
    size_t size;
    FILE *stream = memory_must(open_memstream(&bytes, &size));
    fprintf(stream, "%s%c%s%c", key, 0, library->compiler.text, 0);
    fwrite(library->bytes, 1, library->size, stream);
    fflush(stream);
    const uint64_t sum = checksum(name.text, bytes, size);
    fwrite(&sum, sizeof sum, 1, stream);
    fclose(stream);
    if (!replace_entry(cache->folder, name.text, bytes, size))
        error_set(&cache->unkept, "%s: %s", cache->path, strerror(errno));
    free(bytes);
    free(key);
}
