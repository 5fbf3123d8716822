# On which streets is the ball's motion chaotic, and for how long can its path be trusted there?
# docs/chaos.md explains both results.
#   rollsweep-plot map chaos_map.h5 -r lyapunov_exponent
#   rollsweep-plot map chaos_map.h5 -r predictable_time
model: ball
parameters:
  street_amplitude: {from: 0, to: 1, count: 48}
  street_frequency: {from: 0.05, to: 1, count: 48}
  ball_radius: 0.5
  duration: 200
  lyapunov: on
