"""The ball of docs/ball.md in heyoka.py's batch mode, arranged for a Taylor method.

The peer has it easier than rollsweep: whatever the grid does not vary is folded into its code, and
it computes no forces, extremes or energy ledger. For a round ball it can also take the angular
momentum about the contact point as its state, in place of the angular velocity.
"""

import time
from typing import Any, Iterable, Mapping, NamedTuple

import heyoka as hy
import numpy as np
from numpy.typing import NDArray

from stack_offset import best_offset, call_at

Array = NDArray[np.float64]
Term = Any  # a heyoka expression or a number
Vector = list[Term]


def total(terms: Iterable[Term]) -> Term:
    return hy.sum([hy.expression(x) if isinstance(x, float) else x for x in terms])


def dot(a: Vector, b: Vector) -> Term:
    return total(x * y for x, y in zip(a, b))


def cross(a: Vector, b: Vector) -> Vector:
    return [a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)]


def add(*vectors: Vector) -> Vector:
    return [total(terms) for terms in zip(*vectors)]


def scale(factor: Term, a: Vector) -> Vector:
    return [factor * x for x in a]


def axis(q: Vector, index: int) -> Vector:
    """One body axis in world axes."""
    w, i, j, k = q[0], index, (index + 1) % 3, (index + 2) % 3

    def product(a: int, b: int) -> Term:
        return q[1 + min(a, b)] * q[1 + max(a, b)]

    column = {i: 1 - 2 * (q[1 + j]**2 + q[1 + k]**2),
              j: 2 * (product(i, j) + w * q[1 + k]), k: 2 * (product(i, k) - w * q[1 + j])}
    return [column[row] for row in range(3)]


def solve_round(inertia: float, mu: float, n: Vector, d: Vector, s: Vector, torque: Vector,
                offset: float) -> Vector:
    ns = 1 + dot(n, d)
    nn, ss = inertia + mu * (2 * ns + (offset**2 - 1)), inertia + 1
    on_n, on_s = dot(n, torque), mu * dot(s, torque)
    determinant = ss * nn - mu * ns**2
    along_n = (ns * on_s + ss * on_n) / determinant
    along_s = (mu * (ns * on_n) + nn * on_s) / determinant
    return [x / (nn + 1) for x in add(torque, scale(along_n, n), scale(along_s, s))]


def solve_uneven(inertia: list[float], mu: float, n: Vector, s: Vector, q: Vector, w: Vector,
                 torque: Vector) -> Vector:
    excess = [(inertia[i] - inertia[0], axis(q, i)) for i in (1, 2) if inertia[i] != inertia[0]]
    momentum = add(*(scale(weight * dot(e, w), e) for weight, e in excess))
    b = add(torque, cross(momentum, w))
    outer = [(-1.0, n), (-mu, s), *excess]
    m = {(i, j): total(weight * (e[i]**2 if i == j else e[i] * e[j]) for weight, e in outer)
         for i in range(3) for j in range(i, 3)}
    diagonal = inertia[0] + 1 + mu * total([s[0]**2, s[1]**2, s[2]**2])
    # Elimination, since a Taylor method divides as cheaply as it multiplies.
    first = m[0, 0] + diagonal
    l1, l2 = m[0, 1] / first, m[0, 2] / first
    second, coupling = m[1, 1] + diagonal - l1 * m[0, 1], m[1, 2] - l1 * m[0, 2]
    l3 = coupling / second
    b1 = b[1] - l1 * b[0]
    z = (b[2] - l2 * b[0] - l3 * b1) / (m[2, 2] + diagonal - l2 * m[0, 2] - l3 * coupling)
    y = (b1 - coupling * z) / second
    return [(b[0] - m[0, 1] * y - m[0, 2] * z) / first, y, z]


