# Which energy error does each integrator give at each tolerance, and in how many steps?
#   rollsweep-plot map integrators.h5 --lines integrator
model: ball
parameters:
  integrator: [native, rk8pd, rkf45, bsimp, msbdf]
  tolerance: {from: 1e-13, to: 1e-5, count: 9, scale: log}
  shake_acceleration: [0, 0.5, 1]
trajectories: {cases: 4}
