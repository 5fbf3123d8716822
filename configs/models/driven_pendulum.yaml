# A point mass on a rigid rod, with viscous damping and a harmonic torque at the pivot.
# A good file to copy: it has parameters, lets, an output, and an energy with power and loss.
name: driven_pendulum
summary: a damped pendulum under a harmonic torque
parameters:
  mass: {default: 1, unit: kg, min: 1e-12, help: of the bob}
  length: {default: 1, unit: m, min: 1e-12, help: of the rod}
  gravity: {default: 9.81, unit: m/s^2, min: 0, help: acceleration of gravity}
  damping: {default: 0.5, unit: N m s, min: 0, help: torque against a unit angular velocity}
  torque: {default: 1, unit: N m, help: amplitude of the drive}
  drive_omega: {default: 2, unit: rad/s, min: 0, help: angular frequency of the drive}
states:
  theta: {initial: 0.2, unit: rad, help: angle from hanging down}
  omega: {initial: 0, unit: rad/s, help: angular velocity}
let:
  inertia: mass * length^2
  drive: torque * cos(drive_omega * t)
rates:
  theta: omega
  omega: (drive - damping * omega - mass * gravity * length * sin(theta)) / inertia
outputs:
  tension:
    formula: mass * (length * omega^2 + gravity * cos(theta))
    unit: N
    help: force in the rod, negative where a string would go slack
energy:                       # optional; it checks the equations and the solver in every case
  kinetic: inertia * omega^2 / 2
  potential: 2 * mass * gravity * length * sin(theta / 2)^2    # 1 - cos would round small swings away
  power: drive * omega
  loss: damping * omega^2
