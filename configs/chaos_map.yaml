# On which streets is the ball's motion chaotic, and for how long can its path be trusted there?
# Map lyapunov_exponent and predictable_time; docs/chaos.md explains both.
model: ball
parameters:
  street_amplitude: {from: 0, to: 1, count: 48}
  street_frequency: {from: 0.05, to: 1, count: 48}
  ball_radius: 0.5
  duration: 200
  lyapunov: on
