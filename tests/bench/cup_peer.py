"""The cup in heyoka.py, with a terminal event for each gap.

It gets the same reduction as rollsweep: relative motion only, and gaps of the form
half + offset - reach. Sines and cosines are carried as linear oscillators, and the spins as
parameters. It keeps no energy ledger. Only the time inside heyoka's step counts: the impulses,
the refilling of lanes and the cost of calling from Python are free.
"""

import math
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import heyoka as hy
import numpy as np

TOLERANCE = 1e-12

Case = Mapping[str, float]


@dataclass
class Tally:
    seconds: float = 0.0
    impacts: int = 0
    per_case: list[int] = field(default_factory=list)  # impacts within each finished duration


def quarter(pair: Any, index: int) -> Any:
    return -pair[index & 1] if index & 2 else pair[index & 1]


def offsets(x: Any, y: Any, cos: Any, sin: Any) -> tuple[Any, Any]:
    return cos * y - sin * x, -cos * x - sin * y


def halves(case: Case) -> tuple[float, float]:
    return case["cup_height"] / 2, case["cup_width"] / 2


def equations(case: Case, paired: bool) -> tuple[list[Any], list[Any]]:
    """The system and the gaps. Paired, a corner's gaps at opposite walls make one event."""
    x, y, vx, vy, cos, sin, reach0, reach1, shake, shake_lag = hy.make_vars(
        "x", "y", "vx", "vy", "cos", "sin", "reach0", "reach1", "shake", "shake_lag")
    cup_spin, tilt_rate, omega = hy.par[0], hy.par[1], hy.par[2]
    elevation = case["shake_elevation"]
    fall = hy.expression(case["cup_lift"] * case["gravity"])
    system = [
        (x, vx), (y, vy),
        (vx, -math.cos(elevation) * shake),
        (vy, -fall - math.sin(elevation) * shake if elevation else -fall),
        (cos, -cup_spin * sin), (sin, cup_spin * cos),
        (reach0, tilt_rate * reach1), (reach1, -tilt_rate * reach0),
        (shake, -omega * shake_lag), (shake_lag, omega * shake),
    ]
    offset, half = offsets(x, y, cos, sin), halves(case)
    gaps = []
    for wall in range(2 if paired else 4):
        for k in range(4):
            excess = quarter(offset, wall) - quarter((reach0, reach1), k)
            gaps.append(half[wall] ** 2 - excess ** 2 if paired else half[wall & 1] + excess)
    return system, gaps


def start(case: Case) -> tuple[list[float], list[float]]:
    """The state and the parameters."""
    angle, phase = case["initial_cup_angle"], case["shake_phase"]
    tilt, size = case["initial_die_angle"] - angle, case["die_size"]
    shake = case["shake_force"] / case["cup_mass"]
    relative = [case[f"initial_die_{name}"] - case[f"initial_cup_{name}"]
                for name in ("x", "y", "vx", "vy", "spin")]
    state = [*relative[:4], math.cos(angle), math.sin(angle),
             size / 2 * (math.cos(tilt) + math.sin(tilt)),
             size / 2 * (math.cos(tilt) - math.sin(tilt)),
             shake * math.cos(phase), shake * math.sin(phase)]
    return state, [case["initial_cup_spin"], relative[4], case["shake_omega"]]


def bounce(case: Case, event: int, paired: bool, state: Any, pars: Any) -> None:
    x, y, vx, vy, cos, sin, *reach = state[:8].tolist()
    cup_spin, tilt_rate = pars[:2].tolist()
    offset = offsets(x, y, cos, sin)
    wall, k = divmod(event, 4)
    if paired and quarter(offset, wall) > quarter(reach, k):
        wall, k = wall + 2, k + 2
    lever = quarter(reach, k + 1)
    gradient = (quarter((-sin, -cos), wall), quarter((cos, -sin), wall),
                quarter(offset, wall + 1) + lever, -lever)
    reduced = 1 / (1 / case["cup_mass"] + 1 / case["die_mass"])
    diagonal = math.hypot(case["cup_width"], case["cup_height"])
    masses = (reduced, reduced, case["cup_inertia"] * case["cup_mass"] * diagonal ** 2,
              case["die_inertia"] * case["die_mass"] * case["die_size"] ** 2)
    before = (vx, vy, cup_spin, cup_spin + tilt_rate)
    rate = sum(g * v for g, v in zip(gradient, before))
    impulse = -(1 + case["restitution"]) * rate / sum(g * g / m for g, m in zip(gradient, masses))
    after = [v + impulse * g / m for v, g, m in zip(before, gradient, masses)]
    state[2:4] = after[:2]
    pars[:2] = after[2], after[3] - after[2]


