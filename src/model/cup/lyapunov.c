#include "model/cup/lyapunov.h"

#include <float.h>

enum {
    STATES = 2 * FREEDOMS
};

/* A stretch should end about this far apart: still linear, with room for a lucky run of impacts. */
static const double AIM = 3e-4;
static const double FIRST_STEPS = 5, MOST_STEPS = 64;

/* Any direction that no symmetry of the problem singles out. */
static const double FIRST_DIRECTION[STATES] = {0.43, -0.31, 0.23, 0.37, -0.29, 0.41, -0.19, 0.47};

static double length_of(const double *direction) {
    double sum = 0;
    for (int i = 0; i < STATES; i++)
        sum += direction[i] * direction[i];
    return sqrt(sum);
}

/* The shadow less the goal, weighted; gives its length. */
static double difference(const struct lyapunov *l, double *apart) {
    const struct motion *shadow = &l->shadow.flight.motion;
    for (int j = 0; j < FREEDOMS; j++) {
        apart[j] = shadow->q[j] - l->goal.q[j];
        apart[FREEDOMS + j] = shadow->v[j] - l->goal.v[j];
    }
    apart[Q_CUP] += 2 * M_PI * (shadow->cup_turns - l->goal.cup_turns);
    apart[Q_DIE] += 2 * M_PI * (shadow->die_turns - l->goal.die_turns);
    for (int i = 0; i < STATES; i++)
        apart[i] *= l->weight[i];
    return length_of(apart);
}

/* Starts the shadow beside the goal. Unless that is in mid-flight, it is put on the constraints. */
static void restart(struct lyapunov *l, const struct plant *p, const double *direction,
                    bool airborne) {
    struct motion beside = l->goal;
    const double scale = l->separation / length_of(direction);
    for (int j = 0; j < FREEDOMS; j++) {
        beside.q[j] += scale * direction[j] / l->weight[j];
        beside.v[j] += scale * direction[FREEDOMS + j] / l->weight[FREEDOMS + j];
    }
    run_start(&l->shadow, p, airborne ? &beside : &l->goal, INFINITY);
    /* Nobody reads the shadow's extremes, and these spare it the search for them. */
    l->shadow.flight.tally.energy_max = INFINITY;
    l->shadow.flight.tally.energy_min = -INFINITY;
    l->shadow.airborne = airborne;
    l->start_distance = l->separation;
    if (!airborne) {
        run_displace(&l->shadow, p, &beside, l->goal_held);
        double apart[STATES];
        l->start_distance = real_max(difference(l, apart), DBL_EPSILON);
    }
    l->start_time = l->goal.time;
    l->start_steps = l->goal_steps;
}

void lyapunov_start(struct lyapunov *l, const struct plant *p, const struct run *run,
                    double tolerance) {
    const struct motion *m = &run->flight.motion;
    const double size = p->die_size;
    const double time = real_min(sqrt(size / agitation(p, m->v)), run->flight.until);
    const double play = real_min(2 * real_min(p->half[0], p->half[1]) / size - 1, 1);
    *l = (struct lyapunov){
        .goal = *m,
        .weight = {1 / size, 1 / size, 1, 1, time / size, time / size, time, time},
        /* Well above the touching distance and the solver's error, which would pass for growth */
        .separation = real_min(real_max(10 * p->touching / size, tolerance), AIM / 30),
        .due_steps = FIRST_STEPS,
        .stretch = FIRST_STEPS,
        .calm_distance = 1e-3 * size * play * play,
        .predictable_time = INFINITY,
    };
    l->log_aim = log(AIM / l->separation);

    /* A die that starts at rest on a wall has a shadow that does too. */
    struct run probe = *run;
    struct contacts contacts;
    struct impact impact;
    struct stride stride;
    if (run_collide(&probe, p, &contacts, &impact) && !impact.gaps &&
        run_plan(&probe, p, &contacts, tolerance, &stride))
        l->goal_held = probe.held;
    restart(l, p, FIRST_DIRECTION, !contacts.near);
}

/* The middle of a long step is far from any impact, so both runs are on the same side of each.
 * It also leaves out chatter, whose fine differences vanish when the die comes to rest. */
bool lyapunov_due(const struct lyapunov *l, const struct plant *p, const struct run *run,
                  double step) {
    return run_steps(run) >= l->due_steps &&
           agitation(p, run->flight.motion.v) * step * step >= l->calm_distance;
}

void lyapunov_aim(struct lyapunov *l, const struct run *run, const struct motion *goal) {
    l->goal = *goal;
    l->goal_held = run->held;
    l->goal_steps = run_steps(run);
    l->goal_airborne = run->airborne;
    l->shadow.flight.until = goal->time;
    l->shadow_steps = 4 * (l->goal_steps - l->start_steps) + 1000;
}

void lyapunov_compare(struct lyapunov *l, const struct plant *p, bool arrived) {
    double apart[STATES];
    double distance = difference(l, apart);
    arrived &= isfinite(distance);
    const bool merged = distance<DBL_EPSILON, parted = distance> 1;
    distance = merged ? DBL_EPSILON : parted ? 1 : distance;
    const double growth = arrived ? log(distance / l->start_distance) : 0;

    const double missing = -log(DBL_EPSILON) - l->log_growth;
    if (growth >= missing && l->predictable_time == INFINITY)
        l->predictable_time = l->start_time + (l->goal.time - l->start_time) * missing / growth;
    l->log_growth += growth;

    /* Steer the next stretch's length by the growth per step, of late. */
    l->recent_growth = 0.75 * l->recent_growth + real_max(growth, 0);
    l->recent_steps = 0.75 * l->recent_steps + (l->goal_steps - l->start_steps);
    const double fitting = l->log_aim * l->recent_steps / l->recent_growth;
    l->stretch = real_max(real_min(fitting, real_min(2 * l->stretch, MOST_STEPS)), 1);
    l->due_steps = l->goal_steps + l->stretch;
    restart(l, p, arrived && !merged ? apart : FIRST_DIRECTION, l->goal_airborne);
}
