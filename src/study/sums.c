#include "study/sums.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

typedef unsigned __int128 two_digits;

enum {
    LOWEST_BIT = -1075, /* a double is its 53 bits, shifted by its exponent field, times 2^this */
    BIG_DIGITS = 12,    /* enough for the square of a sum, and for the count times a sum */
};

static void raise_top(struct sum *sum, int64_t top) {
    const int64_t shift = top - sum->top;
    if (shift <= 0)
        return;
    for (int64_t i = 0; i < SUM_DIGITS; i++)
        sum->digits[i] = i + shift < SUM_DIGITS ? sum->digits[i + shift] : 0;
    sum->top = top;
}

/* `count` digits, of which the last is at the place `top`. */
static inline void add_digits(struct sum *sum, const sum_digit *digits, int count, int64_t top) {
    raise_top(sum, top);
    const int64_t first = SUM_DIGITS - count - (sum->top - top);
    for (int i = 0; i < count; i++)
        if (first + i >= 0)
            sum->digits[first + i] += digits[i];
}

void sums_add(struct sums *sums, double value) {
    if (value == 0)
        return;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    const unsigned field = bits >> 52 & 0x7ff, shift = field ? field : 1;
    const uint64_t mantissa = (bits & (((uint64_t)1 << 52) - 1)) | (uint64_t)(field != 0) << 52;

    const two_digits shifted = (two_digits)mantissa << shift % 64;
    const sum_digit low = (uint64_t)shifted, high = (uint64_t)(shifted >> 64);
    const sum_digit digits[] = {value < 0 ? -low : low, value < 0 ? -high : high};
    add_digits(&sums->values, digits, 2, shift / 64 + 1);

    const two_digits square = (two_digits)mantissa * mantissa;
    const unsigned within = 2 * shift % 64;
    const two_digits upper = square >> (64 - within);
    const sum_digit squared[] = {(uint64_t)(square << within), (uint64_t)upper,
                                 (uint64_t)(upper >> 64)};
    add_digits(&sums->squares, squared, 3, 2 * shift / 64 + 2);
}

void sums_merge(struct sums *sums, const struct sums *other) {
    add_digits(&sums->values, other->values.digits, SUM_DIGITS, other->values.top);
    add_digits(&sums->squares, other->squares.digits, SUM_DIGITS, other->squares.top);
}

/* A whole number in two's complement, lowest digit first. */
struct big {
    uint64_t digits[BIG_DIGITS];
};

/* Carries are taken here. The sum's first digit goes to the place `first`. */
static struct big big_of(const struct sum *sum, int64_t first) {
    struct big big;
    sum_digit carry = 0;
    for (int64_t i = 0; i < BIG_DIGITS; i++) {
        carry += i >= first && i < first + SUM_DIGITS ? sum->digits[i - first] : 0;
        big.digits[i] = (uint64_t)carry;
        carry >>= 64;
    }
    return big;
}

static struct big big_times(struct big a, struct big b) {
    struct big product = {{0}};
    for (int i = 0; i < BIG_DIGITS; i++) {
        two_digits carry = 0;
        for (int j = 0; i + j < BIG_DIGITS; j++) {
            carry += (two_digits)a.digits[i] * b.digits[j] + product.digits[i + j];
            product.digits[i + j] = (uint64_t)carry;
            carry >>= 64;
        }
    }
    return product;
}

static struct big big_minus(struct big a, struct big b) {
    sum_digit carry = 0;
    for (int i = 0; i < BIG_DIGITS; i++) {
        carry += (sum_digit)a.digits[i] - (sum_digit)b.digits[i];
        a.digits[i] = (uint64_t)carry;
        carry >>= 64;
    }
    return a;
}

static long double big_value(struct big big) {
    const bool negative = big.digits[BIG_DIGITS - 1] >> 63;
    if (negative)
        big = big_minus((struct big){{0}}, big);
    long double value = 0;
    for (int i = BIG_DIGITS; i-- > 0;)
        value = value * 0x1p64L + (long double)big.digits[i];
    return negative ? -value : value;
}

/* A number whose lowest digit is at the place of the values' first, over the count. */
static double per_value(const struct sums *sums, long double total, int64_t count) {
    const int64_t first = sums->values.top - (SUM_DIGITS - 1);
    return (double)ldexpl(total / (long double)count, 64 * (int)first + LOWEST_BIT);
}

double sums_mean(const struct sums *sums, int64_t count) {
    return per_value(sums, big_value(big_of(&sums->values, 0)), count);
}

/* (count times the deviation)^2 = count * squares - values^2, which cancels, so it is exact. */
double sums_deviation(const struct sums *sums, int64_t count) {
    const int64_t first = sums->squares.top - 2 * sums->values.top + (SUM_DIGITS - 1);
    const struct big values = big_of(&sums->values, 0);
    const struct big scaled =
        big_times(big_of(&sums->squares, first), (struct big){{(uint64_t)count}});
    return per_value(sums, sqrtl(big_value(big_minus(scaled, big_times(values, values)))), count);
}
