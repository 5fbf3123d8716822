"""The ball's parameters and street as docs/ball.md defines them, and the solver of both routes."""

from types import SimpleNamespace

import sympy
from scipy.integrate import solve_ivp

DEFAULTS = {
    "street_amplitude": 0.1, "street_frequency": 0.1, "street_harmonics": 1, "street_bowl": 1,
    "ball_radius": 2, "ball_mass": 1, "ball_damping": 0,
    "ball_inertia_x": 0.4, "ball_inertia_y": 0.4, "ball_inertia_z": 0.4,
    "observer_mass": 1, "observer_x": 0.95, "observer_y": 0, "observer_z": 0,
    "shake_acceleration": 0, "shake_omega": 1, "shake_phase": 0, "shake_azimuth": 0,
    "shake_elevation": 0, "initial_x": 0, "initial_z": 0,
    "initial_q1": 0, "initial_q2": 0, "initial_q3": 0,
    "initial_u1": 5, "initial_u2": 5, "initial_u3": 5, "kinematics": "exact", "gravity": 9.8,
}


def with_defaults(parameters, more=None):
    defaults = {**DEFAULTS, **(more or {})}
    if unknown := parameters.keys() - defaults.keys():
        raise ValueError(f"the reference ball has no {', '.join(sorted(unknown))}")
    return SimpleNamespace(**{**defaults, **parameters})


def street_height(p, x, z):
    amplitude, k, bowl = map(sympy.Rational, map(str, (p.street_amplitude, p.street_frequency,
                                                       p.street_bowl)))
    return sum(bowl * (k * s / 2)**2 + sum(amplitude / j * sympy.sin(j * k * s)
                                           for j in range(1, p.street_harmonics + 1))
               for s in (x, z))


def unit_normal(height, x, z):
    upward = sympy.Matrix([-height.diff(x), 1, -height.diff(z)])
    return upward / sympy.sqrt(upward.dot(upward))


def states_at(times, rates, state):
    """Each time is the end of a step, so that no interpolant limits the accuracy."""
    for start, end in zip([0, *times], times):
        if end != start:
            solution = solve_ivp(rates, (start, end), state, "DOP853", rtol=1e-13, atol=1e-13)
            if not solution.success:
                raise ArithmeticError(solution.message)
            state = solution.y[:, -1]
        yield end, state
