# From which angles does a double pendulum, let go at rest, flip a rod over within 10 s?
# Where `shortfall` is above 0 it lacks the energy to. The rest of the border is ragged.
#   rollsweep-plot map double_pendulum_flips.h5 -r turns
model: models/double_pendulum.yaml
parameters:
  initial_theta1: {from: -3, to: 3, count: 101}
  initial_theta2: {from: -3, to: 3, count: 101}
  duration: 10
measure:
  frames: 200
  results:
    turns:
      formula: floor(max(max(abs(theta1), abs(theta2))) / (2 * pi) + 1/2)
      help: most times that a rod has gone over the top in one direction
    shortfall:
      formula: 2 * cos(initial_theta1) + cos(initial_theta2) - 1
      help: energy that is missing to raise the lower rod, in units of m g l
