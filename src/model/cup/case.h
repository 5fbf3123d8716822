/* One case from take to finish: its main run, the shadow that follows it for `lyapunov`, and a
 * second pass for the trajectory, whose energy errors need the scale of the whole run. */
#ifndef ROLLSWEEP_CUP_CASE_H
#define ROLLSWEEP_CUP_CASE_H

#include "model/cup/lyapunov.h"
#include "model/cup/record.h"

struct cup_case {
    struct cup_params params;
    struct plant plant;
    struct run main;
    struct run *active; /* the main run or the shadow */
    struct lyapunov lyapunov;
    struct recorder recorder;
    bool shadowed, recording;
    bool main_arrived;
    enum status status; /* of the first pass */
    bool planned;       /* the active run is yet to take the stride */
    struct stride stride;
};

enum need {
    NEED_LANE,    /* the kernel is to advance active->flight, until it reports the lane */
    NEED_TIME,    /* there is more scalar work */
    NEED_NOTHING, /* the job is finished */
};

enum status cup_case_screen(const struct model *model, const double *values, char *reason);

enum need cup_case_start(struct cup_case *c, struct feed *feed, struct job *job);

/* Goes on for at most `turns` steps of the scalar path. Where it pauses changes no result. */
enum need cup_case_resume(struct cup_case *c, int turns);

#endif
