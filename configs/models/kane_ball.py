"""A ball that rolls on an uneven street, derived by Kane's method and written as a model file.

    python3 kane_ball.py [OUT]          writes kane_ball.yaml, or OUT

It is the built-in ball with `kinematics: arc_length`, under the same parameter names. Change the
street, the bodies or the loads, and run it again.
"""

import sys

import sympy
from sympy.physics import mechanics

import rollsweep

HARMONICS = 1  # sine waves in the street

# The contact point, the ball's Euler angles, and its angular velocity along its own axes.
x, z, q1, q2, q3 = mechanics.dynamicsymbols("x z q1:4")
u1, u2, u3 = mechanics.dynamicsymbols("u1:4")
t = mechanics.dynamicsymbols._t

parameters = {}


def parameter(name, default, unit="1", **more):
    symbol = sympy.Symbol(name)
    parameters[symbol] = {"default": default, "unit": unit, **more}
    return symbol


g = parameter("gravity", 9.8, "m/s^2", min=0)
amplitude = parameter("street_amplitude", 0.1, "m", help="height of the first wave")
k = parameter("street_frequency", 0.1, "rad/m", help="wave number of the first wave")
bowl = parameter("street_bowl", 1, "m", help="weight of the parabola under the waves")
r = parameter("ball_radius", 2, "m", min=0)
m = parameter("ball_mass", 1, "kg", min=0)
moments = [parameter(f"ball_inertia_{axis}", 0.4, min=0, help="moment of inertia over m r^2")
           for axis in "xyz"]
damping = parameter("ball_damping", 0, "N*m*s", min=0, help="torque per angular velocity")
m0 = parameter("observer_mass", 1, "kg", min=0, help="a particle that is fixed in the ball")
seat = [parameter(f"observer_{axis}", default, help="the particle's place, in radii")
        for axis, default in zip("xyz", (0.95, 0, 0))]


def profile(s):
    return bowl * (k * s / 2)**2 + sum(amplitude / j * sympy.sin(j * k * s)
                                       for j in range(1, HARMONICS + 1))


# N is the street's frame, with y up, and B is the ball's.
N = mechanics.ReferenceFrame("N")
B = N.orientnew("B", "Body", (q1, q2, q3), "XYZ")
spin = u1 * B.x + u2 * B.y + u3 * B.z
B.set_ang_vel(N, spin)

height = profile(x) + profile(z)
slope_x, slope_z = height.diff(x), height.diff(z)
arm = r * (N.y - slope_x * N.x - slope_z * N.z) / sympy.sqrt(1 + slope_x**2 + slope_z**2)
offset = r * (seat[0] * B.x + seat[1] * B.y + seat[2] * B.z)
centre_place = x * N.x + height * N.y + z * N.z + arm

# The ball does not slip, so it turns about the contact point.
centre, observer = mechanics.Point("C"), mechanics.Point("P")
centre.set_vel(N, spin.cross(arm))
observer.set_vel(N, spin.cross(arm + offset))

# The contact point moves by the arc that the ball unrolls along each axis. That is not exact on a
# curved street, so the energy drifts at any tolerance: see docs/ball-script.md.
angle_rates = mechanics.kinematic_equations((u1, u2, u3), (q1, q2, q3), "Body", "XYZ")
kinematics = [x.diff(t) + r * spin.dot(N.z) / sympy.sqrt(1 + slope_x**2),
              z.diff(t) - r * spin.dot(N.x) / sympy.sqrt(1 + slope_z**2), *angle_rates]

inertia = m * r**2 * mechanics.inertia(B, *moments)
bodies = [mechanics.RigidBody("ball", centre, B, m, (inertia, centre)),
          mechanics.Particle("observer", observer, m0)]
loads = [(centre, -m * g * N.y), (observer, -m0 * g * N.y), (B, -damping * spin)]
kane = mechanics.KanesMethod(N, [x, z, q1, q2, q3], [u1, u2, u3], kinematics)
kane.kanes_equations(bodies, loads)

reaction = m * (centre.acc(N) + g * N.y) + m0 * (observer.acc(N) + g * N.y)
vectors = {"centre": (centre_place, "m"), "particle": (centre_place + offset, "m"),
           "reaction": (reaction, "N")}

model = rollsweep.Model.from_mechanics(
    kane, name="kane_ball", summary="a ball on an uneven street, by Kane's method",
    parameters=parameters,
    initial={**{s: {"unit": "m"} for s in (x, z)}, **{q: {"unit": "rad"} for q in (q1, q2, q3)},
             **{u: {"initial": 5, "unit": "rad/s"} for u in (u1, u2, u3)}},
    kinetic=mechanics.kinetic_energy(N, *bodies),
    potential=g * (m * centre_place + m0 * (centre_place + offset)).dot(N.y),
    loss=damping * spin.dot(spin),
    outputs={f"{name}_{axis}": {"formula": vector.dot(direction), "unit": unit}
             for name, (vector, unit) in vectors.items() for axis, direction in zip("xyz", N)})

if __name__ == "__main__":
    print(model.save(sys.argv[1] if len(sys.argv) > 1 else "kane_ball.yaml"))
