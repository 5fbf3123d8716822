/* Builds the integrators around the equations of the file that includes this; see system.h. The
 * file is compiled twice for each instruction set: wide for the native one, and narrow for GSL. */
#ifndef ROLLSWEEP_SOLVER_H
#define ROLLSWEEP_SOLVER_H

#include "solve/pool.h"

/* Takes the case in a lane through all its passes, with the parameters that were admitted. It calls
 * `proceed` in place of the feed's about every millisecond, and gives up if that says false. */
typedef void system_gsl_solver(struct pool *pool, int lane, const double *params,
                               bool (*proceed)(void *context), void *context);

/* At run time each build becomes a library of its own, and compile/library.c joins the two. */
#ifdef SYSTEM_LOADED
#define SYSTEM_SOLVE loaded_solve
#define SYSTEM_GSL loaded_gsl
#else
#define SYSTEM_SOLVE WIDE_NAME(WIDE_JOIN(SYSTEM, solve))
#define SYSTEM_GSL WIDE_NAME(WIDE_JOIN(SYSTEM, gsl))
#endif

system_solver SYSTEM_SOLVE;
#if defined(SYSTEM_LOADED) && !defined(WIDE_NARROW)
system_gsl_solver *SYSTEM_GSL;
#else
system_gsl_solver SYSTEM_GSL;
#endif

#ifdef WIDE_NARROW
#include "solve/gsl.h"
#else
#include "solve/native.h"
#endif

#endif
