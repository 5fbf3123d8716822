# At what shaking does a ball on a vibrating table double its period? With restitution e, at an
# acceleration of sqrt(onset^2 + 4 (1 + e^2)^2 / (1 + e)^4) times gravity: 1.526824 for e = 0.5.
#   rollsweep-plot map table_doubling.h5 -r threshold
# Each case's trajectory is its run at the threshold. For the two branches beyond it, see the
# command `rollsweep-plot bifurcation` in period_doubling.yaml.
# The ball starts just off the orbit with one bounce a period. Near the threshold that offset
# changes very slowly, so waiting until it is large would overshoot. The search asks only whether
# it is larger after 130 bounces than after 30, when its other, fast part has died away.
# `threshold` then lies within 3e-7 of `exact`.
model: models/vibrating_table.yaml
variables:
  onset: pi * (1 - restitution) / (1 + restitution)   # the least gamma with such an orbit
  period: 2 * pi / omega
  nudge: 1e-4
parameters:
  restitution: {from: 0.45, to: 0.65, step: 0.01}
  amplitude: gamma * gravity / omega^2
  phase: acos(onset / gamma)
  initial_v: (1 + nudge) * gravity * period / 2
  duration: 130.5 * period
  tolerance: 1e-12
  max_steps: 100000                     # well above the threshold the ball may come to chatter
measure:
  from: max(0, duration - 100 * period)
  frames: 2                             # both in mid-flight, where the orbit itself has v = 0
  results:
    offset: {formula: last(abs(v)), unit: m/s}
    exact: hypot(onset, 2 * (1 + restitution^2) / (1 + restitution)^2)
threshold:
  vary: gamma
  from: 1.2
  to: 1.7
  # Below 1e-8 the offset is the solver's error, and above 1e-3 it may have stopped growing.
  where: (offset > mean(abs(v)) and offset > 1e-8) or offset > 1e-3
  precision: 1e-7
