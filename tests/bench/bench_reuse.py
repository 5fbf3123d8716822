"""Matching and copying ten million cases, against a fresh run of the same sweep.

The cases are as short as cases get, and keep two results, so the time is that of the matching.
"""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from timed import BUILD, heading, row, write_config

CASES = int(os.environ.get("ROLLSWEEP_BENCH_CASES", 10**7))


def config(parameters: dict[str, Any], **more: Any) -> dict[str, Any]:
    return {"model": "ball", "parameters": {"duration": 0.01, **parameters},
            "keep": ["final_x", "steps"], **more}


def run(path: Path, *options: object) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak megabytes."""
    words = [BUILD / "rollsweep", "run", path, "-o", path.with_suffix(".h5"), "--overwrite",
             "--threads", 1, "--quiet", *options]
    start = time.monotonic()
    with subprocess.Popen([str(word) for word in words]) as process:
        peak = 0.0
        # The peak in the child's rusage would start from this process's own.
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                peak = float(line.split()[1]) / 1e3 if line.startswith("VmHWM") else peak
            time.sleep(0.02)
    if ended[1]:
        raise RuntimeError(f"{path.name} failed")
    return time.monotonic() - start, ended[2].ru_utime + ended[2].ru_stime, peak


def final_x(path: Path) -> Any:
    with h5py.File(path.with_suffix(".h5")) as file:
        return file["ball/final_x"][()]


def compare(folder: Path, name: str, old: dict[str, Any], new: dict[str, Any]) -> None:
    run(write_config(folder / "old.yaml", old))
    path = write_config(folder / "new.yaml", new)
    _, fresh, _ = run(path)
    expected = final_x(path)
    wall, seconds, peak = run(path, "--reuse", folder / "old.h5")
    with h5py.File(path.with_suffix(".h5")) as file:
        taken = json.loads(file["runs"][()])["reused_cases"]
    if taken != expected.size or final_x(path).tobytes() != expected.tobytes():
        raise RuntimeError(f"{name}: {taken} cases were taken, or they differ from a fresh run")
    row(name, str(taken), f"{wall:.1f} s", f"{seconds:.1f} s", f"{seconds / fresh:.2f}×",
        f"{peak:.0f} MB")


def table(path: Path, values: Any) -> dict[str, Any]:
    with path.open("w") as file:
        file.write("initial_x,initial_z\n")
        for part in np.array_split(values, 100):
            file.write("".join(f"{each // 4000}e-3,{each % 4000}e-3\n" for each in part.tolist()))
    return config({}, sample={"table": str(path)})


def main() -> None:
    print("## Reusing a file")
    heading("Every case is taken, on one thread", "New sweep", "Cases", "Time", "CPU time",
            "Against a fresh run", "Peak memory")
    span = {"from": 0, "to": 1}
    with tempfile.TemporaryDirectory(dir=BUILD) as name:
        folder = Path(name)
        for cases in (CASES // 10, CASES):
            x, z = {**span, "count": cases // 2500}, {**span, "count": 2500}
            compare(folder, "A grid, transposed", config({"initial_x": x, "initial_z": z}),
                    config({"initial_z": z, "initial_x": x}))
        ranges = dict.fromkeys(["initial_x", "initial_z", "initial_u1", "initial_u2"], span)
        sampled = config({}, sample={"method": "random", "count": CASES, "ranges": ranges})
        compare(folder, "A random sample of four ranges", sampled, sampled)
        compare(folder, "A table, shuffled", table(folder / "old.csv", np.arange(CASES)),
                table(folder / "new.csv", np.random.default_rng(1).permutation(CASES)))


if __name__ == "__main__":
    main()
