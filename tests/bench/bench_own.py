"""Model files against heyoka.py and SciPy, per core and at equal accuracy, and their compile time.

Accuracy is the median distance of the final state from that of heyoka at full precision. rollsweep
is timed as a whole process that writes every result, with its model in the cache. Times are CPU
times, unless they say otherwise.
"""

import os
import shutil
import tempfile
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

import h5py
import heyoka as hy
import numpy as np
import scipy
from numpy.typing import NDArray

import own_peers
from own_peers import Array, Form, Heyoka, SciPy
from timed import (BUILD, ROOT, call, children_seconds, heading, keep_to_one_core, row,
                   tolerance_for)

ACCURACY = 1e-9
ROUNDS = 5
REFERENCE_ORDER = 20
FIRST_ORDER = 12
SCIPY_CASES = 15


class Point(NamedTuple):
    error: float
    seconds: float  # for one case


class Workload:
    def __init__(self, folder: Path, model: str, states: str, *forms: Form) -> None:
        self.model, self.states, self.forms = model, states.split(), forms
        self.output = folder / "results.h5"
        self.run()
        with h5py.File(self.output) as file:
            sweep = file[model]
            self.isa, self.duration = file.attrs["instruction_set"], float(sweep.attrs["duration"])
            self.starts = np.stack([parameter(sweep, f"initial_{name}") for name in self.states], 1)
        _, self.reference = heyoka(forms[0], REFERENCE_ORDER, hy.recommended_simd_size()).run(
            self.starts, self.duration)

    def run(self, *settings: str) -> float:
        self.output.unlink(missing_ok=True)
        start = children_seconds()
        call("run", ROOT / "configs" / f"bench_{self.model}.yaml", "-o", self.output,
             "--threads", 1, "--quiet", *(word for each in settings for word in ("--set", each)))
        return children_seconds() - start

    def point(self, seconds: float, ends: Array,
              cases: slice | NDArray[np.int64] = slice(None)) -> Point:
        errors = np.linalg.norm(ends - self.reference[cases], axis=1)
        return Point(float(np.median(errors)), seconds)

    def start_up(self) -> float:
        """The seconds of a run of one case, shared among all."""
        return self.run(*(f"initial_{name}=0.1" for name in self.states)) / len(self.starts)

    def ours(self, tolerance: float) -> Point:
        seconds = self.run(f"tolerance={tolerance}")
        with h5py.File(self.output) as file:
            sweep = file[self.model]
            if np.any(sweep["status"][()] != 1):
                raise SystemExit(f"not every case of {self.model} ended ok")
            ends = np.stack([sweep[f"final_{name}"][()].ravel() for name in self.states], axis=1)
        return self.point(seconds / len(ends), ends)

    def heyoka(self, form: Form, order: int, width: int) -> Point:
        return self.point(*heyoka(form, order, width).run(self.starts, self.duration))

    def scipy(self, tolerance: float) -> Point:
        cases = np.random.default_rng(1).choice(len(self.starts), SCIPY_CASES, replace=False)
        peer = SciPy(self.forms[0])
        return self.point(*peer.run(self.starts[cases], self.duration, tolerance), cases)


heyoka = cache(Heyoka)


def parameter(sweep: h5py.Group, name: str) -> Array:
    """Its value in each case, whether it is fixed, an axis, or a formula of all the axes."""
    axes, shape = sweep.attrs["axes"].split(), sweep["status"].shape
    values = sweep[name][()] if name in sweep else sweep.attrs[name]
    if name in axes:
        values = values.reshape([-1 if axis == name else 1 for axis in axes])
    return np.broadcast_to(values, shape).ravel().astype(float)


def best_layout(workload: Workload) -> tuple[Form, int]:
    """The form is chosen at the native width, and then the width. The sample keeps whole rows of
    the grid, so that a batch holds neighbours."""
    starts = workload.starts.reshape(-1, 128, 4)[4::8].reshape(-1, 4)
    native = hy.recommended_simd_size()
    times: dict[tuple[Form, int], float] = {}

    def best_of(layouts: list[tuple[Form, int]]) -> tuple[Form, int]:
        for form, width in layouts * ROUNDS:
            seconds, _ = heyoka(form, FIRST_ORDER, width).run(starts, workload.duration)
            times[form, width] = min(seconds, times.get((form, width), np.inf))
        return min(layouts, key=times.__getitem__)

    form, _ = best_of([(form, native) for form in workload.forms])
    best = best_of([(form, width) for width in (native, 2 * native, 4 * native, 8 * native)])
    for (form, width), seconds in times.items():
        row(f"`{workload.model}`", form.__name__.replace("_", " "), str(width),
            f"{1e6 * seconds:.1f}")
    return best


