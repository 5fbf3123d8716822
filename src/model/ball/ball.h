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
    INTAKE_NATIVE,  /* a case for the native integrator */
    INTAKE_SETTLED, /* a case was solved by GSL, which takes long: step the lanes before another */
    INTAKE_EMPTY,
    INTAKE_STOP,
};

/* Takes from the feed, and finishes the cases that cannot run or that ask for a GSL integrator. */
enum intake ball_take(struct feed *feed, enum isa isa, struct ball_case *taken);

/* Does what a model's simulate does. */
typedef void ball_native_solver(struct feed *feed, enum isa isa);
ISA_DECLARE(ball_native_solver, ball_native);

/* Solves and finishes one case; false if the feed said to stop. */
typedef bool ball_gsl_solver(struct feed *feed, const struct ball_case *taken);
ISA_DECLARE(ball_gsl_solver, ball_gsl);

#endif
