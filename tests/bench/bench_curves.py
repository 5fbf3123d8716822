"""The ball on curves: their cost against the built-in sine, by knots crossed, and by length.

Each time is that of a whole run less that of the same config with cases of no length, so starting,
reading the table and storing it do not count.
"""

import os
import tempfile
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from timed import BUILD, config_seconds, heading, keep_to_one_core, row, write_config

CASES = int(os.environ.get("ROLLSWEEP_BENCH_CASES", 4096))
REPEATS = int(os.environ.get("ROLLSWEEP_BENCH_REPEATS", 3))
WAVES, DURATION, AMPLITUDE = 20, 10, 0.01  # each is 1 m or 0.5 s long
SPEED, RADIUS = WAVES / DURATION, 0.1
BALL = {"street_amplitude": 0, "street_frequency": 2 * np.pi, "street_bowl": 0,
        "ball_radius": RADIUS, "observer_mass": 0.1, "observer_x": 0.5, "initial_x": 1,
        "initial_z": 0.75, "initial_u1": 0, "initial_u2": 0, "duration": DURATION,
        "initial_u3": {"from": -0.99 * SPEED / RADIUS, "to": -1.01 * SPEED / RADIUS,
                       "count": CASES}}


def cost(folder: Path, parameters: dict[str, Any], **more: Any) -> tuple[float, float]:
    """Microseconds and steps of a case."""
    seconds = []
    for duration in (1e-9, DURATION):
        path = write_config(folder / "ball.yaml", {
            "model": "ball", "parameters": {**BALL, **parameters, "duration": duration}, **more})
        seconds.append(min(config_seconds(path) for _ in range(REPEATS)))
    with h5py.File(path.with_suffix(".h5")) as file:
        if (file["ball/status"][()] != 1).any():
            raise RuntimeError(f"not all cases ended ok with {parameters}")
        return 1e6 * (seconds[1] - seconds[0]) / CASES, float(file["ball/steps"][()].mean())


def sine(folder: Path, wave: float, height: float, knots: int, points: int = 0) -> dict[str, Any]:
    """With so many knots a wave. Without `points`, it is a little longer than a case needs."""
    phase = np.arange(points or knots * (WAVES + 5)) / knots
    np.savetxt(folder / "sine.csv", np.c_[wave * phase, height * np.sin(2 * np.pi * phase)],
               fmt="%.17g", delimiter=",", header="x,y", comments="")
    return {"sine": {"table": "sine.csv"}}


def by_knots(folder: Path, title: str, built_in: dict[str, Any], tabled: dict[str, Any],
             wave: float, height: float) -> None:
    heading(title, "Knots crossed", "Steps", "µs a case", "ns a knot", "Against the built-in")
    base, steps = cost(folder, built_in)
    row("built-in", f"{steps:.0f}", f"{base:.0f}", "", "1×")
    for knots in (8, 32, 128, 512):
        time, steps = cost(folder, tabled, curves=sine(folder, wave, height, knots))
        row(str(knots * WAVES), f"{steps:.0f}", f"{time:.0f}", f"{1e3 * time / knots / WAVES:.0f}",
            f"{time / base:.2f}×")


def by_length(folder: Path) -> None:
    knots = 32
    heading(f"A street's length, at {knots * WAVES} knots crossed", "Points", "µs a case", "Ratio")
    times = []
    for points in (10**3, 10**4, 10**5, 10**6):
        curves = sine(folder, 1, AMPLITUDE, knots, points)
        times.append(cost(folder, {"street_curve": "sine"}, curves=curves)[0])
        row(str(points), f"{times[-1]:.0f}", f"{times[-1] / times[0]:.2f}×")


def main() -> None:
    keep_to_one_core()
    print(f"## Curves\n\n{CASES} glued balls that each pass {WAVES} waves, on one core.")
    with tempfile.TemporaryDirectory(dir=BUILD) as name:
        folder = Path(name)
        by_knots(folder, "A sine as the street", {"street_amplitude": AMPLITUDE},
                 {"street_curve": "sine"}, 1, AMPLITUDE)
        period, shaken = DURATION / WAVES, {"shake_acceleration": 1}
        by_knots(folder, "A sine as the shaking",
                 {**shaken, "shake_omega": 2 * np.pi / period, "shake_phase": -np.pi / 2},
                 {**shaken, "shake_curve": "sine"}, period, 1)
        by_length(folder)


if __name__ == "__main__":
    main()
