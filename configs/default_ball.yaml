# What does the default ball do? One case, with a trajectory fine enough to animate.
model: ball
trajectories: {cases: all, frames: 1000}
