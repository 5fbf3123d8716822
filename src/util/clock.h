#ifndef ROLLSWEEP_CLOCK_H
#define ROLLSWEEP_CLOCK_H

#include <pthread.h>
#include <time.h>

static inline double clock_seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline double clock_now(void) {
    return clock_seconds(CLOCK_MONOTONIC);
}

static inline struct timespec clock_timespec(double seconds) {
    const time_t whole = (time_t)seconds;
    return (struct timespec){whole, (long)((seconds - (double)whole) * 999999999)};
}

static inline void clock_sleep(double seconds) {
    const struct timespec pause = clock_timespec(seconds);
    nanosleep(&pause, NULL);
}

/* A condition for clock_wait. */
static inline void clock_condition_init(pthread_cond_t *condition) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

static inline void clock_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, double seconds) {
    const struct timespec until = clock_timespec(clock_now() + seconds);
    pthread_cond_timedwait(condition, mutex, &until);
}

#endif
