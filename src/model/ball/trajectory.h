/* One case's trajectory. A frame's energy error is relative to the whole run's largest kinetic
 * energy, so an integrator runs such a case twice, with the same steps, and records the second. */
#ifndef ROLLSWEEP_BALL_TRAJECTORY_H
#define ROLLSWEEP_BALL_TRAJECTORY_H

#include "model/ball/ball.h"

struct trajectory {
    size_t frame, frames;
    double duration, energy_scale;
    double x_min, x_max, z_min, z_max; /* of the path */
};

struct trajectory trajectory_start(const struct ball_case *taken, double energy_scale);

/* Infinite after the last frame. */
double trajectory_next_time(const struct trajectory *trajectory);

void trajectory_pass(struct trajectory *trajectory, double x, double z);

/* Records the street's profile around the path. */
void trajectory_end(const struct trajectory *trajectory, struct feed *feed,
                    const struct ball_case *taken);

#endif
