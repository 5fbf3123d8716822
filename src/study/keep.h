/* Marks in a model's tables what is not to be stored. */
#ifndef ROLLSWEEP_KEEP_H
#define ROLLSWEEP_KEEP_H

#include "study/wrapper.h"

/* Leaves *model as it is if all is kept. */
void keep_wrap(struct model **model, const struct recipe *recipe);

#endif
