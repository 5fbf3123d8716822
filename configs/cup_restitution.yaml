# At which restitution does the die stop bouncing and start to slide, and how does shaking shift it?
# Look at contact_fraction, first_contact_time and dissipated.
model: cup
parameters:
  restitution: {from: 0, to: 1, step: 0.025}
  shake_force: {from: 0, to: 300, step: 10}
