# One corner of a car, driven along a road at a constant speed. Heights count from where the body
# and the wheel rest on a level road, so gravity drops out. The tyre is a spring that also pulls:
# where tyre_load falls below -1, a real wheel would have left the road.
name: quarter_car
summary: a sprung body over an unsprung wheel on a road
curves: [road]                # the config says which of its curves this is
parameters:
  speed: {default: 20, unit: m/s, help: along the road}
  start: {default: 0, unit: m, help: place on the road at the start}
  body_mass: {default: 300, unit: kg, min: 1e-12, help: sprung mass}
  wheel_mass: {default: 40, unit: kg, min: 1e-12, help: unsprung mass}
  spring: {default: 20000, unit: N/m, min: 0, help: stiffness of the suspension}
  damper: {default: 1500, unit: N s/m, min: 0, help: damping of the suspension}
  tyre: {default: 180000, unit: N/m, min: 0, help: stiffness of the tyre}
  gravity: {default: 9.81, unit: m/s^2, min: 1e-12, help: for the static load}
states:
  body: {initial: road(start), unit: m, scale: 0.01, help: height of the body}
  wheel: {initial: road(start), unit: m, scale: 0.01, help: height of the wheel}
  body_speed: {unit: m/s, scale: 0.1, help: vertical speed of the body}
  wheel_speed: {unit: m/s, scale: 0.1, help: vertical speed of the wheel}
let:
  x: start + speed * t
  squash: road(x) - wheel
  suspension: spring * travel + damper * (wheel_speed - body_speed)
rates:
  body: body_speed
  wheel: wheel_speed
  body_speed: body_acceleration
  wheel_speed: (tyre * squash - suspension) / wheel_mass
outputs:
  body_acceleration: {formula: suspension / body_mass, unit: m/s^2, help: acceleration of the body}
  travel: {formula: wheel - body, unit: m, help: compression of the suspension}
  tyre_load:
    formula: tyre * squash / ((body_mass + wheel_mass) * gravity)
    help: dynamic load on the tyre over the static one
energy:
  kinetic: (body_mass * body_speed^2 + wheel_mass * wheel_speed^2) / 2
  potential: (spring * travel^2 + tyre * squash^2) / 2
  power: tyre * squash * road(x, 1) * speed
  loss: damper * (wheel_speed - body_speed)^2
