# How many real throws does one core follow to rest? A benchmark: see docs/performance.md.
model: cup
parameters:
  drive: motion
  cup_width: 0.07
  cup_height: 0.09
  die_size: 0.016
  die_mass: 0.004
  friction: 0.3
  restitution: 0.5
  shake_omega: 30
  shake_elevation: 0.8
  shake_acceleration: {from: 15, to: 40, count: 32}
  initial_die_angle: {from: 0, to: 1.5, count: 512}
  shake_duration: 2
  duration: 4
