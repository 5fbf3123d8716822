/* A model that has only its equations gets all that solve/ offers. These are closed forms. */
#include "models/pendulum/pendulum.h"
#include "unit/ball_cases.h"

#include <gsl/gsl_sf_ellint.h>

static void check_pendulum(int integrator, double length) {
    const double rate = sqrt(9.81 / length), start = 2.5;
    const struct trial base = WITH(trial_of(&pendulum_model), {"length", length},
                                   {"integrator", integrator}, {"tolerance", 1e-12});

    /* A wide swing has an elliptic period, and its turning point falls between two steps. */
    const double period = 4 * gsl_sf_ellint_Kcomp(sin(start / 2), GSL_PREC_DOUBLE) / rate;
    const struct trial swing = WITH(base, {"initial_angle", -start}, {"duration", 0.75 * period});
    CHECK_NEAR(result_of(swing, "final_angle"), 0, 1e-7);
    CHECK_NEAR(result_of(swing, "angle_max"), start, 1e-5);
    CHECK_NEAR(result_of(swing, "energy_initial"), -9.81 * length * cos(start), 1e-14);

    /* At resonance, a small swing settles a quarter turn behind the drive. */
    const double damping = 0.5 * rate, angle = 1e-3;
    const struct trial driven =
        WITH(base, {"initial_angle", 0}, {"damping", damping}, {"drive_omega", rate},
             {"drive", angle * damping * rate}, {"duration", (20 * M_PI + M_PI_2) / rate});
    CHECK_NEAR(result_of(driven, "final_angle"), angle, 1e-5 * angle);

    /* At rest, an offset dies away at half the damping: over whole damped periods, exactly so. */
    const double time = 10 * 2 * M_PI / sqrt(rate * rate - damping * damping / 4);
    const struct trial resting = WITH(driven, {"drive", 0}, {"duration", time}, {"lyapunov", 1});
    CHECK_NEAR(result_of(resting, "lyapunov_exponent"), -damping / 2, 1e-4 * damping);
}

int main(void) {
    for (int integrator = 0; integrator < INTEGRATORS; integrator++) {
        check_pendulum(integrator, 2);
        check_pendulum(integrator, 1e-3);
    }
    return check_report();
}
