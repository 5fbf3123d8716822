"""Runs sweeps of rollsweep, and reads and plots their results files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, SupportsInt

from . import plot
from .indices import sensitivity
from .messages import InputError, RunError, for_python
from .reading import cases
from .reading.results import ResultsFile
from .running.sweep import compute
from .symbolic.model import Model

if TYPE_CHECKING:
    import xarray

__all__ = ["InputError", "Model", "RunError", "open", "plot", "run", "sensitivity", "trajectory"]


def open(path: str | os.PathLike[str]) -> dict[str, xarray.Dataset]:
    """Each sweep of a results file, by name.

    Results are read when they are used, and are NaN for pending cases. The fixed parameters are
    in `attrs`. The file may still be being written, and is not kept open or locked.
    A reduced sweep has NAME_mean, NAME_share and so on at each grid point, and no `sample`.
    `tolerance` is also an option of xarray's `sel`, so write `sel({"tolerance": 1e-8})`.
    """
    from .reading.dataset import as_dataset  # xarray is slow to import; the command does without

    return {name: as_dataset(sweep) for name, sweep in ResultsFile(path).sweeps.items()}


def run(config: Mapping[str, Any] | str | os.PathLike[str],
        output: str | os.PathLike[str] | None = None, *, ranks: int = 1,
        threads: int | None = None, resume: bool = False, overwrite: bool = False,
        set: Mapping[str, Any] | None = None,
        time_limit: float | None = None,
        reuse: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None = None,
        ) -> dict[str, xarray.Dataset]:
    """Computes a config's sweeps into the file `output`, and returns what `open` does.

    `config` is the path of a config, or a dict with the same keys. A dict may hold arrays, tuples
    and ranges for lists, and a `Model` as `model`. Its paths start from the current folder,
    and a curve may have arrays as `x` and `y` in place of a `table`.
    `output` defaults to a config file's base name with .h5, and an existing file needs `resume`
    or `overwrite`. `set` maps parameters and variables to values that replace the config's.

    More `ranks` than one are started on this machine by mpirun; by default their `threads` fill
    its cores. After `time_limit` seconds it warns, and returns with the remaining cases pending.
    `reuse` is an earlier results file, or several, whose matching cases are copied and not
    computed again.

    Raises InputError if the program refuses the input, and RunError if it fails while running.
    Ctrl-C saves the finished cases and then raises KeyboardInterrupt.
    """
    return open(compute(config, output, ranks, threads, resume, overwrite, set, time_limit, reuse))


def trajectory(path: str | os.PathLike[str], case: SupportsInt | None = None, *,
               sweep: str | None = None, frames: int | None = None) -> xarray.Dataset:
    """One case against `time`, with all its quantities, and its parameters in `attrs`.

    `case` is its index, and defaults to the case with the largest energy error, or without one to
    the first that is ok. `sweep` is needed if the file has several. The case is recomputed if the
    file lacks its trajectory, kept only some quantities, or has other than `frames` frames. Rows
    never reached are left out.
    """
    from .reading.dataset import case_dataset

    with for_python():
        return case_dataset(cases.load_whole(ResultsFile(path), sweep, case, frames))
