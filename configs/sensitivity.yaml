# How much of the spread of the smallest normal force does each of six parameters cause?
# 4096 rows of 6 + 2 cases.
#   rollsweep-plot sensitivity sensitivity.h5 -r normal_force_min
# Or for the numbers, in Python:
#   sweep = rollsweep.open("sensitivity.h5")["ball"]
#   print(rollsweep.sensitivity(sweep, "normal_force_min").to_dataframe())
model: ball
sample:
  method: saltelli
  count: 4096
  ranges:
    street_amplitude: {from: 0, to: 0.4}
    street_frequency: {from: 0.1, to: 0.4}
    ball_radius: {from: 0.5, to: 2}
    observer_mass: {from: 0.01, to: 1, scale: log}
    shake_acceleration: {from: 0, to: 2}
    initial_u3: {from: -5, to: 5}
