# How do street, ball size and shaking change the ball's ride, and how lively is a shaken die?
# A first sweep of a few seconds. The largest balls do not fit the roughest streets.
# `ball` is glued to the street. `free_ball` sets one beside it that can slide, fly and bounce:
#   rollsweep-plot map quickstart.h5 -r flight_fraction -s contact=free
#   rollsweep-plot map quickstart.h5 --sweep free_ball -r distance_max --panels contact
sweeps:
  ball:
    model: ball
    parameters:
      street_amplitude: {from: 0, to: 0.6, count: 13}                 # evenly spaced
      street_frequency: {from: 0.1, to: 0.8, step: 0.05}              # by steps
      ball_radius: {from: 0.5, to: 4, count: 7, scale: log}           # by equal factors
      shake_acceleration: [0, 0.5, 1, 2]                              # listed
      duration: 25                                                    # fixed
  cup:
    model: cup
    parameters:
      shake_force: {from: 0, to: 100, count: 11}
      restitution: [0.6, 0.8, 0.9, 1]
      duration: 10
  free_ball:
    model: ball
    parameters:
      street_amplitude: {from: 0, to: 0.6, count: 13}
      street_frequency: {from: 0.1, to: 0.8, step: 0.05}
      contact: [glued, free]
      ball_radius: 2
      duration: 25
