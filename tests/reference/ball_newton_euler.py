"""The ball with `exact` kinematics: Newton's and Euler's equations with a rotation matrix.

The street's force is an unknown beside the angular acceleration, and moments are about the centre.
The program eliminates that force, and takes moments about the contact point.
"""

import numpy as np
import sympy
from scipy.spatial.transform import Rotation

from ball_setup import states_at, street_height, unit_normal, with_defaults


def crossing(v):
    """The matrix that takes w to v × w."""
    return np.array([[0, -v[2], v[1]], [v[2], 0, -v[0]], [-v[1], v[0], 0]])


def surface(p):
    """A function of x and z: the contact point and the normal, each with its Jacobian."""
    x, z = sympy.symbols("x z")
    height = street_height(p, x, z)
    both = sympy.Matrix([x, height, z, *unit_normal(height, x, z)])
    compiled = sympy.lambdify([x, z], list(both.row_join(both.jacobian([x, z]))), "math", cse=True)

    def at(*place):
        table = np.reshape(compiled(*place), (2, 3, 3))
        return table[0, :, 0], table[0, :, 1:], table[1, :, 0], table[1, :, 1:]

    return at


def samples(parameters, times):
    p = with_defaults(parameters)
    if p.kinematics != "exact":
        raise ValueError("this route is for exact kinematics")
    r, m, m0, street = p.ball_radius, p.ball_mass, p.observer_mass, surface(p)
    principal = m * r**2 * np.diag([p.ball_inertia_x, p.ball_inertia_y, p.ball_inertia_z])
    seat = r * np.array([p.observer_x, p.observer_y, p.observer_z])
    direction = np.array([np.cos(p.shake_elevation) * np.cos(p.shake_azimuth),
                          np.sin(p.shake_elevation),
                          np.cos(p.shake_elevation) * np.sin(p.shake_azimuth)])

    def evaluate(t, state):
        """The rates of x, z, the spin, the rotation and the ledger; and a sample."""
        spin, rotation = state[2:5], state[5:14].reshape(3, 3)
        contact, contact_jacobian, normal, normal_jacobian = street(*state[:2])
        arm, offset, turn = r * normal, rotation @ seat, crossing(spin)
        inertia = rotation @ principal @ rotation.T
        shake = p.shake_acceleration * np.cos(p.shake_omega * t + p.shake_phase) * direction
        gravity = np.array([0, -p.gravity, 0]) - shake
        velocity, observer_velocity = turn @ arm, turn @ (arm + offset)
        travel = np.linalg.solve((contact_jacobian + r * normal_jacobian)[::2], velocity[::2])

        # Each mass's acceleration less gravity, as a matrix times the spin's rate plus a rest.
        centre_matrix, centre_rest = -crossing(arm), turn @ (r * normal_jacobian @ travel) - gravity
        observer_matrix = centre_matrix - crossing(offset)
        observer_rest = centre_rest + turn @ turn @ offset
        lever = m0 * crossing(offset)
        unknowns = np.linalg.solve(
            np.block([[m * centre_matrix + m0 * observer_matrix, -np.eye(3)],
                      [inertia + lever @ observer_matrix, crossing(arm)]]),
            -np.concatenate([m * centre_rest + m0 * observer_rest,
                             turn @ inertia @ spin + lever @ observer_rest
                             + p.ball_damping * spin]))
        spin_rate, reaction, centre = unknowns[:3], unknowns[3:], contact + arm
        powers = [-shake @ (m * velocity + m0 * observer_velocity), p.ball_damping * spin @ spin]
        return np.concatenate([travel, spin_rate, (turn @ rotation).ravel(), powers]), {
            "x": state[0], "z": state[1], "u": rotation.T @ spin, "centre": centre,
            "observer": centre + offset, "reaction": reaction, "normal_force": reaction @ normal,
            "kinetic": (spin @ inertia @ spin + m * velocity @ velocity
                        + m0 * observer_velocity @ observer_velocity) / 2,
            "potential": p.gravity * (m * centre[1] + m0 * (centre + offset)[1]),
            "work": state[14], "dissipated": state[15]}

    rotation = Rotation.from_euler("XYZ", [p.initial_q1, p.initial_q2, p.initial_q3]).as_matrix()
    start = np.concatenate([[p.initial_x, p.initial_z],
                            rotation @ [p.initial_u1, p.initial_u2, p.initial_u3],
                            rotation.ravel(), [0, 0]])
    return [{"t": t, **{name: value.tolist() for name, value in evaluate(t, state)[1].items()}}
            for t, state in states_at(times, lambda *now: evaluate(*now)[0], start)]
