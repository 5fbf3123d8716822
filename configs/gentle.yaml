# How rough may the street be, and how fast the ball, before a real ball would jump?
# Map liftoff_time or friction_required: the slow, smooth corner never lifts off.
#   rollsweep-plot map gentle.h5 -r friction_required --limits 0 1
model: ball
parameters:
  street_amplitude: {from: 0, to: 0.5, count: 26}
  initial_u3: {from: 0, to: 20, count: 41}
  street_frequency: 1
  street_bowl: 0.02
  ball_radius: 0.5
  observer_mass: 0.1
  initial_u1: 0.5
  initial_u2: 0
