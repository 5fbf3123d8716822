# Which of eight parameters decide whether the ball stays on the street?
# A grid of eight axes with only 4 values each would take 65,536 cases.
#   rollsweep-plot map sobol_study.h5 -r normal_force_min --where '<0' -x observer_x -y observer_mass --bins 10
model: ball
sample:
  method: sobol
  scramble: on
  count: 8192
  seed: 1
  ranges:
    street_amplitude: {from: 0, to: 0.5}
    street_frequency: {from: 0.05, to: 0.4}
    ball_radius: {from: 0.5, to: 2}
    observer_mass: {from: 0.01, to: 2, scale: log}
    observer_x: {from: 0, to: 0.95}
    shake_acceleration: {from: 0, to: 2}
    shake_omega: {from: 0.5, to: 5}
    initial_u3: {from: -5, to: 5}
