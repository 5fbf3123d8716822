"""The die with friction by Moreau's time-stepping. Its steps are taken by cup_moreau.c."""

from types import SimpleNamespace

import numpy as np

import cup_impacts
from stepper import stepper

DEFAULTS = {**cup_impacts.DEFAULTS, "friction": 0, "drive": "force", "shake_acceleration": 10,
            "shake_duration": np.inf}
STEP, SMALL_STEP = 5e-7, 2e-8  # s
SMALL_DIE = 0.1  # m


def constants_of(p):
    """The doubles of a `struct constants`."""
    if p.drive == "motion":
        lift, shake, cup_mobility = 1, p.shake_acceleration, np.zeros(3)
    else:
        lift, shake = p.cup_lift, p.shake_force / p.cup_mass
        gyration = p.cup_inertia * (p.cup_width**2 + p.cup_height**2)
        cup_mobility = 1 / (p.cup_mass * np.array([1, 1, gyration]))
    return np.hstack([p.cup_width / 2, p.cup_height / 2, p.die_size, p.friction, p.restitution,
                      p.gravity, p.shake_omega, p.shake_phase, p.shake_duration,
                      p.gravity * np.array([0, lift - 1, 0, 0, -1, 0]),
                      shake * np.cos(p.shake_elevation), shake * np.sin(p.shake_elevation),
                      np.zeros(4), cup_mobility,
                      1 / (p.die_mass * np.array([1, 1, p.die_inertia * p.die_size**2]))])


def motion(p, times, step):
    """For each time a row of the position and the velocity."""
    bodies = np.array([getattr(p, f"initial_{body}_{name}")
                       for names in (("x", "y", "angle"), ("vx", "vy", "spin"))
                       for body in ("cup", "die") for name in names], float)
    rows = []
    for begin, end in zip([0, *times], times):
        stepper("cup")(constants_of(p), bodies, begin, step, round((end - begin) / step))
        rows.append(bodies.reshape(2, 6).copy())
    return np.array(rows)


def entry(parameters, times):
    if unknown := parameters.keys() - DEFAULTS.keys():
        raise ValueError(f"the reference cup has no {', '.join(sorted(unknown))}")
    p = SimpleNamespace(**{**DEFAULTS, **parameters})
    step = SMALL_STEP if p.die_size < SMALL_DIE else STEP
    rows, coarse = motion(p, times, step), motion(p, times, 4 * step)
    return {"parameters": parameters, "error": float(f"{abs(rows - coarse).max():.2g}"),
            "samples": [{"t": t, "position": position, "velocity": velocity}
                        for t, (position, velocity) in zip(times, rows.tolist())]}