def integrator(system: list[Any], gaps: list[Any], width: int) -> Any:
    """A scalar integrator for a width of 1, otherwise a batch."""
    event, make, shape = (
        (hy.t_event, hy.taylor_adaptive, (len(system),)) if width == 1 else
        (hy.t_event_batch, hy.taylor_adaptive_batch, (len(system), width)))
    events = [event(gap, direction=hy.event_direction.negative) for gap in gaps]
    return make(system, np.ones(shape), tol=TOLERANCE, t_events=events, fast_math=True,
                force_avx512=True)


def step_limit(width: int) -> Any:
    """Plain free fall is a polynomial, for which heyoka would choose an infinite step."""
    return 1.0 if width == 1 else [1.0] * width


def call_overhead(width: int) -> float:
    """The time of a step of x' = -x: Python's share of any step, and a little more."""
    x = hy.make_vars("x", "unused")[0]
    trivial = integrator([(x, -x)], [], width)
    times, limit = [], step_limit(width)
    for _ in range(2001):
        trivial.state[:] = 1
        before = time.perf_counter()
        trivial.step(limit)
        times.append(time.perf_counter() - before)
    return float(np.median(times))


class Peer:
    """For cases that differ only in their shaking and their start."""

    def __init__(self, case: Case, width: int, paired: bool) -> None:
        self.width, self.paired = width, paired
        system, gaps = equations(case, paired)
        self.events = len(gaps)
        self.solver = integrator(system, gaps, width)
        self.overhead = call_overhead(width)

    def _times(self) -> list[float]:
        return [float(t) for t in np.atleast_1d(self.solver.time)]

    def _load(self, lane: int, case: Case) -> None:
        solver = self.solver
        state, pars = start(case)
        solver.state.reshape(-1, self.width)[:, lane] = state
        solver.pars.reshape(-1, self.width)[:, lane] = pars
        if self.width == 1:
            solver.time = 0.0
            solver.reset_cooldowns()
        else:
            solver.set_time([0.0 if i == lane else t for i, t in enumerate(self._times())])
            solver.reset_cooldowns(lane)

    def impacts(self, cases: Iterator[Case], tally: Tally) -> Iterator[tuple[int, float]]:
        """Yields each impact's lane and time. Lanes are kept full: it stops with the cases."""
        solver = self.solver
        lanes = [next(cases) for _ in range(self.width)]
        counts = [0] * self.width
        for lane, case in enumerate(lanes):
            self._load(lane, case)
        state, pars = solver.state.reshape(-1, self.width), solver.pars.reshape(-1, self.width)
        step, clock, limit = solver.step, time.perf_counter, step_limit(self.width)
        while True:
            before = clock()
            result = step(limit)
            tally.seconds += clock() - before - self.overhead
            outcomes = [result] if self.width == 1 else solver.step_res
            for lane, ((outcome, _), now) in enumerate(zip(outcomes, self._times())):
                event = -int(outcome) - 1
                if 0 <= event < self.events:
                    bounce(lanes[lane], event, self.paired, state[:, lane], pars[:, lane])
                    tally.impacts += 1
                    counts[lane] += int(now <= lanes[lane]["duration"])
                    yield lane, now
                elif outcome not in (hy.taylor_outcome.success, hy.taylor_outcome.time_limit):
                    raise RuntimeError(f"heyoka stopped with {outcome}")
                if now >= lanes[lane]["duration"]:
                    tally.per_case.append(counts[lane])
                    counts[lane] = 0
                    following = next(cases, None)
                    if following is None:
                        return
                    lanes[lane] = following
                    self._load(lane, following)
