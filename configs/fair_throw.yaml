# How long must I shake for a fair throw? A 16 mm die is dropped into a cup that a hand shakes four
# times a second. Each shaking time gets 2,000 throws, from starts that differ by at most 1 mm and
# 0.02 rad. The throw is fair when each final_face has a share of a quarter, which takes about
# 0.15 s. A die that gets to lie flat can stay flat however long it is shaken, so a start near the
# bottom or a gentler shaking may never give a fair throw.
#   rollsweep-plot map fair_throw.h5 -r final_face -x shake_duration
#   rollsweep-plot case fair_throw.h5 -s shake_duration=0.25 -s sample=0
#   rollsweep-plot map fair_throw.h5 -r cocked -x shake_duration
model: cup
variables:
  throws: 2000                          # for each shaking time; --set throws=1e6 takes more
parameters:
  shake_duration: {from: 0, to: 0.4, step: 0.01}
  drive: motion
  shake_acceleration: 30                # 3 g, a stroke of 9.5 cm
  shake_omega: 8*pi
  shake_elevation: pi/3
  cup_width: 0.07
  cup_height: 0.09
  die_size: 0.016
  die_mass: 0.004
  friction: 0.3
  restitution: 0.5
  duration: 2                           # long enough for every die to come to rest
sample:
  method: random                        # independent throws, as the intervals assume
  count: throws
  seed: 1
  reduce: on                            # store shares and means, not each throw
  ranges:
    initial_die_x: {from: -0.0005, to: 0.0005}
    initial_die_angle: {from: 0.29, to: 0.31}
measure:
  results:
    cocked: final_tilt > 1 * deg        # 1 or 0, so its mean is a share
keep: [final_face, rest_time, cocked]
