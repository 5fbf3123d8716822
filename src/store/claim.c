#include "store/claim.h"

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

static bool fail_busy(const struct claim *claim, struct error *error) {
    return FAIL(error, "another process is writing %s; wait for it, or choose another output",
                claim->name);
}

static bool fail_errno(const struct claim *claim, struct error *error) {
    return FAIL(error, "cannot write %s: %s", claim->name, strerror(errno));
}

/* Writers exclude each other by fcntl. The shared flock is the lock that HDF5 programs use: it
 * admits their readers and excludes their writers. Both belong to the descriptor, so they outlast
 * HDF5's opening and closing the same file, and end with the process however it dies. */
static bool lock(struct claim *claim, int descriptor, const char *path, struct error *error) {
    if (flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return fail_busy(claim, error);
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (fcntl(descriptor, F_OFD_SETLK, &whole) != 0) {
        if (errno == EAGAIN || errno == EACCES) {
            /* NFS turns a reader's flock into a lock of this kind. */
            if (fcntl(descriptor, F_OFD_GETLK, &whole) == 0 && whole.l_type == F_RDLCK)
                return FAIL(
                    error,
                    "a reader has locked %s; close it, or have it set HDF5_USE_FILE_LOCKING=FALSE",
                    claim->name);
            return fail_busy(claim, error);
        }
        if (!claim->warned)
            warning_print("the file system of %s has no locks (%s), so a second writer cannot be "
                          "detected",
                          claim->name, strerror(errno));
        claim->warned = true;
    }
    /* Another writer may have renamed a file between our open and our lock. */
    struct stat held, named;
    if (fstat(descriptor, &held) != 0 || stat(path, &named) != 0 || held.st_ino != named.st_ino)
        return fail_busy(claim, error);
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

bool claim_take(struct claim *claim, const char *path, struct error *error) {
    *claim = (struct claim){.name = path, .path = follow_links(path), .existing = -1, .fresh = -1};
    claim->partial = path_join(claim->path, (int)strlen(claim->path), ".rollsweep-partial");
    struct stat about;
    if (stat(claim->path, &about) != 0)
        return errno == ENOENT || fail_errno(claim, error);
    if (!S_ISREG(about.st_mode))
        return FAIL(error, "cannot write %s: it is %s", path,
                    S_ISDIR(about.st_mode) ? "a folder" : "not a regular file");
    claim->existing = open(claim->path, O_RDWR | O_CLOEXEC);
    return claim->existing < 0 ? fail_errno(claim, error)
                               : lock(claim, claim->existing, claim->path, error);
}

bool claim_require_room(const struct claim *claim, double bytes, struct error *error) {
    struct statvfs disk;
    if (fstatvfs(claim->fresh, &disk) == 0 && disk.f_blocks > 0) {
        const double room = (double)disk.f_bavail * (double)disk.f_frsize;
        if (bytes > room)
            return FAIL(error, "%s needs %s, but the free disk space there is %s", claim->name,
                        text_bytes(bytes).text, text_bytes(room).text);
    }
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > (double)limit.rlim_cur)
        return FAIL(error, "%s needs %s, but the file size limit (ulimit -f) is %s", claim->name,
                    text_bytes(bytes).text, text_bytes((double)limit.rlim_cur).text);
    return true;
}

bool claim_start_fresh(struct claim *claim, struct error *error) {
    const int descriptor = open(claim->partial, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return fail_errno(claim, error);
    if (!lock(claim, descriptor, claim->partial, error)) {
        close(descriptor);
        return false;
    }
    claim->fresh = descriptor;
    if (claim->existing < 0 && access(claim->path, F_OK) == 0)
        return fail_busy(claim, error); /* it was published since claim_take looked */
    struct stat old;
    if (claim->existing >= 0 && fstat(claim->existing, &old) == 0)
        fchmod(descriptor, old.st_mode & 0777); /* where the file system has permissions */
    return ftruncate(descriptor, 0) == 0 || fail_errno(claim, error);
}

bool claim_publish(struct claim *claim, struct error *error) {
    if (fdatasync(claim->fresh) != 0 || rename(claim->partial, claim->path) != 0)
        return fail_errno(claim, error);
    claim->published = true;
    if (claim->existing >= 0) /* which frees the replaced file's space */
        close(claim->existing);
    claim->existing = -1;

    /* Makes the new name last. Not every file system can, and the run is sound without it. */
    char *folder_name = path_beside(claim->path, ".");
    const int folder = open(folder_name, O_RDONLY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    free(folder_name);
    return true;
}

void claim_release(struct claim *claim) {
    if (claim->fresh >= 0 && !claim->published)
        unlink(claim->partial);
    if (claim->fresh >= 0)
        close(claim->fresh);
    if (claim->existing >= 0)
        close(claim->existing);
    free(claim->path);
    free(claim->partial);
}
