/* The first zero of polynomials whose zeros are known, a different one in each lane. */
#include "solve/roots.h"
#include "unit/check.h"

enum {
    DEGREE = 20,
    ZEROS = 4,
};

struct example {
    double zero[ZEROS]; /* the polynomial is the product of 1 - t / zero, plus `lift` */
    double lift, first, error;
};

static const struct example EXAMPLES[] = {
    {{0.3, 2, -1, 5}, 0, 0.3, 1e-15},
    {{1.001, 2, -1, -0.2}, 0, 1, 0},
    {{0.9, 0.2, 0.5, 0.7}, 0, 0.2, 1e-14},
    {{0.6, 0.600001, 3, -2}, 0, 0.6, 1e-9}, /* a dip that no sample would find */
    {{0.6, 0.6, 3, -2}, 1e-9, 1, 0},        /* and a near miss */
    {{0.4, 0.4, 0.8, -2}, 1e-12, 0.8, 1e-10},
    {{-1e-20, 1e-7, 4, -3}, 0, 1e-7, 1e-21}, /* a low bounce */
    {{1e-13, -0.5, 4, -3}, 0, 1e-13, 1e-27},
};

static void set_lane(wide *coefficient, int lane, const struct example *example) {
    double c[DEGREE + 1] = {1};
    for (int i = 0; i < ZEROS; i++)
        for (int k = ZEROS; k > 0; k--)
            c[k] -= c[k - 1] / example->zero[i];
    c[0] += example->lift;
    wide_set_lane(coefficient, c, DEGREE + 1, lane);
}

int main(void) {
    const size_t count = sizeof EXAMPLES / sizeof *EXAMPLES;
    for (size_t i = 0; i < count; i++) {
        wide coefficient[DEGREE + 1] = {0};
        for (int lane = 0; lane < LANES; lane++)
            set_lane(coefficient, lane, &EXAMPLES[i]);
        const double alone = roots_first(coefficient, DEGREE)[0];
        CHECK_NEAR(alone, EXAMPLES[i].first, EXAMPLES[i].error);
        CHECK_NEAR(roots_first(coefficient, ZEROS)[0], EXAMPLES[i].first, EXAMPLES[i].error);
        for (size_t other = 0; other < count; other++) {
            set_lane(coefficient, 0, &EXAMPLES[other]);
            CHECK(roots_first(coefficient, DEGREE)[1] == alone);
        }
    }
    return check_report();
}
