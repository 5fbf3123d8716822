#include "store/output.h"

#include "util/memory.h"
#include "util/path.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

static bool fail_busy(const struct output *output, struct error *error) {
    return FAIL(error, "another process is writing %s; wait for it, or choose another output",
                output->name);
}

static bool fail_errno(const struct output *output, struct error *error) {
    return FAIL(error, "cannot write %s: %s", output->name, strerror(errno));
}

/* Writers exclude each other by fcntl. The shared flock is the lock that HDF5 programs use: it
 * admits their readers and excludes their writers. Both belong to the descriptor, so they outlast
 * HDF5's opening and closing the same file, and end with the process however it dies. */
static bool lock(struct output *output, int descriptor, const char *path, struct error *error) {
    if (flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return fail_busy(output, error);
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (fcntl(descriptor, F_OFD_SETLK, &whole) != 0) {
        if (errno == EAGAIN || errno == EACCES) {
            /* NFS turns a reader's flock into a lock of this kind. */
            if (fcntl(descriptor, F_OFD_GETLK, &whole) == 0 && whole.l_type == F_RDLCK)
                return FAIL(
                    error,
                    "a reader has locked %s; close it, or have it set HDF5_USE_FILE_LOCKING=FALSE",
                    output->name);
            return fail_busy(output, error);
        }
        if (!output->warned)
            error_warn("the file system of %s has no locks (%s), so a second writer cannot be "
                       "detected",
                       output->name, strerror(errno));
        output->warned = true;
    }
    /* Another writer may have renamed a file between our open and our lock. */
    struct stat held, named;
    if (fstat(descriptor, &held) != 0 || stat(path, &named) != 0 || held.st_ino != named.st_ino)
        return fail_busy(output, error);
    return true;
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static char *follow_links(const char *name) {
    char *path = memory_must(strdup(name)), target[PATH_MAX];
    for (int hops = 0; hops < 40; hops++) {
        const ssize_t length = readlink(path, target, sizeof target - 1);
        if (length < 0)
            break;
        target[length] = '\0';
        char *next = path_beside(path, target);
        free(path);
        path = next;
    }
    return path;
}

bool output_lock(struct output *output, const char *path, struct error *error) {
    *output =
        (struct output){.name = path, .path = follow_links(path), .existing = -1, .fresh = -1};
    output->partial = path_join(output->path, (int)strlen(output->path), ".rollsweep-partial");
    struct stat about;
    if (stat(output->path, &about) != 0)
        return errno == ENOENT || fail_errno(output, error);
    if (!S_ISREG(about.st_mode))
        return FAIL(error, "cannot write %s: it is %s", path,
                    S_ISDIR(about.st_mode) ? "a folder" : "not a regular file");
    output->existing = open(output->path, O_RDWR | O_CLOEXEC);
    return output->existing < 0 ? fail_errno(output, error)
                                : lock(output, output->existing, output->path, error);
}

bool output_require_room(const struct output *output, double bytes, struct error *error) {
    struct statvfs disk;
    if (fstatvfs(output->fresh, &disk) == 0 && disk.f_blocks > 0) {
        const double room = (double)disk.f_bavail * (double)disk.f_frsize;
        if (bytes > room)
            return FAIL(error, "%s needs %s, but the free disk space there is %s", output->name,
                        text_bytes(bytes).text, text_bytes(room).text);
    }
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > (double)limit.rlim_cur)
        return FAIL(error, "%s needs %s, but the file size limit (ulimit -f) is %s", output->name,
                    text_bytes(bytes).text, text_bytes((double)limit.rlim_cur).text);
    return true;
}

bool output_start_fresh(struct output *output, struct error *error) {
    const int descriptor = open(output->partial, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return fail_errno(output, error);
    if (!lock(output, descriptor, output->partial, error)) {
        close(descriptor);
        return false;
    }
    output->fresh = descriptor;
    if (output->existing < 0 && access(output->path, F_OK) == 0)
        return fail_busy(output, error); /* it was published since output_lock looked */
    struct stat old;
    if (output->existing >= 0 && fstat(output->existing, &old) == 0)
        fchmod(descriptor, old.st_mode & 0777); /* where the file system has permissions */
    return ftruncate(descriptor, 0) == 0 || fail_errno(output, error);
}

bool output_publish(struct output *output, struct error *error) {
    if (fdatasync(output->fresh) != 0 || rename(output->partial, output->path) != 0)
        return fail_errno(output, error);
    output->published = true;
    if (output->existing >= 0) /* which frees the replaced file's space */
        close(output->existing);
    output->existing = -1;

    /* Makes the new name last. Not every file system can, and the run is sound without it. */
    char *folder_name = path_beside(output->path, ".");
    const int folder = open(folder_name, O_RDONLY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    free(folder_name);
    return true;
}

void output_release(struct output *output) {
    if (output->fresh >= 0 && !output->published)
        unlink(output->partial);
    if (output->fresh >= 0)
        close(output->fresh);
    if (output->existing >= 0)
        close(output->existing);
    free(output->path);
    free(output->partial);
}
