# How much work does shaking put into a rolling ball and into a bouncing die, at each strength and
# frequency? Two models in one run and one file.
sweeps:
  ball:
    model: ball
    parameters:
      shake_acceleration: {from: 0, to: 10, count: 11}
      shake_omega: &frequencies {from: 1, to: 10, count: 19}
      ball_damping: 0.1
  cup:
    model: cup
    parameters:
      shake_force: {from: 0, to: 100, count: 11}  # the same accelerations, for a cup of 10 kg
      shake_omega: *frequencies
      restitution: 0.9
