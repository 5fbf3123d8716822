#include "model/cup/lyapunov.h"

#include <float.h>

enum {
    STATES = 2 * FREEDOMS
};

/* A stretch should end about this far apart: still linear, even after some telling impacts. */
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

/* The neighbour less the goal, weighted; gives its length. */
static double difference(const struct lyapunov *l, double *apart) {
    const struct motion *neighbour = &l->neighbour.flight.motion;
    for (int j = 0; j < FREEDOMS; j++) {
        apart[j] = neighbour->q[j] - l->goal.q[j];
        apart[FREEDOMS + j] = neighbour->v[j] - l->goal.v[j];
    }
    apart[Q_CUP] += 2 * M_PI * (neighbour->cup_turns - l->goal.cup_turns);
    apart[Q_DIE] += 2 * M_PI * (neighbour->die_turns - l->goal.die_turns);
    for (int i = 0; i < STATES; i++)
        apart[i] *= l->weight[i];
    return length_of(apart);
}

/* Starts the neighbour beside the goal. Unless that is in mid-flight, it is put on the constraints.
 */
static void restart(struct lyapunov *l, const double *direction, bool airborne) {
    struct motion beside = l->goal;
    double free[STATES];
    for (int i = 0; i < STATES; i++)
        free[i] = l->goal_sys->mobility[i % FREEDOMS] > 0 ? direction[i] : 0;
    const double scale = l->separation / length_of(free);
    for (int j = 0; j < FREEDOMS; j++) {
        beside.q[j] += scale * free[j] / l->weight[j];
        beside.v[j] += scale * free[FREEDOMS + j] / l->weight[FREEDOMS + j];
    }
    cup_start(&l->neighbour, l->goal_sys, airborne ? &beside : &l->goal, INFINITY);
    /* Nobody reads the neighbour's extremes, and these spare it the search for them. */
    l->neighbour.flight.ledger.energy_max = INFINITY;
    l->neighbour.flight.ledger.energy_min = -INFINITY;
    l->neighbour.phase = airborne ? PHASE_FLIGHT : PHASE_CONTACTS;
    l->start_distance = l->separation;
    if (!airborne) {
        cup_displace(&l->neighbour, &beside, l->goal_held);
        double apart[STATES];
        l->start_distance = real_max(difference(l, apart), DBL_EPSILON);
    }
    l->start_time = l->goal.time;
    l->start_steps = l->goal_steps;
}

void cup_lyapunov_start(struct lyapunov *l, const struct simulation *sim) {
    const struct system *sys = sim->sys;
    const struct motion *m = &sim->flight.motion;
    const double size = sys->die_size;
    const double time = real_min(sqrt(size / agitation(sys, m->v)), sim->end);
    const double play = real_min(2 * real_min(sys->half[0], sys->half[1]) / size - 1, 1);
    *l = (struct lyapunov){
        .goal = *m,
        .goal_sys = sys,
        .weight = {1 / size, 1 / size, 1, 1, time / size, time / size, time, time},
        /* Well above the touching distance and the solver's error, which would pass for growth */
        .separation = real_min(real_max(10 * sys->touching / size, sys->tolerance), AIM / 30),
        .due_steps = FIRST_STEPS,
        .stretch = FIRST_STEPS,
        .calm_distance = 1e-3 * size * play * play,
        .growth = growth_start(wide_all(DBL_EPSILON)),
    };
    l->log_aim = log(AIM / l->separation);

    /* A die that starts at rest on a wall has a neighbour that does too. */
    struct simulation probe = *sim;
    struct contacts contacts;
    struct impact impact;
    struct segment segment;
    if (cup_collide(&probe, &contacts, &impact) && !impact.gaps)
        cup_plan(&probe, &contacts, impact.rate, &segment);
    l->goal_held = probe.held;
    restart(l, FIRST_DIRECTION, !contacts.near);
}

/* The middle of a long step is far from any impact, so both are on the same side of each.
 * It also leaves out chatter, whose fine differences vanish when the die comes to rest. */
bool cup_lyapunov_due(const struct lyapunov *l, const struct simulation *sim, double step) {
    return steps_taken(sim) >= l->due_steps &&
           agitation(sim->sys, sim->flight.motion.v) * step * step >= l->calm_distance;
}

/* A free cup's balance may be unstable. In a moved one the neighbour rests too. */
double cup_lyapunov_next_at_rest(const struct lyapunov *l, const struct simulation *sim) {
    const double last = real_max(l->goal.time, sim->flight.motion.time);
    return is_moved(sim->sys) ? INFINITY : last + FIRST_STEPS * sim->sys->longest_step;
}

void cup_lyapunov_aim(struct lyapunov *l, const struct simulation *sim, const struct motion *goal) {
    l->goal = *goal;
    l->goal_held = sim->held;
    l->goal_steps = steps_taken(sim);
    l->goal_airborne = sim->phase == PHASE_FLIGHT;
    l->goal_sys = sim->sys;
    cup_set_end(&l->neighbour, goal->time);
    l->neighbour_steps = 4 * (l->goal_steps - l->start_steps) + 1000;
}

void cup_lyapunov_compare(struct lyapunov *l, bool arrived) {
    double apart[STATES];
    const double distance = difference(l, apart);
    arrived &= isfinite(distance);
    const bool merged = distance < DBL_EPSILON;
    const double factor =
        arrived ? real_min(real_max(distance, DBL_EPSILON), 1) / l->start_distance : 1;
    growth_add(&l->growth, ~(wide_mask){0}, wide_all(l->start_time),
               wide_all(l->goal.time - l->start_time), wide_all(factor));

    /* Steer the next stretch's length by the growth per step, of late. */
    l->recent_growth = 0.75 * l->recent_growth + real_max(log(factor), 0);
    l->recent_steps = 0.75 * l->recent_steps + (l->goal_steps - l->start_steps);
    const double fitting = l->log_aim * l->recent_steps / l->recent_growth;
    l->stretch = real_max(real_min(fitting, real_min(2 * l->stretch, MOST_STEPS)), 1);
    l->due_steps = l->goal_steps + l->stretch;
    restart(l, arrived && !merged ? apart : FIRST_DIRECTION, l->goal_airborne);
}
