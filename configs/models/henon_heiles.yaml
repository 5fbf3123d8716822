# A unit mass in the Hénon-Heiles potential, a well with three saddles at an energy of 1/6.
# Everything is without dimension, so nothing has a unit.
name: henon_heiles
summary: a particle in the Hénon-Heiles potential
states:
  x: {initial: 0, help: position across the axis of symmetry}
  y: {initial: 0.1, help: position toward the saddle at y = 1}
  vx: {initial: 0.4, help: rate of x}
  vy: {initial: 0, help: rate of y}
rates:
  x: vx
  y: vy
  vx: -x - 2 * x * y
  vy: -y - x^2 + y^2
energy:
  kinetic: (vx^2 + vy^2) / 2
  potential: (x^2 + y^2) / 2 + x^2 * y - y^3 / 3
  unit: "1"
