"""The ball with `arc_length` kinematics: Kane's equations in Euler angles, derived by SymPy."""

import numpy as np
import sympy
from sympy.physics import mechanics

from ball_setup import states_at, street_height, unit_normal, with_defaults


def derive(p):
    """Functions of the state: the system M state' = f, and what a sample holds."""
    x, z, *angles = coordinates = mechanics.dynamicsymbols("x z q1:4")
    speeds, time = mechanics.dynamicsymbols("u1:4"), mechanics.dynamicsymbols._t
    r, m, m0 = p.ball_radius, p.ball_mass, p.observer_mass
    world = mechanics.ReferenceFrame("N")
    body = world.orientnew("B", "Body", angles, "XYZ")
    spin_of_angles, spin = body.ang_vel_in(world), sum(u * axis for u, axis in zip(speeds, body))
    body.set_ang_vel(world, spin)

    height = street_height(p, x, z)
    arm = r * sum(part * axis for part, axis in zip(unit_normal(height, x, z), world))
    offset = r * (p.observer_x * body.x + p.observer_y * body.y + p.observer_z * body.z)
    place = x * world.x + height * world.y + z * world.z + arm
    centre, observer = mechanics.Point("C"), mechanics.Point("P")
    centre.set_vel(world, spin.cross(arm))
    observer.set_vel(world, spin.cross(arm + offset))
    kinematics = [x.diff(time) + r * spin.dot(world.z) / sympy.sqrt(1 + height.diff(x)**2),
                  z.diff(time) - r * spin.dot(world.x) / sympy.sqrt(1 + height.diff(z)**2),
                  *((spin_of_angles - spin).dot(axis) for axis in body)]

    inertia = m * r**2 * mechanics.inertia(body, p.ball_inertia_x, p.ball_inertia_y,
                                           p.ball_inertia_z)
    bodies = [mechanics.RigidBody("ball", centre, body, m, (inertia, centre)),
              mechanics.Particle("observer", observer, m0)]
    gravity = -p.gravity * world.y
    kane = mechanics.KanesMethod(world, coordinates, speeds, kinematics)
    kane.kanes_equations(bodies, [(centre, m * gravity), (observer, m0 * gravity),
                                  (body, -p.ball_damping * spin)])

    reaction = m * (centre.acc(world) - gravity) + m0 * (observer.acc(world) - gravity)
    sample = {"x": x, "z": z, "u": speeds, "centre": list(place.to_matrix(world)),
              "observer": list((place + offset).to_matrix(world)),
              "reaction": list(reaction.to_matrix(world)),
              "kinetic": mechanics.kinetic_energy(world, *bodies),
              "potential": -gravity.dot(m * place + m0 * (place + offset))}

    state = [*coordinates, *speeds]
    values, rates = sympy.symbols("y:8"), sympy.symbols("rate:8")
    plain = {**dict(zip(state, values)), **{y.diff(time): rate for y, rate in zip(state, rates)}}

    def compiled(arguments, expressions):
        return sympy.lambdify(arguments, list(sympy.Matrix(expressions).xreplace(plain)), "math",
                              cse=True)

    system = compiled([values], kane.mass_matrix_full.row_join(kane.forcing_full))
    return system, {name: compiled([values, rates], parts if isinstance(parts, list) else [parts])
                    for name, parts in sample.items()}


def samples(parameters, times):
    p = with_defaults(parameters)
    if p.kinematics != "arc_length" or p.shake_acceleration:
        raise ValueError("this route is for arc_length kinematics on a still street")
    system, quantities = derive(p)

    def rates(_, state):
        augmented = np.reshape(system(state), (8, 9))
        return np.linalg.solve(augmented[:, :8], augmented[:, 8])

    start = np.array([getattr(p, f"initial_{name}") for name in "x z q1 q2 q3 u1 u2 u3".split()],
                     float)
    return [{"t": t, **{name: np.squeeze(quantity(state, rates(t, state))).tolist()
                        for name, quantity in quantities.items()}}
            for t, state in states_at(times, rates, start)]
