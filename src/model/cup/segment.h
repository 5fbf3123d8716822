/* One step of the scalar path: a Taylor step, or a spell in which nothing moves. */
#ifndef ROLLSWEEP_CUP_SEGMENT_H
#define ROLLSWEEP_CUP_SEGMENT_H

#include "model/cup/support.h"
#include "model/cup/taylor.h"

struct segment {
    int order;       /* 0 if nothing moves */
    bool held;       /* some corner bears a force */
    bool rubs;       /* and slides against friction */
    double knot;     /* the time until a record's next */
    double foreseen; /* about the least time in which a gap that does not rest could close */
    struct taylor_step step;

    /* Once it is solved: */
    double length;
    bool slides;    /* a corner that bears a force slips */
    bool still;     /* the die does not move in the cup */
    bool cut;       /* it ends only because a record has a knot there */
    bool exhausted; /* or because its series go no further */
};

/* Sets out and completes a segment in which nothing moves. */
void cup_segment_stay(double length, bool held, struct segment *segment);

/* These two set out a Taylor step of at most `limit`. A `presumed` basis needs only its gaps, and
 * `spare` are further gaps that could take over its forces. The order is low if the step is likely
 * to be short, unless it must be `high`. */
void cup_segment_hold(const struct basis *basis, gap_set spare, bool presumed,
                      struct segment *segment);
void cup_segment_set_out(const struct system *sys, const struct motion *motion,
                         const struct ledger *ledger, const struct contacts *contacts,
                         gap_set resting, double limit, bool high, struct segment *segment);

/* Completes it, once the Taylor solver has had its step. False if that refuted its hold. */
bool cup_segment_settle(struct segment *segment);

/* Moves from its start by h, which is at most its length. It must have passed its alarm_time. */
void cup_segment_move(const struct system *sys, const struct segment *segment,
                      struct motion *motion, double h);

#endif
