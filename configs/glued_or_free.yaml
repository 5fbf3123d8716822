# Where does gluing change the answer? Wherever the glued ball's friction_required is above the
# street's friction: here from a spin of 12 to 16 rad/s, and sooner on a rougher street. The free
# ball then slides, even in some cases that would never lift off. Slower, the two balls are the same.
#   rollsweep-plot map glued_or_free.h5 -r distance_max --panels contact
#   rollsweep-plot map glued_or_free.h5 -r slip_time -s contact=free
model: ball
parameters:
  street_amplitude: {from: 0, to: 0.5, count: 21}
  initial_u3: {from: 0, to: 20, count: 21}
  contact: [glued, free]
  friction: 0.5
  restitution: 0.5
  street_frequency: 1
  street_bowl: 0.02
  ball_radius: 0.5
  observer_mass: 0.1
  initial_u1: 0.5
  initial_u2: 0
  duration: 10
