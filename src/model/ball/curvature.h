/* The largest ball that touches the street at one point only, wherever it rolls. */
#ifndef ROLLSWEEP_BALL_CURVATURE_H
#define ROLLSWEEP_BALL_CURVATURE_H

/* One over the largest principal curvature of the whole surface; infinite if it is flat. */
double curvature_min_radius(double amplitude, double frequency, int harmonics, double bowl);

/* The largest f''. */
double curvature_max_bend(double amplitude, double frequency, int harmonics, double bowl);

#endif
