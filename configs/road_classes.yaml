# On which road class does the ball start to hop? On any, if it is fast enough: from about 8 m/s on
# class A, 3.5 m/s on D and 1 m/s on H. It leaves a crest of curvature c at a speed near sqrt(g / c).
#   rollsweep-plot map road_classes.h5 -r flight_fraction --lines street_curve
#
# A billiard ball coasts for 4 s; it fits even the hollows of class H. The roads share their seed, so
# each is the one before with twice the heights.
model: ball
curves:
  A: {iso8608: A, length: 200, seed: 1}
  B: {iso8608: B, length: 200, seed: 1}
  C: {iso8608: C, length: 200, seed: 1}
  D: {iso8608: D, length: 200, seed: 1}
  E: {iso8608: E, length: 200, seed: 1}
  F: {iso8608: F, length: 200, seed: 1}
  G: {iso8608: G, length: 200, seed: 1}
  H: {iso8608: H, length: 200, seed: 1}
variables:
  speed: {from: 0.5, to: 10, count: 39}
parameters:
  street_curve: [A, B, C, D, E, F, G, H]
  street_amplitude: 0
  street_bowl: 0
  contact: free
  friction: 0.6
  restitution: 0.5
  ball_radius: 0.03
  ball_mass: 0.16
  observer_mass: 0
  initial_u1: 0
  initial_u2: 0
  initial_u3: -speed / ball_radius
  duration: 4
