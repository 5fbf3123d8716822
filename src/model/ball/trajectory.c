#define WIDE_NARROW
#include "model/ball/trajectory.h"

#include "model/ball/street.h"

/* The street is recorded this many ball radii beyond the path. */
static const double MARGIN = 2;

struct trajectory trajectory_start(const struct ball_case *taken, double energy_scale) {
    const struct ball_params *p = &taken->params;
    return (struct trajectory){
        .frames = taken->job->rows[SERIES_FRAMES],
        .duration = p->duration,
        .energy_scale = energy_scale,
        .x_min = p->initial_x,
        .x_max = p->initial_x,
        .z_min = p->initial_z,
        .z_max = p->initial_z,
    };
}

double trajectory_next_time(const struct trajectory *trajectory) {
    if (trajectory->frame == trajectory->frames)
        return INFINITY;
    return frame_time(trajectory->frame, trajectory->frames, trajectory->duration);
}

void trajectory_pass(struct trajectory *trajectory, double x, double z) {
    trajectory->x_min = x < trajectory->x_min ? x : trajectory->x_min;
    trajectory->x_max = x > trajectory->x_max ? x : trajectory->x_max;
    trajectory->z_min = z < trajectory->z_min ? z : trajectory->z_min;
    trajectory->z_max = z > trajectory->z_max ? z : trajectory->z_max;
}

void trajectory_end(const struct trajectory *trajectory, struct feed *feed,
                    const struct ball_case *taken) {
    const struct ball_params *p = &taken->params;
    const struct street street = street_of(
        wide_all(p->street_amplitude), wide_all(p->street_frequency), wide_all(p->street_harmonics),
        wide_all(p->street_bowl), wide_all(p->ball_radius));
    /* One lane for x and one for z. */
    const wide first = (wide){trajectory->x_min, trajectory->z_min} - MARGIN * p->ball_radius;
    const wide last = (wide){trajectory->x_max, trajectory->z_max} + MARGIN * p->ball_radius;
    for (size_t i = 0; i < taken->job->rows[SERIES_STREET]; i++) {
        const wide s = first + (last - first) * ((double)i / (STREET_POINTS - 1));
        const wide height =
            street_profile(&street, (int)p->street_harmonics, s, street_phase(&street, s)).height;
        feed->record(feed, taken->job, SERIES_STREET, (double[]){s[0], s[1], height[0], height[1]});
    }
}