def equations(fixed: Mapping[str, Any], by_momentum: bool) -> list[tuple[Term, Term]]:
    """For an undamped ball with its observer on the body x axis, shaken along x."""
    x, z, *rest = hy.make_vars("x", "z", "wx", "wy", "wz", "q0", "q1", "q2", "q3")
    spin, q = rest[:3], rest[3:]
    k, bowl_slope, wave_slope, bowl_bend, wave_bend, r, gravity, shake = (
        hy.par[i] for i in range(8))
    mu, offset = fixed["observer_mass"] / fixed["ball_mass"], fixed["observer_x"]
    harmonics = range(1, int(fixed["street_harmonics"]) + 1)

    def profile(s: Term) -> tuple[Term, Term]:
        phase = k * s
        sines, cosines = [0.0, hy.sin(phase)], [1.0, hy.cos(phase)]
        for _ in harmonics[1:]:
            sines.append(2 * (cosines[1] * sines[-1]) - sines[-2])
            cosines.append(2 * (cosines[1] * cosines[-1]) - cosines[-2])
        return (bowl_slope * s + wave_slope * total(cosines[1:]),
                bowl_bend - wave_bend * total(j * sines[j] for j in harmonics))

    (slope_x, bend_x), (slope_z, bend_z) = profile(x), profile(z)
    ny = (1 + total([slope_x**2, slope_z**2]))**-0.5
    n = [-(slope_x * ny), ny, -(slope_z * ny)]
    bend_x, bend_z = bend_x * ny, bend_z * ny
    d = scale(offset, axis(q, 0))
    s = add(n, d)
    inertia = [fixed[f"ball_inertia_{name}"] for name in "xyz"]
    w = solve_round(inertia[0], mu, n, d, s, spin, offset) if by_momentum else spin

    if fixed["kinematics"] == "exact":
        v, nxz = cross(w, n), n[0] * n[2]
        xx, zz = 1 + bend_x * (n[0]**2 - 1), 1 + bend_z * (n[2]**2 - 1)
        xz, ratio = bend_z * nxz, bend_x * nxz / xx
        z_rate = (v[2] - ratio * v[0]) / (zz - ratio * xz)
        x_rate = (v[0] - xz * z_rate) / xx
        n_rate = [v[0] - x_rate, v[1] - (slope_x * x_rate + slope_z * z_rate), v[2] - z_rate]
    else:
        x_rate, z_rate = -(w[2] * (1 + slope_x**2)**-0.5), w[0] * (1 + slope_z**2)**-0.5
        tilt_x, tilt_z = bend_x * x_rate, bend_z * z_rate
        along = n[0] * tilt_x + n[2] * tilt_z
        n_rate = [along * n[0] - tilt_x, along * n[1], along * n[2] - tilt_z]

    minus_g = [shake * hy.cos(fixed["shake_omega"] * hy.time), gravity, 0.0]
    centre_load = add(cross(w, n_rate), minus_g)
    observer_load = add(cross(w, cross(w, d)), centre_load)
    torque = add(cross(centre_load, n), scale(mu, cross(observer_load, s)))
    if by_momentum:
        lever = add(n, scale(mu, s))
        contact_rate = [x_rate, slope_x * x_rate + slope_z * z_rate, z_rate]
        spin_rate = add(cross(cross(w, lever), contact_rate), cross(minus_g, lever))
    elif len(set(inertia)) == 1:
        spin_rate = solve_round(inertia[0], mu, n, d, s, torque, offset)
    else:
        spin_rate = solve_uneven(inertia, mu, n, s, q, w, torque)
    q_rate = [-0.5 * dot(w, q[1:]), *scale(0.5, add(scale(q[0], w), cross(w, q[1:])))]
    return list(zip([x, z, *spin, *q], [r * x_rate, r * z_rate, *spin_rate, *q_rate]))


def first_momentum(fixed: Mapping[str, Any], slope: Array, w: Array) -> Array:
    """At the origin, where the street has that slope along both axes."""
    n = np.array([-slope, np.ones_like(slope), -slope]) / np.sqrt(1 + 2 * slope**2)
    s = n + [[fixed["observer_x"]], [0], [0]]
    centre, observer = (np.cross(a, np.cross(w, a, axis=0), axis=0) for a in (n, s))
    mu = fixed["observer_mass"] / fixed["ball_mass"]
    return np.asarray(fixed["ball_inertia_x"] * w + centre + mu * observer)


class Layout(NamedTuple):
    width: int
    compact: bool
    by_momentum: bool = False


class Peer:
    """A compiled integrator. heyoka's tolerance acts only through the Taylor order."""

    def __init__(self, fixed: Mapping[str, Any], order: int, layout: Layout) -> None:
        fixed = {name: value if isinstance(value, str) else float(value)
                 for name, value in fixed.items()}
        self.fixed, self.width, self.by_momentum = fixed, layout.width, layout.by_momentum
        self.integrator = hy.taylor_adaptive_batch(
            equations(fixed, layout.by_momentum), np.zeros((9, layout.width)),
            tol=float(np.exp(3 - 2 * order)), fast_math=True, force_avx512=True,
            compact_mode=layout.compact)
        assert self.integrator.order == order
        self.offset: int | None = None

    def run(self, cases: Mapping[str, Array]) -> tuple[float, Array]:
        """The CPU time spent integrating, and each case's final contact point."""
        if self.offset is None:
            few = {name: values[-2 * self.width:] for name, values in cases.items()}
            self.offset = best_offset(lambda: self._run(few)[0])
        return call_at(self.offset, lambda: self._run(cases))

    def _run(self, cases: Mapping[str, Array]) -> tuple[float, Array]:
        fixed, integrator = self.fixed, self.integrator
        amplitude, k, r = cases["street_amplitude"], cases["street_frequency"], cases["ball_radius"]
        bowl = fixed["street_bowl"] * k * k / 2
        pars = np.array([k, bowl, amplitude * k, r * bowl, r * amplitude * k * k, r,
                         fixed["gravity"] / r, cases["shake_acceleration"] / r])
        start = [0, 0, *(fixed[f"initial_u{i}"] for i in (1, 2, 3)), 1, 0, 0, 0]
        seconds, ends = 0.0, []
        for first in range(0, len(k), self.width):
            batch = np.minimum(np.arange(first, first + self.width), len(k) - 1)
            integrator.pars[:] = pars[:, batch]
            integrator.state[:] = np.array(start)[:, None]
            if self.by_momentum:
                integrator.state[2:5] = first_momentum(fixed, pars[2, batch], integrator.state[2:5])
            integrator.set_time(0.0)
            begun = time.thread_time()
            integrator.propagate_until(float(fixed["duration"]))
            ended = time.thread_time()
            # A second call has nothing to do, and so costs what Python and the clock do.
            integrator.propagate_until(float(fixed["duration"]))
            seconds += (ended - begun) - (time.thread_time() - ended)
            ends.append(integrator.state[:2].T.copy())
        return seconds, np.concatenate(ends)[:len(k)]
