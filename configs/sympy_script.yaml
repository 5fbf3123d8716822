# Does rollsweep give what my SymPy script gives? This is the usual script's case, with its
# arc_length kinematics and every value written out. docs/ball-script.md translates the names.
#   rollsweep-plot case sympy_script.h5
model: ball
parameters:
  kinematics: arc_length
  street_amplitude: 0.1
  street_frequency: 0.1
  street_harmonics: 1
  street_bowl: 1
  ball_radius: 2
  ball_mass: 1
  ball_damping: 0
  ball_inertia_x: 2/5                   # in m r^2
  ball_inertia_y: 2/5
  ball_inertia_z: 2/5
  observer_mass: 1
  observer_x: 0.95                      # in radii
  observer_y: 0
  observer_z: 0
  initial_x: 0
  initial_z: 0
  initial_q1: 0
  initial_q2: 0
  initial_q3: 0
  initial_u1: 5
  initial_u2: 5
  initial_u3: 5
  gravity: 9.8
  duration: 25
  tolerance: 1e-13
trajectories: {cases: all, frames: 1001}   # 40 a second
