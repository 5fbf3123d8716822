/* Built for each instruction set. */
#include "unit/sincos_errors.h"

#include "solve/sincos.h"

struct sincos_errors WIDE_NAME(sincos_errors)(void) {
    struct sincos_errors worst = {0};
    for (int i = -200000; i <= 200000; i++) {
        /* Densely over the first turns, and sparsely out to a million. */
        wide x, sine, cosine;
        for (int lane = 0; lane < LANES; lane++)
            x[lane] = i * (lane % 2 ? 4.999 : 1e-4) + 1e-5 * lane;
        wide_sincos(x, &sine, &cosine);
        const wide alone = wide_cos(x);
        for (int lane = 0; lane < LANES; lane++) {
            const double pair =
                fmax(fabs(sine[lane] - sin(x[lane])), fabs(cosine[lane] - cos(x[lane])));
            const bool finite = isfinite(sine[lane] + cosine[lane] + alone[lane]);
            worst.pair = fmax(worst.pair, finite ? pair : INFINITY);
            worst.cosine = fmax(worst.cosine, fabs(alone[lane] - cos(x[lane])));
        }
    }
    return worst;
}
