/* Coulomb's law at several corners at once, for impulses or for forces. */
#ifndef ROLLSWEEP_CUP_FRICTION_H
#define ROLLSWEEP_CUP_FRICTION_H

#include "model/cup/contacts.h"

struct coulomb_problem {
    gap_set gaps;        /* that may push */
    const double *bias;  /* their rates or accelerations without contact, and their tangents' */
    int slipping[WALLS]; /* the sign of a slip that goes on whatever the force; else 0 */
    double negligible;   /* of a bias */
    double least_push;   /* as a bias; for a jam, where no impulse at all would do too */
};

struct coulomb_solution {
    struct basis basis;
    struct response response;
    double miss; /* by which the law fails, as a bias; infinite if nothing was tried */
};

/* Of several motions that obey the law, gives the one with the least sum of squared forces. Unless
 * it is NULL, `normal` gets the normal force at every gap. */
void cup_coulomb(const struct system *sys, const struct contacts *contacts,
                 const struct coulomb_problem *problem, struct coulomb_solution *solution,
                 double *normal);

#endif
