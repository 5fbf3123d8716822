# At what shaking does a bouncing ball double its period? At 1.526824 g, which is 15.27 m/s^2 here.
# Below that it bounces once a period, always alike. Above, high and low bounces take turns, and
# the height of the highest rises like a square root. With restitution e the threshold, in g, is
# sqrt(G1^2 + 4 (1 + e^2)^2 / (1 + e)^4), where G1 = pi (1 - e) / (1 + e).
#   rollsweep-plot bifurcation period_doubling.h5 -y impact_speed --after 90
#   rollsweep-plot map period_doubling.h5 -r clearance_max
#   rollsweep-plot case period_doubling.h5 -s shake_acceleration=15.6 --frames 20000
model: ball
parameters:
  shake_acceleration: {from: 15, to: 15.6, step: 0.01}
  gravity: 10
  contact: free
  restitution: 0.5
  shake_omega: 20*pi                    # a period T of 0.1 s
  shake_elevation: pi/2
  duration: 100.05                      # 1000 bounces
  # From rest the ball only chatters. It starts on the orbit that belongs to the threshold,
  # which is near enough for the whole range.
  shake_phase: 2.3858                   # pi - asin(G1 / 1.526824)
  initial_vy: 1/3                       # e g T / (1 + e)
  street_amplitude: 0
  street_bowl: 0
  ball_radius: 0.005
  ball_mass: 0.004
  observer_mass: 0
  initial_u1: 0
  initial_u2: 0
  initial_u3: 0
trajectories: {cases: all, contacts: 1100}
