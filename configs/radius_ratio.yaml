# How large may the ball be, against the street's hollows, before the arc-length shortcut fails?
# The exact kinematics keep the energy up to the limit; the shortcut's error grows with the ratio.
#   rollsweep-plot map radius_ratio.h5 --lines kinematics
model: ball
parameters:
  kinematics: [exact, arc_length]
  ball_radius_ratio: {from: 0.02, to: 0.98, step: 0.02}
  street_amplitude: 0.5
  street_frequency: 0.4
  initial_u1: 1
  initial_u2: 1
  initial_u3: 1
