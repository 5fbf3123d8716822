# In which bowl does a marble climb highest, when the tray is shaken as a phone has recorded it?
# In the one whose swings keep time with the hand: at full strength, one with a radius of 0.1 m.
#   rollsweep-plot map recorded_shaking.h5 -r height_max
#
# data/tray.csv is synthetic, in the form of a phone app's export. Its 400 times are 9 to 11 ms
# apart. Along x it is 3 sin(pi t / T)^2 sin(2 pi (t / 2 + t^2 / 4)) m/s^2, a shake that speeds up
# from 0.5 to 2.5 Hz in T = 4 s. Along y it is a tenth of that, and each axis has 0.03 m/s^2 of noise.
model: ball
curves:
  hand: {table: data/tray.csv, x: Time, y: Acceleration x}
variables:
  bowl_radius: {from: 0.03, to: 1, count: 41, scale: log}
parameters:
  shake_curve: hand
  shake_acceleration: {from: 0.1, to: 1, count: 10}  # 1 plays the record as it is
  street_amplitude: 0
  street_frequency: 1
  street_bowl: 2 / bowl_radius
  contact: free
  ball_radius: 0.008
  ball_mass: 0.005
  observer_mass: 0
  initial_u1: 0
  initial_u2: 0
  initial_u3: 0
  duration: 5
