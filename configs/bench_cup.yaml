# How many impacts a second does one core resolve? The cup's benchmark: see docs/performance.md.
model: cup
parameters:
  shake_force: {from: 0, to: 100, count: 128}
  shake_omega: {from: 2, to: 10, count: 128}
