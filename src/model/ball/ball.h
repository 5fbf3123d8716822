/* The ball on an uneven street: what joins its tables to its equations. */
#ifndef ROLLSWEEP_BALL_H
#define ROLLSWEEP_BALL_H

#include "model/ball/fields.h"

/* Screens a case and sets its first results, those of BALL_FIT. If it can run, its ball_radius is
 * then set, however the config gave it. */
enum status ball_admit(const struct curves *curves, double *values, double *known);

/* Records the street's profile over these ranges of x and z, and a little beyond. The curve may be
 * NULL. */
void ball_record_street(const struct ball_params *p, const struct curve *curve, const double low[2],
                        const double high[2], struct feed *feed, struct job *job);

#endif
