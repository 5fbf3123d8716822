# Does the tippe top turn over? Yes, if it keeps sliding, which takes a fast spin or a slippery
# table: friction then lifts its heavy side to the top. Once it grips, or if it is glued, it stays
# upright. final_u2, the spin about the top's own axis, is negative when it has turned over.
#   rollsweep-plot map tippe_top.h5 -r final_u2
#   rollsweep-plot case tippe_top.h5 -s initial_u2=240 -s friction=0.05 -s contact=free
model: ball
parameters:
  initial_u2: {from: 20, to: 300, step: 20}
  friction: [0.02, 0.035, 0.05, 0.1, 0.2]
  contact: [glued, free]
  ball_radius: 0.02
  ball_mass: 0.01
  observer_mass: 0.01                   # puts the centre of mass 0.1 radii below the centre
  observer_x: 0
  observer_y: -0.2
  initial_q1: 0.1                       # a slight tilt,
  initial_u1: 5                         # a wobble,
  initial_u3: 0
  initial_vx: 0                         # and a centre at rest, so that it starts by sliding
  initial_vz: 0
  street_amplitude: 0
  street_bowl: 0
  duration: 20
