"""configs/bench_throw.yaml at restitution 0 beside Siconos: agreement, then time at equal error."""

import math
import sys

import numpy as np
from numpy.typing import NDArray

from throw_peer import Place, throw
from timed import Timed, fastest, heading, keep_to_one_core, row

DURATION = 0.2  # s
SHORT = ("restitution=0", f"duration={DURATION}")
TIGHT = "tolerance=1e-13"
ERROR = 1e-3  # die sizes
SAMPLE, ROUNDS = 45, 3
FIRST_STEPS, MOST_STEPS = 1000, 1_000_000
LEAST_RATIO = 100

ON_THE_FLOOR = ("initial_die_y=-0.037", "initial_die_angle=0", "shake_elevation=0")
CASES = {
    "Dropped with spin": ("shake_acceleration=0", "initial_die_angle=0.3", "initial_die_vx=0.1",
                          "initial_die_spin=10"),
    "Sticks and slips": (*ON_THE_FLOOR, "shake_acceleration=5", "shake_phase=1.5"),
    "Rocks, friction 1.2": (*ON_THE_FLOOR, "shake_acceleration=14", "friction=1.2"),
    "Thrown gently": ("shake_acceleration=15", "initial_die_angle=0.3"),
    "Thrown hard": ("shake_acceleration=40", "initial_die_angle=1.1"),
}
CASE_STEPS = [400, 4000, 40_000, 400_000]
CASE_TOLERANCE = 1e-10  # at Siconos's default, the contact solver limits the finest step's error
# A first-order scheme gains 1000 over those steps, less the luck of where an impact falls in one.
LEAST_GAIN = 100


def place(run: Timed, index: int) -> Place:
    return np.array([run.data[f"final_die_{name}"].flat[index]
                     - run.data[f"final_cup_{name}"].flat[index] for name in ("x", "y", "angle")])


def distance(run: Timed, index: int, other: Place) -> float:
    """Between the two places of a corner, in die sizes: the root mean square of the four."""
    size = run.attributes["die_size"]
    return math.hypot(*(place(run, index) - other) / [size, size, math.sqrt(2)])


def peer_errors(exact: Timed, sample: list[int], steps: int) -> tuple[NDArray[np.float64], float]:
    """Siconos's error in each case, and its mean time."""
    ends = [throw(exact.parameters(index), steps) for index in sample]
    return (np.array([distance(exact, index, end) for index, (end, _) in zip(sample, ends)]),
            sum(seconds for _, seconds in ends) / len(sample))


def converges() -> bool:
    heading("Distance from Siconos in die sizes, by its step", "Case",
            *(f"{DURATION / steps:.0e} s" for steps in CASE_STEPS), "Converges")
    verdicts = []
    for name, settings in CASES.items():
        exact = Timed("bench_throw", *SHORT, TIGHT, *settings)
        errors = [distance(exact, 0, throw(exact.parameters(0), steps, CASE_TOLERANCE)[0])
                  for steps in CASE_STEPS]
        verdicts.append(errors[-1] <= min(ERROR, errors[0] / LEAST_GAIN))
        row(name, *(f"{error:.1e}" for error in errors), "yes" if verdicts[-1] else "**no**")
    return all(verdicts)


def steps_needed(exact: Timed, sample: list[int]) -> int:
    """Halves the step until the median error is within a halving of ERROR. The median scatters by
    that much from one step to the next, and Siconos gets the benefit."""
    heading(f"Siconos on {len(sample)} throws", "Step, s", "Median error", f"Within {10 * ERROR:g}")
    steps = FIRST_STEPS
    while steps <= MOST_STEPS:
        errors, _ = peer_errors(exact, sample, steps)
        median = float(np.median(errors))
        row(f"{DURATION / steps:.2e}", f"{median:.1e}", str((errors < 10 * ERROR).sum()))
        if median <= 2 * ERROR:
            if steps == FIRST_STEPS:
                raise RuntimeError("the first step is already too fine to be fair to Siconos")
            return steps
        steps *= 2
    raise RuntimeError(f"Siconos does not come within {2 * ERROR} sizes of the program")


def ratio() -> float:
    exact = Timed("bench_throw", *SHORT, TIGHT)
    sample = np.random.default_rng(0).permutation(exact.count)[:SAMPLE].tolist()
    steps = steps_needed(exact, sample)
    turns = [(peer_errors(exact, sample[turn::ROUNDS], steps), Timed("bench_throw", *SHORT))
             for turn in range(ROUNDS)]
    their_error = np.median(np.concatenate([errors for (errors, _), _ in turns]))
    theirs = min(seconds for (_, seconds), _ in turns)
    best = fastest(run for _, run in turns)
    our_error = np.median([distance(exact, index, place(best, index)) for index in sample])
    if not our_error <= ERROR:
        raise RuntimeError(f"the program's median error is {our_error} sizes")
    ours = best.seconds / best.count
    heading(f"CPU time for {DURATION} s of a throw", "Solver", "Median error", "µs a case", "Ratio")
    row(f"Siconos, step {DURATION / steps:.1e} s", f"{their_error:.1e}", f"{1e6 * theirs:,.0f}",
        "1")
    row("rollsweep", f"{our_error:.1e}", f"{1e6 * ours:,.1f}", f"{theirs / ours:,.0f}")
    return theirs / ours


def main() -> None:
    print("## Throw")
    keep_to_one_core()
    if not converges():
        sys.exit("Siconos does not converge on the program's motion in every case")
    if ratio() < LEAST_RATIO:
        sys.exit(f"the program is less than {LEAST_RATIO} times as fast as Siconos")


if __name__ == "__main__":
    main()
