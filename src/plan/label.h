/* Parameter values and conditions as text. */
#ifndef ROLLSWEEP_LABEL_H
#define ROLLSWEEP_LABEL_H

#include "model/model.h"
#include "util/text.h"

/* The text that a config reads back as the same value. */
struct phrase label_value(const struct param *param, double value);

/* What the parameter may be, such as "above 0". */
struct phrase label_allowed(const struct param *param);

/* "contact: free", or "stop_at other than duration". */
struct phrase label_condition(struct condition condition);

#endif
