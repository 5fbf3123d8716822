# How many double pendulums does one core run in a second? A workload of tests/bench/run.sh own.
model: models/double_pendulum.yaml
parameters:
  initial_theta1: {from: 0.1, to: 1, count: 128}
  initial_theta2: {from: 0.1, to: 1, count: 128}
  duration: 25
