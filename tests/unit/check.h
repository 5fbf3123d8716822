/* Checks for the C tests. A test's main ends with `return check_report();`. */
#ifndef ROLLSWEEP_CHECK_H
#define ROLLSWEEP_CHECK_H

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

/* The size of a set of cases. The sanitizers make a case ten times slower. */
#ifdef __SANITIZE_ADDRESS__
#define SET_SIZE(plain, sanitized) (sanitized)
#else
#define SET_SIZE(plain, sanitized) (plain)
#endif

static int checks_made, checks_failed;

static inline bool check_true(bool holds, const char *text, const char *file, int line) {
    checks_made++;
    if (!holds) {
        checks_failed++;
        fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
    }
    return holds;
}

static inline bool check_near(double got, double want, double tolerance, const char *text,
                              const char *file, int line) {
    if (check_true(fabs(got - want) <= tolerance, text, file, line))
        return true;
    fprintf(stderr, "    got %.17g, want %.17g within %g\n", got, want, tolerance);
    return false;
}

static inline int check_report(void) {
    printf("%d checks, %d failed\n", checks_made, checks_failed);
    return checks_failed > 0 || checks_made == 0;
}

#define CHECK(condition) check_true((condition), #condition, __FILE__, __LINE__)
#define CHECK_NEAR(got, want, tolerance) check_near(got, want, tolerance, #got, __FILE__, __LINE__)

#endif
