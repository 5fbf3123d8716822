#include "store/writer.h"

#include "util/clock.h"
#include "util/memory.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

static const double COMMIT_INTERVAL = 0.5;
enum {
    COMMIT_BYTES = 16 << 20,   /* this much unsynced data starts a commit early */
    UNSYNCED_LIMIT = 64 << 20, /* and this much makes the caller wait for it */
};

struct note {
    STAILQ_ENTRY(note) link;
    int64_t offset;
    size_t count;
    int8_t statuses[];
};
STAILQ_HEAD(notes, note);

struct writer {
    int descriptor;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t due, started;
    struct notes notes;
    size_t unsynced; /* bytes written since the last commit started */
    uint64_t given;  /* notes */
    _Atomic uint64_t written;
    bool finishing;
    int failure;
};

int writer_put_now(int descriptor, int64_t offset, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t written =
            pwrite(descriptor, (const char *)bytes + done, size - done, offset + (int64_t)done);
        if (written < 0 && errno != EINTR)
            return errno;
        done += written < 0 ? 0 : (size_t)written;
    }
    return 0;
}

int writer_zeros_now(int descriptor, int64_t offset, size_t size) {
    char *zeros = memory_zeroed(size, 1);
    const int failure = writer_put_now(descriptor, offset, zeros, size);
    free(zeros);
    return failure;
}

/* After a failed sync the kernel may have dropped any unsynced value, so no later status is
 * written either. */
static int commit(int descriptor, struct notes *notes, int failure) {
    if (!failure && fdatasync(descriptor) != 0)
        failure = errno;
    for (struct note *note = STAILQ_FIRST(notes), *next; note; note = next) {
        next = STAILQ_NEXT(note, link);
        if (!failure)
            failure = writer_put_now(descriptor, note->offset, note->statuses, note->count);
        free(note);
    }
    return failure;
}

static void *keep_committing(void *context) {
    struct writer *writer = context;
    pthread_mutex_lock(&writer->mutex);
    bool dirty = false; /* the last commit's own statuses are not on disk yet */
    while (!writer->finishing || !STAILQ_EMPTY(&writer->notes)) {
        if (!writer->finishing && writer->unsynced < COMMIT_BYTES)
            clock_wait(&writer->due, &writer->mutex, COMMIT_INTERVAL);
        struct notes notes = STAILQ_HEAD_INITIALIZER(notes);
        STAILQ_CONCAT(&notes, &writer->notes);
        const bool needed = dirty || writer->unsynced || !STAILQ_EMPTY(&notes);
        dirty = !STAILQ_EMPTY(&notes);
        writer->unsynced = 0;
        const uint64_t given = writer->given;
        int failure = writer->failure;
        pthread_cond_signal(&writer->started);
        pthread_mutex_unlock(&writer->mutex);
        if (needed)
            failure = commit(writer->descriptor, &notes, failure);
        pthread_mutex_lock(&writer->mutex);
        writer->failure = failure;
        writer->written = given;
    }
    pthread_mutex_unlock(&writer->mutex);
    return NULL;
}

struct writer *writer_start(int descriptor) {
    struct writer *writer = memory_zeroed(1, sizeof *writer);
    writer->descriptor = descriptor;
    STAILQ_INIT(&writer->notes);
    pthread_mutex_init(&writer->mutex, NULL);
    clock_condition_init(&writer->due);
    clock_condition_init(&writer->started);
    const int failure = pthread_create(&writer->thread, NULL, keep_committing, writer);
    return memory_must(failure ? NULL : writer);
}

int writer_values(struct writer *writer, int64_t offset, const void *bytes, size_t size) {
    const int failure = writer_put_now(writer->descriptor, offset, bytes, size);
    pthread_mutex_lock(&writer->mutex);
    writer->unsynced += size;
    if (writer->unsynced >= COMMIT_BYTES)
        pthread_cond_signal(&writer->due);
    while (writer->unsynced >= UNSYNCED_LIMIT)
        pthread_cond_wait(&writer->started, &writer->mutex);
    pthread_mutex_unlock(&writer->mutex);
    return failure;
}

int writer_statuses(struct writer *writer, int64_t offset, const int8_t *statuses, size_t count) {
    struct note *note = memory_must(malloc(sizeof *note + count));
    note->offset = offset;
    note->count = count;
    memcpy(note->statuses, statuses, count);
    pthread_mutex_lock(&writer->mutex);
    STAILQ_INSERT_TAIL(&writer->notes, note, link);
    writer->given++;
    const int failure = writer->failure;
    pthread_mutex_unlock(&writer->mutex);
    return failure;
}

int writer_read(struct writer *writer, int64_t offset, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t got =
            pread(writer->descriptor, (char *)bytes + done, size - done, offset + (int64_t)done);
        if (got == 0 || (got < 0 && errno != EINTR))
            return got ? errno : EIO;
        done += got < 0 ? 0 : (size_t)got;
    }
    return 0;
}

uint64_t writer_ticket(struct writer *writer) {
    return writer->given;
}

bool writer_has_passed(struct writer *writer, uint64_t ticket) {
    return writer->written >= ticket;
}

int writer_finish(struct writer *writer) {
    pthread_mutex_lock(&writer->mutex);
    writer->finishing = true;
    pthread_cond_signal(&writer->due);
    pthread_mutex_unlock(&writer->mutex);
    pthread_join(writer->thread, NULL);
    const int failure = writer->failure;
    free(writer);
    return failure;
}
