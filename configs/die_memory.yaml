# How fast does the die forget its starting face? Each grid point throws 512 dice whose angles
# differ by at most 0.02 rad. It has forgotten when each final_face has a share of a quarter.
#   rollsweep-plot map die_memory.h5 -r final_face -x duration -s shake_force=100
model: cup
parameters:
  duration: {from: 0.25, to: 6, step: 0.25}
  shake_force: [0, 50, 100, 200, 400]
  restitution: 0.9
sample:
  method: sobol
  scramble: on
  count: 512
  seed: 1
  ranges:
    initial_die_angle: {from: 0.29, to: 0.31}
