"""The double pendulum and Hénon-Heiles in heyoka.py's batch mode, and in SciPy from SymPy.

The peers have it easier than rollsweep: unit masses and lengths are folded into their equations,
the mass matrix is solved by hand, and they compute no energy ledger.
"""

import time
from collections.abc import Callable
from typing import Any

import heyoka as hy
import numpy as np
import sympy
from numpy.typing import NDArray
from scipy.integrate import solve_ivp

from stack_offset import best_offset, call_at

Array = NDArray[np.float64]
Term = Any  # an expression of heyoka or SymPy
Form = Callable[..., list[Term]]  # the rates, from one of those modules and the four states
GRAVITY = 9.81


def by_elimination(math: Any, theta1: Term, theta2: Term, omega1: Term, omega2: Term) -> list[Term]:
    sine, cosine = math.sin(theta1 - theta2), math.cos(theta1 - theta2)
    first = -(sine * omega2**2) - 2 * GRAVITY * math.sin(theta1)
    second = sine * omega1**2 - GRAVITY * math.sin(theta2)
    upper = (first - cosine * second) / (2 - cosine**2)
    return [omega1, omega2, upper, second - cosine * upper]


def by_rod_forces(math: Any, theta1: Term, theta2: Term, omega1: Term, omega2: Term) -> list[Term]:
    """Needs the sine and cosine of two angles, not three."""
    sine, cosine = math.sin(theta1 - theta2), math.cos(theta1 - theta2)
    alone = omega1**2 + GRAVITY * math.cos(theta1)
    lower = (omega2**2 + cosine * alone) / (2 - cosine**2)
    return [omega1, omega2, -GRAVITY * math.sin(theta1) - lower * sine,
            (alone + lower * cosine) * sine]


def as_written(_: Any, x: Term, y: Term, vx: Term, vy: Term) -> list[Term]:
    return [vx, vy, -x - 2 * (x * y), y**2 - x**2 - y]


def by_squares(_: Any, x: Term, y: Term, vx: Term, vy: Term) -> list[Term]:
    """A Taylor method squares at half the cost of a product."""
    return [vx, vy, x**2 + y**2 - (x + y)**2 - x, y**2 - x**2 - y]


class Heyoka:
    """A compiled integrator. heyoka's tolerance acts only through the Taylor order."""

    def __init__(self, form: Form, order: int, width: int) -> None:
        states = hy.make_vars("a", "b", "c", "d")
        self.width = width
        self.integrator = hy.taylor_adaptive_batch(
            list(zip(states, form(hy, *states))), np.zeros((4, width)),
            tol=float(np.exp(3 - 2 * order)), fast_math=True, force_avx512=True)
        assert self.integrator.order == order
        self.offset: int | None = None

    def run(self, starts: Array, duration: float) -> tuple[float, Array]:
        """The CPU time spent integrating, for one case, and the final states."""
        if self.offset is None:
            self.offset = best_offset(lambda: self._run(starts[:256], duration)[0])
        return call_at(self.offset, lambda: self._run(starts, duration))

    def _run(self, starts: Array, duration: float) -> tuple[float, Array]:
        integrator, seconds, ends = self.integrator, 0.0, []
        for batch in starts.reshape(-1, self.width, 4):
            integrator.state[:] = batch.T
            integrator.set_time(0.0)
            begun = time.thread_time()
            integrator.propagate_until(duration)
            ended = time.thread_time()
            # A second call has nothing to do, and so costs what Python and the clock do.
            integrator.propagate_until(duration)
            seconds += (ended - begun) - (time.thread_time() - ended)
            ends.append(integrator.state.T.copy())
        return seconds / len(starts), np.concatenate(ends)


class SciPy:
    """What a script does, with lambdify's fastest settings for one case at a time."""

    def __init__(self, form: Form) -> None:
        states = sympy.symbols("a b c d")
        self.rates = sympy.lambdify(states, form(sympy, *states), modules="math", cse=True)

    def run(self, starts: Array, duration: float, tolerance: float) -> tuple[float, Array]:
        begun = time.thread_time()
        ends = [solve_ivp(lambda _, state: self.rates(*state.tolist()), (0, duration), start,
                          method="DOP853", rtol=tolerance, atol=tolerance).y[:, -1]
                for start in starts]
        return (time.thread_time() - begun) / len(starts), np.array(ends)
