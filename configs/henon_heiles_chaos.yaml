# At what energy do the orbits of the Hénon-Heiles potential turn chaotic? chaotic_mean is the share
# of chaotic ones, among starts that cover the plane x = 0 evenly in y and in vy's share of the speed.
#   rollsweep-plot map henon_heiles_chaos.h5 -r chaotic
# The Poincaré section of six of the orbits, where they pass x = 0 with vx > 0:
#   rollsweep-plot section henon_heiles_chaos.h5 -x y -y vy --crossing x -s level=0.12 --colour case
model: models/henon_heiles.yaml
variables:
  level: {from: 0.06, to: 0.165, count: 22}     # the energy; above 1/6 orbits escape
  # At x = 0 the potential equals `level` at these two heights.
  third: acos(1 - 12 * level) / 3
  lowest: 1/2 + cos(third + 2 * pi / 3)
  highest: 1/2 + cos(third - 2 * pi / 3)
  speed: sqrt(2 * level - initial_y^2 + 2 * initial_y^3 / 3)
parameters:
  initial_x: 0
  initial_y: lowest + place * (highest - lowest)
  initial_vx: speed * sqrt(1 - upward^2)
  initial_vy: speed * upward
  duration: 1000
  lyapunov: on
sample:
  method: sobol
  scramble: on
  count: 256
  reduce: on
  ranges:
    place: {from: 0, to: 1}
    upward: {from: -1, to: 1}
measure:
  results:
    chaotic:                                    # a regular orbit has about ln(t) / t = 0.007
      formula: if(lyapunov_exponent > 0.015, 1, 0)
      help: 1 for a chaotic orbit, else 0
trajectories: {cases: 132, frames: 4001, keep: [x, y, vy]}
keep: [chaotic, lyapunov_exponent]
