/* What a config gives although its choices switch it off. */
#ifndef ROLLSWEEP_SWITCHES_H
#define ROLLSWEEP_SWITCHES_H

#include "config/draft.h"

/* Refuses a name, at that character of the node or 0, if it needs what no case has. It passes if
 * only a --set has switched it off, or if no user wrote the config. */
bool switches_require(const struct draft *draft, const struct node *node, size_t character,
                      const char *name, struct condition needs);

/* Drops the parameters and series that are switched off. To give one is an error, unless it takes
 * a --set to switch it off. So is leaving out one that a choice requires. Needs the
 * sweep's cases and trajectories. */
bool switches_apply(const struct draft *draft);

#endif
