/* The ball on an uneven street: what joins the model to its integrators. */
#ifndef ROLLSWEEP_BALL_H
#define ROLLSWEEP_BALL_H

#include "model/ball/fields.h"

/* A case that can run. Its ball_radius is set, however the config gave it. */
struct ball_case {
    struct job *job;
    struct ball_params params;
};

enum intake {
    INTAKE_NATIVE,
    INTAKE_GSL,
    INTAKE_EMPTY,
    INTAKE_STOP,
};

/* Takes from the feed until a case can run, and finishes those that cannot. */
enum intake ball_take(struct feed *feed, struct ball_case *taken);

/* Does what a model's simulate does. */
typedef void ball_native_solver(struct feed *feed);
ISA_DECLARE(ball_native_solver, ball_native);

/* Solves and finishes one case. It calls `proceed` in place of the feed's, about every millisecond,
 * and gives up the case if that says false. */
typedef void ball_gsl_solver(struct feed *feed, const struct ball_case *taken,
                             bool (*proceed)(void *context), void *context);
ISA_DECLARE(ball_gsl_solver, ball_gsl);

#endif
