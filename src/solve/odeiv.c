#include "solve/odeiv.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>
#include <stdlib.h>

enum {
    MAX_REACH_STEPS = 999
};

_Static_assert((int)ODEIV_FINITE == GSL_SUCCESS && (int)ODEIV_NOT_FINITE == GSL_EDOM,
               "GSL calls a system's functions directly");

struct whole {
    struct odeiv odeiv;
    gsl_odeiv2_system system;
    gsl_odeiv2_driver *driver;
};

static gsl_odeiv2_driver *driver_of(struct odeiv *odeiv) {
    return ((struct whole *)odeiv)->driver;
}

struct odeiv *odeiv_create(const struct odeiv_system *system, enum integrator method,
                           double relative, const double *absolute) {
    const gsl_odeiv2_step_type *const types[] = {
        [INTEGRATOR_RK8PD] = gsl_odeiv2_step_rk8pd,
        [INTEGRATOR_RKF45] = gsl_odeiv2_step_rkf45,
        [INTEGRATOR_BSIMP] = gsl_odeiv2_step_bsimp,
        [INTEGRATOR_MSBDF] = gsl_odeiv2_step_msbdf,
    };
    struct whole *whole = malloc(sizeof *whole);
    if (!whole)
        abort();
    whole->odeiv = (struct odeiv){method, system->size};
    whole->system =
        (gsl_odeiv2_system){system->rates, system->jacobian, system->size, system->context};
    whole->driver = gsl_odeiv2_driver_alloc_scaled_new(&whole->system, types[method], 1, 1,
                                                       relative, 1, 0, absolute);
    if (!whole->driver)
        abort(); /* a few kilobytes were not to be had */
    gsl_odeiv2_driver_set_nmax(whole->driver, MAX_REACH_STEPS);
    return &whole->odeiv;
}

void odeiv_free(struct odeiv *odeiv) {
    gsl_odeiv2_driver_free(driver_of(odeiv));
    free(odeiv);
}

void odeiv_reset(struct odeiv *odeiv) {
    gsl_odeiv2_driver_reset(driver_of(odeiv));
}

bool odeiv_step(struct odeiv *odeiv, double *t, double end, double *h, double *y) {
    gsl_odeiv2_driver *driver = driver_of(odeiv);
    return gsl_odeiv2_evolve_apply(driver->e, driver->c, driver->s, driver->sys, t, end, h, y) ==
           GSL_SUCCESS;
}

bool odeiv_reach(struct odeiv *odeiv, double *t, double end, double *y) {
    gsl_odeiv2_driver_reset_hstart(driver_of(odeiv), end - *t);
    return gsl_odeiv2_driver_apply(driver_of(odeiv), t, end, y) == GSL_SUCCESS;
}
