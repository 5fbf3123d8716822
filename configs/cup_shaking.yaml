# How hard and how fast must the cup be shaken to keep the die in the air?
#   rollsweep-plot map cup_shaking.h5 -r contact_fraction
model: cup
parameters:
  shake_force: {from: 0, to: 400, count: 41}
  shake_omega: {from: 1, to: 20, count: 39}
  restitution: 0.7
