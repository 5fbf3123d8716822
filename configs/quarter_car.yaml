# How comfortable is a car on each ISO 8608 road class, and at what speed does its wheel lose grip?
# The model is linear, so each class doubles the one before. Below a least_tyre_load of -1 the
# wheel would hop.
#   rollsweep-plot map quarter_car.h5 --lines road --scale log
model: models/quarter_car.yaml
curves:
  A: {iso8608: A, length: 200, seed: 1}
  B: {iso8608: B, length: 200, seed: 1}
  C: {iso8608: C, length: 200, seed: 1}
  D: {iso8608: D, length: 200, seed: 1}
  E: {iso8608: E, length: 200, seed: 1}
  F: {iso8608: F, length: 200, seed: 1}
  G: {iso8608: G, length: 200, seed: 1}
  H: {iso8608: H, length: 200, seed: 1}
parameters:
  road: [A, B, C, D, E, F, G, H]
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
