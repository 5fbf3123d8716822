# How comfortable is a car on each ISO 8608 road class, and at what speed does its wheel lose grip?
# The model is linear, so each class doubles the one before. Below a least_tyre_load of -1 the
# wheel would hop.
model: models/quarter_car.yaml
curves:
  a: {iso8608: A, length: 200, seed: 1}
  b: {iso8608: B, length: 200, seed: 1}
  c: {iso8608: C, length: 200, seed: 1}
  d: {iso8608: D, length: 200, seed: 1}
  e: {iso8608: E, length: 200, seed: 1}
  f: {iso8608: F, length: 200, seed: 1}
  g: {iso8608: G, length: 200, seed: 1}
  h: {iso8608: H, length: 200, seed: 1}
parameters:
  road: [a, b, c, d, e, f, g, h]
  speed: {from: 5, to: 40, step: 1}
  duration: 8 + 200 / speed                     # the start dies away, and then one lap follows
measure:
  from: max(0, duration - 200 / speed)
  frames: 4001
  results:
    acceleration_rms: {formula: rms(body_acceleration), unit: m/s^2}
    tyre_load_rms: {formula: rms(tyre_load), help: dynamic load on the tyre over the static one}
    least_tyre_load: min(tyre_load)
    travel_rms: {formula: rms(travel), unit: m}
