/* Sums of values and of their squares, with the same bits in whatever order and in whatever parts
 * they are added up. That is what lets any rank reduce any members at any time. */
#ifndef ROLLSWEEP_SUMS_H
#define ROLLSWEEP_SUMS_H

#include <stdint.h>

enum {
    SUM_DIGITS = 4
};

/* Aligned as a double is, so that it can lie in a message. */
typedef __int128 sum_digit __attribute__((aligned(8)));

/* Terms are cut into digits of 64 bits at fixed powers of two, and each digit has a total of its
 * own, without carries. Only the highest are kept: what is lost of a term is under 2^-168 of the
 * largest, and does not depend on when that came. */
struct sum {
    int64_t top; /* the place of the last digit */
    sum_digit digits[SUM_DIGITS];
};

/* Starts zeroed, and takes up to 2^62 values. */
struct sums {
    struct sum values, squares;
};

/* The value must be finite. */
void sums_add(struct sums *sums, double value);
void sums_merge(struct sums *sums, const struct sums *other);

/* Of `count` values, at least one. The deviation divides by their number. */
double sums_mean(const struct sums *sums, int64_t count);
double sums_deviation(const struct sums *sums, int64_t count);

#endif
