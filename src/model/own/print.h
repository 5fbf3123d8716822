/* A user's model as the C of a system; see solve/system.h and kernel.h. */
#ifndef ROLLSWEEP_OWN_PRINT_H
#define ROLLSWEEP_OWN_PRINT_H

#include "model/own/equations.h"

/* The source holds no text of the user's. The caller frees it. */
char *own_print(const struct equations *equations);

#endif
