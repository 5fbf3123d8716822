# Two point masses on rigid rods, the second hung from the first. Both angles are from hanging down.
# Lagrange's equations are given as they are derived, M(q) u' = f(q, u): `mass_matrix` holds the rows
# of M, and the rates of omega1 and omega2 are f.
name: double_pendulum
summary: a planar double pendulum
parameters:
  mass1: {default: 1, unit: kg, min: 0, help: of the upper bob}
  mass2: {default: 1, unit: kg, min: 0, help: of the lower bob}
  length1: {default: 1, unit: m, min: 0, help: of the upper rod}
  length2: {default: 1, unit: m, min: 0, help: of the lower rod}
  gravity: {default: 9.81, unit: m/s^2, min: 0, help: acceleration of gravity}
states:
  theta1: {initial: 1, unit: rad, help: angle of the upper rod}
  theta2: {initial: 1, unit: rad, help: angle of the lower rod}
  omega1: {initial: 0, unit: rad/s, help: angular velocity of the upper rod}
  omega2: {initial: 0, unit: rad/s, help: angular velocity of the lower rod}
let:
  inertia1: (mass1 + mass2) * length1^2
  inertia2: mass2 * length2^2
  weight1: (mass1 + mass2) * gravity * length1        # gravity's torque on a level rod
  weight2: mass2 * gravity * length2
  coupling: mass2 * length1 * length2 * cos(theta1 - theta2)
  swirl: mass2 * length1 * length2 * sin(theta1 - theta2)
mass_matrix:
  omega1: {omega1: inertia1, omega2: coupling}
  omega2: {omega1: coupling, omega2: inertia2}
rates:
  theta1: omega1
  theta2: omega2
  omega1: -swirl * omega2^2 - weight1 * sin(theta1)
  omega2: swirl * omega1^2 - weight2 * sin(theta2)
energy:
  kinetic: (inertia1 * omega1^2 + inertia2 * omega2^2) / 2 + coupling * omega1 * omega2
  potential: -weight1 * cos(theta1) - weight2 * cos(theta2)
