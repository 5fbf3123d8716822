# At which restitution does the die stop bouncing and start to slide, and how does shaking shift it?
#   rollsweep-plot map cup_restitution.h5 -r contact_fraction
model: cup
parameters:
  restitution: {from: 0, to: 1, step: 0.025}
  shake_force: {from: 0, to: 300, step: 10}
