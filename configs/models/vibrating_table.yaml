# A ball that bounces on a table, which moves up and down harmonically. It shows how to write events.
# The ball cannot lie on the table: where its bounces die away, the case ends as step_limit.
name: vibrating_table
summary: a ball that bounces on a vibrating table
parameters:
  gravity: {default: 9.81, unit: m/s^2, min: 0, help: acceleration of gravity}
  amplitude: {default: 0.013, unit: m, min: 0, help: of the table's motion}
  omega: {default: 30, unit: rad/s, min: 0, help: angular frequency of the table}
  phase: {default: 0.5, unit: rad, help: of the table at the start}
  restitution: {default: 0.5, min: 0, max: 1, help: share of the closing speed that a bounce returns}
states:                       # `scale` is a typical size, against which the tolerance is measured
  y: {initial: amplitude * sin(phase), unit: m, scale: 0.01, help: height of the ball}
  v: {initial: 1, unit: m/s, help: upward velocity of the ball}
let:
  table: amplitude * sin(omega * t + phase)
  table_speed: amplitude * omega * cos(omega * t + phase)
rates:
  y: v
  v: -gravity
outputs:
  gap: {formula: y - table, unit: m, help: height of the ball above the table}
events:
  bounce:                     # fires when `when` falls through 0; `set` reads the values from before
    when: gap
    set: {v: table_speed - restitution * (v - table_speed)}
energy:                       # for a unit mass; what a bounce adds counts as negative dissipation
  kinetic: v^2 / 2
  potential: gravity * y
  unit: J/kg
