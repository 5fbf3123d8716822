# How many Hénon-Heiles orbits does one core run in a second? A workload of tests/bench/run.sh own.
model: models/henon_heiles.yaml
parameters:
  initial_y: {from: -0.1, to: 0.1, count: 128}
  initial_vy: {from: -0.1, to: 0.1, count: 128}
  initial_x: 0
  initial_vx: sqrt(2 / 12 - initial_vy^2 - initial_y^2 + 2 * initial_y^3 / 3)   # an energy of 1/12
  duration: 100
