"""Thresholds against the same runs as a plain sweep, and the estimate of `check` against both.

The plain sweep is a table of every run that the searches made, which follow from their results.
Times are CPU times of the whole command, on one thread.
"""

import re
import tempfile
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from timed import BUILD, call, config_seconds, heading, keep_to_one_core, row, write_config

ROUNDS = 5
SCAN, HALVINGS = 16, 17  # the defaults
BOWL = {"street_amplitude": 0, "street_frequency": 1, "street_bowl": 0.2, "ball_radius": 0.5,
        "observer_mass": 0.1, "shake_elevation": 0.8, "initial_u1": 0, "initial_u2": 0,
        "initial_u3": 0}
LIFTOFF = {"vary": "shake_acceleration", "from": 0, "to": 30, "where": "normal_force_min < 0"}
RATTLE = {"vary": "shake_force", "from": 0, "to": 600, "where": "impacts > 150"}


def values_run(search: dict[str, Any], threshold: float) -> list[float]:
    """A middle became the far end unless the threshold lies beyond it."""
    values: list[float] = np.linspace(search["from"], search["to"], SCAN).tolist()
    if np.isfinite(threshold):
        place = int(np.searchsorted(values, threshold))
        near, far = values[place - 1:place + 1]
        for _ in range(HALVINGS):
            values.append(middle := (near + far) / 2)
            near, far = (middle, far) if threshold > middle else (near, middle)
    return values


def compare(folder: Path, name: str, model: str, fixed: dict[str, Any], search: dict[str, Any],
            count: int) -> None:
    omegas = np.linspace(2, 6, count).tolist()
    searched = write_config(folder / "searched.yaml", {
        "model": model, "parameters": {**fixed, "shake_omega": omegas}, "threshold": search})
    config_seconds(searched)
    with h5py.File(searched.with_suffix(".h5")) as file:
        if np.any(file[model]["status"][()] != 1):
            raise RuntimeError(f"{name}: a search did not end ok")
        thresholds = np.ravel(file[model]["threshold"][()])
    lines = [f"{omega!r},{value!r}\n" for omega, threshold in zip(omegas, thresholds)
             for value in values_run(search, threshold)]
    (folder / "runs.csv").write_text(f"shake_omega,{search['vary']}\n" + "".join(lines))
    plain = write_config(folder / "plain.yaml",
                         {"model": model, "parameters": fixed, "sample": {"table": "runs.csv"}})
    rounds = [(config_seconds(searched), config_seconds(plain)) for _ in range(ROUNDS)]
    ours, alone = (min(times) for times in zip(*rounds))
    estimate = 3600 * float(re.findall(r"(\S+) core-hours", call("check", searched))[0])
    row(name, str(count), str(len(lines)), f"{ours:.2f} s", f"{alone:.2f} s",
        f"{ours / alone:.2f}×", f"{estimate / ours:.2f}×")


def main() -> None:
    keep_to_one_core()
    print("## Thresholds")
    heading(f"Searches against their runs alone (best of {ROUNDS})", "Sweep", "Cases", "Runs",
            "Searches", "Plain sweep", "Ratio", "Estimate of `check` over the searches' time")
    with tempfile.TemporaryDirectory(dir=BUILD) as name:
        folder = Path(name)
        compare(folder, "Ball, lift-off", "ball", BOWL, LIFTOFF, 1000)
        compare(folder, "Cup, number of impacts", "cup", {}, RATTLE, 1000)
        compare(folder, "Ball, 500 s", "ball", {**BOWL, "duration": 500}, LIFTOFF, 48)
        compare(folder, "Ball, 5000 s", "ball", {**BOWL, "duration": 5000}, LIFTOFF, 2)


if __name__ == "__main__":
    main()