def order_for(workload: Workload, form: Form, width: int) -> int:
    """The lowest that is accurate enough."""
    error = cache(lambda order: workload.heyoka(form, order, width).error)
    order = FIRST_ORDER
    while error(order) > ACCURACY:
        order += 1
    while error(order - 1) <= ACCURACY:
        order -= 1
    return order


def heyoka_seconds(workload: Workload, form: Form, order: int, width: int) -> float:
    """Between two orders, so that the peer pays for no more accuracy than is asked. Even orders
    tend to be the better buy, so the two even ones around it are tried as well."""
    even = order + order % 2
    pairs = [(order, order - 1), (even, even - 2)]
    points = {each: workload.heyoka(form, each, width) for each in {*pairs[0], *pairs[1]}}
    lines = [np.log([points[each] for each in pair]).T for pair in pairs]
    return min(float(np.exp(np.interp(np.log(ACCURACY), *line))) for line in lines)


def compare(workload: Workload, form: Form, width: int) -> None:
    # Any slack in the accuracy goes to the peers.
    ours = tolerance_for(lambda each: workload.ours(each).error, ACCURACY)
    scipys = tolerance_for(lambda each: workload.scipy(each).error, 2 * ACCURACY)
    order = order_for(workload, form, width)
    own, start, taylor, script = 1e6 * np.min(
        [[workload.ours(ours).seconds, workload.start_up(),
          heyoka_seconds(workload, form, order, width), workload.scipy(scipys).seconds]
         for _ in range(ROUNDS)], axis=0)
    name, net = f"`{workload.model}`", own - start
    row(name, "rollsweep", f"tolerance {ours:.1e}", f"{own:.1f}, of which {start:.1f} to start",
        "1", "1")
    row(name, "heyoka", f"order {order}, width {width}", f"{taylor:.1f}",
        f"**{taylor / own:.2f}**", f"{taylor / net:.2f}")
    row(name, "SciPy", f"tolerance {scipys:.1e}", f"{script:,.0f}", f"**{script / own:,.0f}**",
        f"{script / net:,.0f}")


def start_up(folder: Path, model: Path) -> None:
    config = folder / "one_case.yaml"
    config.write_text(f"model: {shutil.copy(model, folder / 'model.yaml').name}\n"
                      "parameters: {duration: 0.1}\n")

    def seconds() -> tuple[float, float]:
        config.with_suffix(".h5").unlink(missing_ok=True)
        begun, used = time.perf_counter(), children_seconds()
        call("run", config, "-o", config.with_suffix(".h5"), "--threads", 1, "--quiet")
        return time.perf_counter() - begun, children_seconds() - used

    shutil.rmtree(os.environ["XDG_CACHE_HOME"])
    first, cached = seconds(), min(seconds() for _ in range(ROUNDS))
    row(f"`{model.stem}`", *(f"{each:.2f}" for each in first), *(f"{each:.3f}" for each in cached))


def main(folder: Path) -> None:
    keep_to_one_core()
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    workloads = [Workload(folder, "double_pendulum", "theta1 theta2 omega1 omega2",
                          own_peers.by_elimination, own_peers.by_rod_forces),
                 Workload(folder, "henon_heiles", "x y vx vy",
                          own_peers.as_written, own_peers.by_squares)]
    print(f"## Models of your own\n\n{workloads[0].isa}, heyoka.py {hy.__version__}, "
          f"SciPy {scipy.__version__}.")
    heading(f"heyoka's equations and batch width, at order {FIRST_ORDER}",
            "Model", "Equations", "Width", "µs a case")
    layouts = [best_layout(workload) for workload in workloads]
    heading(f"At a median error of {ACCURACY:.0e}",
            "Model", "Solver", "Setting", "µs a case", "Ratio", "Without the start")
    for workload, layout in zip(workloads, layouts):
        compare(workload, *layout)
    heading("A run of one short case, in seconds",
            "Model", "First, wall clock", "First, CPU", "Cached, wall clock", "Cached, CPU")
    for name in ("driven_pendulum", "double_pendulum", "henon_heiles", "vibrating_table"):
        start_up(folder, ROOT / "configs" / "models" / f"{name}.yaml")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
        main(Path(scratch))
