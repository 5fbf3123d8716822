# How does a die move in a shaken cup? The default case alone, with its trajectory and impacts.
model: cup
trajectories: {cases: all, frames: 1251}
