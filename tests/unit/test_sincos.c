/* The kernels' sine, cosine and inverse root, on every instruction set. */
#include "unit/check.h"
#include "unit/sincos_errors.h"

int main(void) {
    static sincos_measure *const measures[] = {ISA_LIST(sincos_errors)};
    for (enum isa isa = ISA_BASELINE; isa < ISA_COUNT; isa++) {
        if (isa > isa_best()) {
            printf("skipped: this CPU lacks %s\n", isa_names[isa]);
            continue;
        }
        const struct sincos_errors worst = measures[isa]();
        CHECK_NEAR(worst.pair, 0, 3e-16);
        CHECK_NEAR(worst.cosine, 0, 6e-16);
        CHECK_NEAR(worst.compound, 0, 5e-16);
        CHECK_NEAR(worst.near, 0, 7e-16);
        CHECK_NEAR(worst.root, 0, 2.3e-16);
        CHECK_NEAR(worst.strays, 0, 0);
    }
    return check_report();
}
