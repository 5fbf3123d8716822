# Does this hand throw fairly, and would a gentler one? A 16 mm die is dropped into a cup that
# follows an accelerometer's log, played at 0 to 1.5 times its strength. Each strength gets 1,000
# throws, from starts that differ by at most 1 mm and 0.02 rad. The throw is fair when each
# final_face has a share of a quarter, which takes about the full strength.
#   rollsweep-plot map recorded_hand.h5 -r final_face -x shake_acceleration
#   rollsweep-plot case recorded_hand.h5 -s shake_acceleration=1 -s sample=0
#
# data/hand.csv is made up, in the form of a phone app's export. Its y column is the acceleration of
# a swing of 4 cm each way, which swells in 0.2 s, fades from 1 to 1.4 s, quickens from 3.6 to
# 4.4 Hz and has a second harmonic of 2 mm. It is sampled every 8 to 12 ms, with Gaussian noise of
# 0.15 m/s^2. In a log of your own, take the acceleration without gravity.
model: cup
curves:
  hand: {table: data/hand.csv, x: Time (s), y: Linear Acceleration y (m/s^2)}
parameters:
  drive: motion
  shake_curve: hand
  shake_acceleration: {from: 0, to: 1.5, step: 0.1}   # a factor: 1 plays the log as it is
  shake_elevation: pi/3
  cup_width: 0.07
  cup_height: 0.09
  die_size: 0.016
  die_mass: 0.004
  friction: 0.3
  restitution: 0.5
  duration: 3                           # the log ends after 1.5 s
sample:
  method: random
  count: 1000
  seed: 1
  reduce: on
  ranges:
    initial_die_x: {from: -0.0005, to: 0.0005}
    initial_die_angle: {from: 0.29, to: 0.31}
keep: [final_face, rest_time]
