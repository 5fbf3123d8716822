/* The kernels' sine and cosine against the C library's. */
#include "model/simd/sincos.h"
#include "unit/check.h"

int main(void) {
    double worst_pair = 0, worst_cosine = 0;
    for (int i = -200000; i <= 200000; i++) {
        /* Densely over the first turns, and sparsely out to a million. */
        const wide x = {i * 1e-4, i * 4.999};
        wide sine, cosine;
        wide_sincos(x, &sine, &cosine);
        const wide alone = wide_cos(x);
        for (int lane = 0; lane < 2; lane++) {
            worst_pair = fmax(worst_pair, fabs(sine[lane] - sin(x[lane])));
            worst_pair = fmax(worst_pair, fabs(cosine[lane] - cos(x[lane])));
            worst_cosine = fmax(worst_cosine, fabs(alone[lane] - cos(x[lane])));
        }
    }
    CHECK_NEAR(worst_pair, 0, 3e-16);
    CHECK_NEAR(worst_cosine, 0, 6e-16);
    return check_report();
}
