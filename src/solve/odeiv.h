/* GSL's integrators, behind names of our own: a user's model is compiled where GSL's headers may
 * not be installed. */
#ifndef ROLLSWEEP_ODEIV_H
#define ROLLSWEEP_ODEIV_H

#include "model/common.h"

/* What a system's functions give. After the second, GSL tries a shorter step. */
enum {
    ODEIV_FINITE,
    ODEIV_NOT_FINITE,
};

struct odeiv_system {
    int (*rates)(double t, const double *y, double *rate, void *context);
    int (*jacobian)(double t, const double *y, double *by_state, double *by_time, void *context);
    size_t size;
    void *context;
};

struct odeiv {
    enum integrator method;
    size_t size;
};

/* `absolute` has a tolerance for each component. */
struct odeiv *odeiv_create(const struct odeiv_system *system, enum integrator method,
                           double relative, const double *absolute);
void odeiv_free(struct odeiv *odeiv);

/* Has it forget the steps before. */
void odeiv_reset(struct odeiv *odeiv);

/* One step of at most h towards `end`; sets h for the next. */
bool odeiv_step(struct odeiv *odeiv, double *t, double end, double *h, double *y);

/* Starts anew, and goes all the way to `end`, which is at most one step of the main run away. */
bool odeiv_reach(struct odeiv *odeiv, double *t, double end, double *y);

#endif
