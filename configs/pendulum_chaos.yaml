# How hard must a damped pendulum be driven to become chaotic? Where lyapunov_exponent is positive.
#   rollsweep-plot map pendulum_chaos.h5 -r lyapunov_exponent
#   rollsweep-plot bifurcation pendulum_chaos.h5 -x strength -y omega -s ratio=2/3
#   rollsweep-plot section pendulum_chaos.h5 -x theta -y omega --wrap theta -s ratio=2/3 --colour strength
model: models/driven_pendulum.yaml
variables:
  strength: {from: 0.9, to: 1.6, count: 141}    # the drive over gravity's largest torque
  ratio: {from: 0.5, to: 0.8, count: 19}        # the drive's frequency over the natural one
  natural: sqrt(gravity / length)
parameters:
  torque: strength * mass * gravity * length
  drive_omega: ratio * natural
  damping: mass * length^2 * natural / 2        # a quality factor of 2
  duration: 100 * 2 * pi / drive_omega
  lyapunov: on
trajectories:                                   # one frame in each of the last 50 periods
  cases: all
  from: duration / 2
  frames: 51
  keep: [theta, omega]
