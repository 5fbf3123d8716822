"""The free ball by Moreau's time-stepping. Its millions of steps are taken by ball_moreau.c."""

import numpy as np
import sympy
from scipy.spatial.transform import Rotation

from ball_setup import street_height, unit_normal, with_defaults
from stepper import stepper

STEP = 5e-7
FREE_DEFAULTS = {"contact": "free", "friction": 0.5, "restitution": 0.5, "initial_height": 0,
                 "initial_vx": None, "initial_vy": None, "initial_vz": None}


def start(p, offset, inertia):
    """The doubles of a `struct body`."""
    x, z = sympy.symbols("x z")
    height, place = street_height(p, x, z), {x: p.initial_x, z: p.initial_z}
    arm = p.ball_radius * np.array(unit_normal(height, x, z).subs(place), float).ravel()
    centre = arm + [p.initial_x, float(height.subs(place)) + p.initial_height, p.initial_z]
    rotation = Rotation.from_euler("XYZ", [p.initial_q1, p.initial_q2, p.initial_q3]).as_matrix()
    u = np.array([p.initial_u1, p.initial_u2, p.initial_u3])
    velocity = [rolling if given is None else given for given, rolling in
                zip([p.initial_vx, p.initial_vy, p.initial_vz], np.cross(rotation @ u, arm))]
    return np.hstack([centre + rotation @ offset, velocity + rotation @ np.cross(u, offset),
                      rotation @ inertia @ u, rotation.T.ravel(), p.initial_x, p.initial_z, 0, 0])


def motion(p, times, step):
    """For each time a row of the centre and u; and the shares of flight and of sliding."""
    mass = p.ball_mass + p.observer_mass
    seat = p.ball_radius * np.array([p.observer_x, p.observer_y, p.observer_z])
    offset = p.observer_mass / mass * seat
    own = np.diag([p.ball_inertia_x, p.ball_inertia_y, p.ball_inertia_z]) * p.ball_radius**2
    inertia = p.ball_mass * (own + offset @ seat * np.eye(3) - np.outer(offset, seat))
    level = np.cos(p.shake_elevation)
    shake = p.shake_acceleration * np.array([level * np.cos(p.shake_azimuth),
                                             np.sin(p.shake_elevation),
                                             level * np.sin(p.shake_azimuth)])
    constants = np.hstack([p.street_amplitude, p.street_frequency, p.street_harmonics,
                           p.street_bowl, p.ball_radius, mass, p.ball_damping, p.friction,
                           p.restitution, p.gravity, p.shake_omega, p.shake_phase, shake, offset,
                           np.linalg.inv(inertia).ravel()])
    body, rows = start(p, offset, inertia), []
    for begin, end in zip([0, *times], times):
        stepper("ball")(constants, body, begin, step, round((end - begin) / step))
        position, _, momentum, *axes = body[:18].reshape(6, 3)
        rows.append([position - offset @ axes, np.linalg.solve(inertia, axes @ momentum)])
    return np.array(rows), body[-2:] / times[-1]


def entry(parameters, times):
    p = with_defaults(parameters, FREE_DEFAULTS)
    (rows, shares), (coarse, _) = (motion(p, times, step) for step in (STEP, 4 * STEP))
    return {"parameters": parameters, "error": float(f"{abs(rows - coarse).max():.2g}"),
            "samples": [{"t": t, "centre": centre, "u": u}
                        for t, (centre, u) in zip(times, rows.tolist())],
            "flight_fraction": shares[0], "slip_fraction": shares[1]}
