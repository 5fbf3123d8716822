"""The cases per second that the one writer takes, and the cores that would keep it busy."""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from support import BUILD, CONFIGS, environment, read, rollsweep

REPEATS = 3
MEMORY = Path("/dev/shm")
AXIS = {"ball": "shake_acceleration", "cup": "shake_force"}
KEPT = {"keep": ["final_face", "work"]}


def core_rate(model: str) -> float:
    """Cases per CPU second of the model's benchmark sweep on one core, as a whole process."""
    with tempfile.TemporaryDirectory(dir=MEMORY) as folder:
        output = Path(folder) / "core.h5"
        start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        rollsweep("run", CONFIGS / f"bench_{model}.yaml", "-o", output, "--threads", 1, "--quiet")
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start
        return float(read(output, model)["status"].size / seconds)


def sweep(model: str, cases: float, members: int = 0, **more: Any) -> dict[str, Any]:
    """That many cases; with `members`, reduced at each grid point."""
    config = {"model": model, "trajectories": {"cases": 0}, **more}
    if members < cases:
        count = int(cases) // max(members, 1)
        config["parameters"] = {AXIS[model]: {"from": 0, "to": 1, "count": count}}
    if members:
        config["sample"] = {"method": "random", "count": members, "reduce": "on",
                            "ranges": {"gravity": {"from": 9, "to": 10}}}
    return config


def feed(config: dict[str, Any], cores: int, rate: float, parent: Path = MEMORY,
         ranks: int = 0) -> dict[str, float]:
    """From one rank as fast as rank 0 takes it, or from `ranks` ranks at the job's own pace."""
    launcher = ["--oversubscribe", "--bind-to", "none", "-np", ranks or 2]
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        path = Path(folder) / "writer.yaml"
        path.write_text(json.dumps(config))
        words = ["mpirun", *launcher, BUILD / "bench_writer", path, path.with_suffix(".h5"), cores,
                 rate, *(["paced"] if ranks else [])]
        output = subprocess.check_output([str(word) for word in words], env=environment())
    return dict(json.loads(output))


def jobs(model: str, rate: float) -> list[tuple[str, int, dict[str, Any]]]:
    """Each core has 12 or more grants. Unreduced jobs are smaller, so that their files fit."""
    cases = int(12 * 10_000 * rate)
    unreduced = [("all results", 250, sweep(model, 12e6))] if model == "ball" else [
        ("all results", 64, sweep(model, 4e6)),
        ("`keep` two", 320, sweep(model, 8e7, members=0, **KEPT))]
    return [*unreduced,
            ("reduced, one point", 10_000, sweep(model, cases, cases)),
            ("reduced, 10,000 a point", 10_000, sweep(model, cases, 10_000))]


def limits(repeats: int, media: dict[str, Path]) -> None:
    print(f"## The one writer\n\nMedians of {repeats} runs.\n")
    print("| Sweep | Stored | File on | Job, cores | Cases a grant | Limit by CPU time "
          "| With start and end | Limit by the clock | Creating and closing |\n" + "|---" * 9 + "|")
    for model in AXIS:
        rate = max(core_rate(model) for _ in range(5))
        for name, cores, config in jobs(model, rate):
            for medium, parent in media.items():
                runs = [feed(config, cores, rate, parent) for _ in range(repeats)]
                run = {key: statistics.median(each[key] for each in runs) for key in runs[0]}
                work = run["steady_cases"] / rate
                print(f"| {model}, {rate:,.0f} cases/s | {name} | {medium} | {cores:,} "
                      f"| {run['grant']:,.0f} | {work / run['steady_cpu']:,.0f} "
                      f"| {run['cases'] / rate / run['whole_cpu']:,.0f} "
                      f"| {work / run['steady']:,.0f} | {run['file']:.1f} s |",
                      flush=True)


if __name__ == "__main__":
    if sys.argv[1:] == ["--quick"]:
        limits(1, {"tmpfs": MEMORY})
    else:
        limits(REPEATS, {"tmpfs": MEMORY, "disk": BUILD})
