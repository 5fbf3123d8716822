"""The first impacts of the die in the cup, in 40 digits.

Both bodies move in world axes, with six coordinates, and SymPy differentiates the gaps. The program
follows only their relative motion. Lasting contact is beyond this script, and is an error.
"""

from types import SimpleNamespace

import mpmath
import sympy
from mpmath import mpf

DEFAULTS = {
    "cup_width": 2, "cup_height": 2, "cup_mass": 10, "cup_inertia": 1 / 6, "cup_lift": 1,
    "die_size": 0.5, "die_mass": 1, "die_inertia": 1 / 6, "restitution": 1, "gravity": 9.81,
    "shake_force": 100, "shake_omega": 5, "shake_phase": 0, "shake_elevation": 0,
    **{f"initial_{body}_{name}": 0 for body in ("cup", "die")
       for name in ("x", "y", "angle", "vx", "vy", "spin")},
    "initial_die_angle": 0.3,
}
CORNERS = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
OUTWARD = {"bottom": (0, -1), "right": (1, 0), "top": (0, 1), "left": (-1, 0)}
PAIRS = [(corner, wall) for corner in range(4) for wall in OUTWARD]
TOUCHING = 1e-20  # m
SHORTEST_STEP, LONGEST_STEP, LONGEST_FLIGHT = 1e-6, 1e-2, 100  # s


def gap_functions(p):
    """Functions of the position: the gap of each pair, and their gradients."""
    position = sympy.symbols("q:6")
    cup, die = sympy.Matrix(position[:2]), sympy.Matrix(position[3:5])

    def turned(vector, angle):
        return sympy.rot_axis3(-angle)[:2, :2] * sympy.Matrix(vector)

    def gap(corner, wall):
        point = die + turned(CORNERS[corner], position[5]) * sympy.Float(p.die_size) / 2
        half = (p.cup_width if OUTWARD[wall][0] else p.cup_height) / 2
        return sympy.Float(half) - turned(OUTWARD[wall], position[2]).dot(point - cup)

    gaps = sympy.Matrix([gap(*pair) for pair in PAIRS])
    return (sympy.lambdify(position, list(gaps), "mpmath", cse=True),
            sympy.lambdify(position, gaps.jacobian(position).tolist(), "mpmath"))


def flight(p, start, position, velocity):
    """The function from a time to the position and velocity then."""
    steady = mpmath.matrix([0, (p.cup_lift - 1) * p.gravity, 0, 0, -p.gravity, 0])
    shake = p.shake_force / p.cup_mass * mpmath.matrix(
        [mpmath.cos(p.shake_elevation), mpmath.sin(p.shake_elevation), 0, 0, 0, 0])
    omega, first = p.shake_omega, p.shake_omega * start + p.shake_phase

    def at(t):
        h, phase = t - start, omega * t + p.shake_phase
        once = (mpmath.sin(phase) - mpmath.sin(first)) / omega
        twice = (mpmath.cos(first) - mpmath.cos(phase)) / omega**2 - h * mpmath.sin(first) / omega
        return (position + velocity * h + steady * (h**2 / 2) + shake * twice,
                velocity + steady * h + shake * once)

    return at


def next_impact(p, gaps, motion, start):
    """Steps no further than any gap could close, down to SHORTEST_STEP, and then bisects."""
    acceleration = abs(p.shake_force) / p.cup_mass + abs(p.cup_lift) * p.gravity
    before = after = start
    while True:
        position, velocity = motion(after)
        nearest = min(gaps(*position))
        if nearest < 0 and after > start:
            break
        if after > start + LONGEST_FLIGHT:
            raise ArithmeticError(f"no impact in the {LONGEST_FLIGHT} s after {float(start)} s")
        speed = (mpmath.hypot(velocity[3] - velocity[0], velocity[4] - velocity[1])
                 + abs(velocity[2]) * mpmath.hypot(p.cup_width, p.cup_height) / 2
                 + abs(velocity[5]) * p.die_size + acceleration * LONGEST_STEP)
        before, after = after, after + min(max(nearest / speed, SHORTEST_STEP), LONGEST_STEP)
    if before == start:
        raise ArithmeticError(f"lasting contact at {float(start)} s")
    for _ in range(mpmath.mp.prec):
        middle = (before + after) / 2
        before, after = (before, middle) if min(gaps(*motion(middle)[0])) < 0 else (middle, after)
    return before


@mpmath.workdps(40)
def first_impacts(parameters, count):
    if unknown := parameters.keys() - DEFAULTS.keys():
        raise ValueError(f"the reference cup has no {', '.join(sorted(unknown))}")
    values = {name: mpf(value) for name, value in {**DEFAULTS, **parameters}.items()}
    p = SimpleNamespace(**values)
    gaps, gradients = gap_functions(p)
    inverse_mass = mpmath.diag([
        p.cup_mass, p.cup_mass, p.cup_inertia * p.cup_mass * (p.cup_width**2 + p.cup_height**2),
        p.die_mass, p.die_mass, p.die_inertia * p.die_mass * p.die_size**2])**-1
    position, velocity = (
        mpmath.matrix([values[f"initial_{body}_{name}"] for body in ("cup", "die")
                       for name in names]) for names in (("x", "y", "angle"), ("vx", "vy", "spin")))
    t, impacts = mpf(0), []
    for _ in range(count):
        motion = flight(p, t, position, velocity)
        t = next_impact(p, gaps, motion, t)
        position, velocity = motion(t)
        touching = [i for i, gap in enumerate(gaps(*position)) if gap < TOUCHING]
        rows = mpmath.matrix([gradients(*position)[i] for i in touching])
        impulses = mpmath.lu_solve(rows * inverse_mass * rows.T,
                                   rows * velocity * -(1 + p.restitution))
        if min(impulses) <= 0:
            raise ArithmeticError(f"a wall would have to pull at {float(t)} s")
        velocity += inverse_mass * rows.T * impulses
        impacts.append({
            "t": float(t),
            "contacts": [{"corner": PAIRS[i][0], "wall": PAIRS[i][1], "impulse": float(impulse)}
                         for i, impulse in zip(touching, impulses)],
            "position": list(map(float, position)), "velocity": list(map(float, velocity))})
    return impacts
