"""Reads and plots the results files of rollsweep."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from .indices import sensitivity
from .messages import InputError
from .reading.results import ResultsFile

if TYPE_CHECKING:
    import xarray

__all__ = ["InputError", "open", "sensitivity"]


def open(path: str | os.PathLike[str]) -> dict[str, xarray.Dataset]:
    """Each sweep of a results file, by name.

    Results are read when they are used, and are NaN for pending cases. The fixed parameters are
    in `attrs`. The file may still be being written, and is not kept open or locked.
    `tolerance` is also an option of xarray's `sel`, so write `sel({"tolerance": 1e-8})`.
    """
    from .reading.dataset import as_dataset  # xarray is slow to import; the command does without

    return {name: as_dataset(sweep) for name, sweep in ResultsFile(path).sweeps.items()}
