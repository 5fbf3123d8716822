# How hard may the street shake before the ball lifts off? The ball starts at rest in a bowl.
# On a flat street the answer is g / sin(elevation). Near the bowl's resonance much less will do.
#   rollsweep-plot map liftoff_boundary.h5 -r threshold
#   rollsweep-plot map liftoff_boundary.h5 -x shake_omega -y shake_acceleration -s degrees=30
#   rollsweep-plot map liftoff_boundary.h5 --lines degrees
model: ball
variables:
  degrees: {from: 20, to: 90, step: 2.5}
parameters:
  shake_omega: {from: 0.5, to: 6, step: 0.0625}
  shake_elevation: degrees * deg
  duration: 15
  street_amplitude: 0
  street_frequency: 1
  street_bowl: 0.2
  ball_radius: 0.5
  observer_mass: 0.1
  initial_u1: 0
  initial_u2: 0
  initial_u3: 0
threshold:
  vary: shake_acceleration
  from: 0
  to: 30
  where: normal_force_min < 0
  precision: 1e-4
