/* Shaking by a record, which is a cubic in time from each knot of its curve to the next. All of
 * this works on one case. */
#ifndef ROLLSWEEP_CUP_PLAYBACK_H
#define ROLLSWEEP_CUP_PLAYBACK_H

#include "model/cup/equations.h"

static inline bool is_recorded(const struct system *sys) {
    return sys->record.each[0] != NULL;
}

/* The least and the most that the shaking ever is. */
struct bounds cup_playback_bounds(const struct system *sys);

/* The shaking from `time` to the next knot, in powers of the time since. */
struct cubic cup_playback_from(const struct system *sys, double time);

/* Flight is linear in the shaking. This adds to a motion what makes a flight of h without shaking
 * end where one under the record does. Unless NULL, `work` gets the range of the work on the way.
 */
void cup_playback_kick(const struct system *sys, struct motion *m, double h, struct bounds *work);

/* How long the shaking stays between two bounds, up to `limit`. It may stop short of both. */
double cup_playback_stays(const struct system *sys, double time, struct bounds allowed,
                          double limit);

/* Keeps the integrals from time 0, so that rising times cross each knot once. It starts zeroed. */
struct playhead {
    double time; /* 0 or a knot */
    struct shaking so_far;
    bool lapped;
    struct shaking lap; /* over one period of a periodic curve, once `lapped` */
};

/* The integrals from 0 to `time`. Their bits do not depend on what was asked before. */
struct shaking cup_playback_since_start(const struct system *sys, struct playhead *head,
                                        double time);

/* ---- For a record and a cosine alike ---- */

static inline struct bounds shaking_bounds(const struct system *sys) {
    return is_recorded(sys) ? cup_playback_bounds(sys)
                            : (struct bounds){-fabs(sys->shake), fabs(sys->shake)};
}

static inline double largest_shaking(const struct system *sys) {
    const struct bounds all = shaking_bounds(sys);
    return real_max(-all.least, all.most);
}

WIDE_INLINE double shaking_now(const struct system *sys, const struct motion *m) {
    return is_recorded(sys) ? cup_playback_from(sys, m->time).c[0] : wave_at(sys, m->phase).even;
}

#endif
