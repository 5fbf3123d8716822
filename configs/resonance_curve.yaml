# How far does a damped ball swing in a shaken bowl, once the transient has died away?
# Gentle shaking follows the linear resonance curve, and harder shaking bends it.
#   rollsweep-plot map resonance_curve.h5 --lines shake_acceleration
model: ball
variables:
  ratio: {from: 0.5, to: 1.6, count: 221}       # of the shaking's frequency to the natural one
  bowl_radius: 2 / (street_bowl * street_frequency^2)
  natural: sqrt(gravity / (1.4 * (bowl_radius - ball_radius)))
  period: 2 * pi / shake_omega
parameters:
  shake_acceleration: [0.01, 0.1, 0.2, 0.4]
  shake_omega: ratio * natural
  street_amplitude: 0
  street_frequency: 1
  ball_radius: 0.5
  ball_damping: 0.05
  observer_mass: 0
  initial_u1: 0
  initial_u2: 0
  initial_u3: 0
  duration: 300 + 4 * period
measure:
  from: max(0, duration - 4 * period)           # after 300 s the transient has shrunk by e^21
  results:
    amplitude: {formula: (max(centre.x) - min(centre.x)) / 2, unit: m}
    linear:
      formula: >-
        shake_acceleration / hypot(1.4 * (natural^2 - shake_omega^2),
                                   shake_omega * ball_damping / (ball_mass * ball_radius^2))
      unit: m
      help: amplitude of the linear oscillator
    over_linear: amplitude / linear
