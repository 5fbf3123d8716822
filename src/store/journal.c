#include "store/journal.h"

#include "util/clock.h"
#include "util/memory.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

static const double COMMIT_INTERVAL = 0.5;
enum {
    COMMIT_BYTES = 16 << 20,   /* this much unsynced data starts a commit early */
    UNSYNCED_LIMIT = 64 << 20, /* and this much makes the writer wait for it */
};

struct note {
    STAILQ_ENTRY(note) link;
    int64_t offset;
    size_t count;
    int8_t statuses[];
};
STAILQ_HEAD(notes, note);

struct journal {
    int descriptor;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t due, started;
    struct notes notes;
    size_t unsynced; /* bytes written since the last commit started */
    bool finishing;
    int failure;
};

int write_at(int descriptor, int64_t offset, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t written =
            pwrite(descriptor, (const char *)bytes + done, size - done, offset + (int64_t)done);
        if (written < 0 && errno != EINTR)
            return errno;
        done += written < 0 ? 0 : (size_t)written;
    }
    return 0;
}

/* After a failed sync the kernel may have dropped any unsynced value, so no later status is
 * written either. */
static int commit(int descriptor, struct notes *notes, int failure) {
    if (!failure && fdatasync(descriptor) != 0)
        failure = errno;
    for (struct note *note = STAILQ_FIRST(notes), *next; note; note = next) {
        next = STAILQ_NEXT(note, link);
        if (!failure)
            failure = write_at(descriptor, note->offset, note->statuses, note->count);
        free(note);
    }
    return failure;
}

static void *keep_committing(void *context) {
    struct journal *journal = context;
    pthread_mutex_lock(&journal->mutex);
    bool dirty = false; /* the last commit's own statuses are not on disk yet */
    while (!journal->finishing || !STAILQ_EMPTY(&journal->notes)) {
        if (!journal->finishing && journal->unsynced < COMMIT_BYTES)
            clock_wait(&journal->due, &journal->mutex, COMMIT_INTERVAL);
        struct notes notes = STAILQ_HEAD_INITIALIZER(notes);
        STAILQ_CONCAT(&notes, &journal->notes);
        const bool needed = dirty || journal->unsynced || !STAILQ_EMPTY(&notes);
        dirty = !STAILQ_EMPTY(&notes);
        journal->unsynced = 0;
        int failure = journal->failure;
        pthread_cond_signal(&journal->started);
        pthread_mutex_unlock(&journal->mutex);
        if (needed)
            failure = commit(journal->descriptor, &notes, failure);
        pthread_mutex_lock(&journal->mutex);
        journal->failure = failure;
    }
    pthread_mutex_unlock(&journal->mutex);
    return NULL;
}

struct journal *journal_start(int descriptor) {
    struct journal *journal = memory_zeroed(1, sizeof *journal);
    journal->descriptor = descriptor;
    STAILQ_INIT(&journal->notes);
    pthread_mutex_init(&journal->mutex, NULL);
    clock_condition_init(&journal->due);
    clock_condition_init(&journal->started);
    const int failure = pthread_create(&journal->thread, NULL, keep_committing, journal);
    return memory_must(failure ? NULL : journal);
}

int journal_values(struct journal *journal, int64_t offset, const void *bytes, size_t size) {
    const int failure = write_at(journal->descriptor, offset, bytes, size);
    pthread_mutex_lock(&journal->mutex);
    journal->unsynced += size;
    if (journal->unsynced >= COMMIT_BYTES)
        pthread_cond_signal(&journal->due);
    while (journal->unsynced >= UNSYNCED_LIMIT)
        pthread_cond_wait(&journal->started, &journal->mutex);
    pthread_mutex_unlock(&journal->mutex);
    return failure;
}

int journal_statuses(struct journal *journal, int64_t offset, const int8_t *statuses,
                     size_t count) {
    struct note *note = memory_must(malloc(sizeof *note + count));
    note->offset = offset;
    note->count = count;
    memcpy(note->statuses, statuses, count);
    pthread_mutex_lock(&journal->mutex);
    STAILQ_INSERT_TAIL(&journal->notes, note, link);
    const int failure = journal->failure;
    pthread_mutex_unlock(&journal->mutex);
    return failure;
}

int journal_finish(struct journal *journal) {
    pthread_mutex_lock(&journal->mutex);
    journal->finishing = true;
    pthread_cond_signal(&journal->due);
    pthread_mutex_unlock(&journal->mutex);
    pthread_join(journal->thread, NULL);
    const int failure = journal->failure;
    free(journal);
    return failure;
}
