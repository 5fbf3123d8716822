/* Units as tables spell them, and their conversion to the SI units of the models. */
#ifndef ROLLSWEEP_UNIT_H
#define ROLLSWEEP_UNIT_H

#include "util/text.h"

struct unit {
    const char *name, *si;
    int power;     /* of ten */
    double factor; /* besides the power; 0 for none */
};

/* The unit that a text such as "mm" or "[m s^-2]" spells, or NULL. */
const struct unit *unit_find(const char *text);

/* The same for a curve, whose quantity is not known. There, g is an acceleration. */
const struct unit *unit_find_measured(const char *text);
/* The error lists what is allowed. */
bool unit_read_measured(const char *text, const struct unit **unit, struct error *error);

/* The first word of a sentence that is a unit other than SI's, or NULL. */
const struct unit *unit_mentioned(const char *sentence);

/* Reads a unit of a quantity in `si`. `*unit` becomes NULL if the numbers need no conversion. The
 * error lists what is allowed. */
bool unit_read(const char *text, const char *si, const struct unit **unit, struct error *error);

/* 1.1 mm gives the very double that 0.0011 does. */
double unit_to_si(const struct unit *unit, double value);

#endif
