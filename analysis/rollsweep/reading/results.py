"""The results file, as docs/output.md lays it out. No other module knows HDF5."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from ..messages import InputError

FORMAT_VERSION = 1
SAMPLE = "sample"
ERROR = "energy_error_max"

Array = NDArray[Any]
Key = tuple[int | slice, ...]
Value = float | str

# A file names its own statuses. `Sweep.statuses` lists them, always beginning with these two.
PENDING, OK = 0, 1
REJECTIONS = ("radius_too_large", "invalid")  # any other status is that of a run that stopped early


@dataclass(frozen=True)
class Variable:
    """What a dataset's attributes say of it. `axis` is the one that a parameter varies along."""

    name: str
    units: str
    long_name: str
    axis: str | None = None


@dataclass(frozen=True)
class Quantity:
    """Part of a trajectory. Quantities with the same `table` share their rows."""

    variable: Variable
    table: str
    values: Array


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    return value.decode(errors="replace") if isinstance(value, bytes) else value


def _attributes(item: Any) -> dict[str, Any]:
    return {name: _plain(item.attrs[name]) for name in item.attrs}


def _variable(group: Any, name: str, axis: str | None = None) -> Variable:
    attributes = group[name].attrs
    return Variable(name, _plain(attributes["units"]), _plain(attributes["long_name"]), axis)


def _read(dataset: Any, key: Key = ()) -> Array:
    if h5py.check_string_dtype(dataset.dtype):
        return np.asarray(dataset.asstr()[key], dtype=str)
    return np.asarray(dataset[key])


def _table(dataset: Any) -> str:
    """The name of a quantity's second dimension, or its length if a copy has lost the names."""
    scales = dataset.dims[1]
    return str(scales[0].name if len(scales) else dataset.shape[1])


def _open(path: Path) -> Any:
    try:
        return h5py.File(path, "r", locking=False)  # a writer may hold the lock
    except (OSError, ValueError) as error:  # the latter over HDF5 before 1.10.7
        if "locking" not in str(error):
            raise
        return h5py.File(path, "r")  # this process has it open already, and HDF5 wants one mode


class ResultsFile:
    """Opens the file anew for each read, so that it holds no handle and no stale cache."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.name = os.fspath(path)
        self.path = Path(path).absolute()
        self._identity: tuple[int, Any] | None = None
        with self.opened() as file:
            self.attributes = _attributes(file)
            version = self.attributes.get("format_version")
            if not isinstance(version, int) or "config" not in self.attributes:
                raise InputError(f"{self.name} is not a rollsweep results file")
            if version != FORMAT_VERSION:
                raise InputError(f"{self.name} has format version {version}, and this rollsweep "
                                 f"reads version {FORMAT_VERSION}: update it")
            self.sweeps = {name: Sweep(self, name, group) for name, group in file.items()
                           if isinstance(group, h5py.Group)}
        if not self.sweeps:
            raise InputError(f"{self.name} holds no sweep")

    @contextmanager
    def opened(self) -> Iterator[Any]:
        try:
            with _open(self.path) as file:
                identity = (self.path.stat().st_ino, _plain(file.attrs.get("start_time")))
                if self._identity is not None and self._identity != identity:
                    raise InputError(f"{self.name} was replaced by another run: open it again")
                self._identity = identity
                yield file
        except (OSError, KeyError, RuntimeError) as error:
            raise InputError(self._diagnose(error)) from error

    def _diagnose(self, error: Exception) -> str:
        if isinstance(error, OSError) and error.errno:
            return f"cannot read {self.name}: {os.strerror(error.errno)}"
        if not h5py.is_hdf5(self.path):
            return f"{self.name} is not a rollsweep results file (it is not HDF5)"
        return f"{self.name} is truncated or damaged"


class Sweep:
    """One group of the file. `varied` has its axes, and the parameters along `sample`."""

    def __init__(self, file: ResultsFile, name: str, group: Any) -> None:
        self.file = file
        self.name = name
        self.fixed: dict[str, Value] = _attributes(group)
        self.model = str(self.fixed.pop("model"))
        self.axes = tuple(str(self.fixed.pop("axes")).split())
        self.shape: tuple[int, ...] = group["status"].shape
        self.size = math.prod(self.shape)
        self.varied = {axis: _variable(group, axis, axis) for axis in self.axes}
        for item in group.values():
            for sampled in _plain(item.attrs.get("coordinates", "")).split():
                if sampled not in self.varied:
                    self.varied[sampled] = _variable(group, sampled, SAMPLE)
        self.results = {key: _variable(group, key) for key, item in group.items()
                        if isinstance(item, h5py.Dataset) and key != "status"
                        and key not in self.varied}
        self.design = {key: _plain(group[SAMPLE].attrs[key])
                       for key in ("method", "seed", "scramble", "ranges")
                       if SAMPLE in self.axes and key in group[SAMPLE].attrs}
        self.status_attributes = {key: _plain(group["status"].attrs[key]) for key in
                                  ("units", "long_name", "flag_values", "flag_meanings")}
        meanings = self.status_attributes["flag_meanings"].split()
        self.statuses: list[str] = list(dict.fromkeys(["pending", "ok", *meanings]))
        self._status_of_byte = np.full(256, -1, np.int8)
        for value, meaning in zip(np.ravel(self.status_attributes["flag_values"]), meanings):
            self._status_of_byte[value] = self.statuses.index(meaning)

    @property
    def failures(self) -> list[int]:
        """The statuses of cases that started and did not reach the end."""
        return [status for status, name in enumerate(self.statuses)
                if status > OK and name not in REJECTIONS]

    @property
    def main_result(self) -> str:
        """What a map shows unless it is told otherwise."""
        return ERROR if ERROR in self.results else next(iter(self.results), ERROR)

    @property
    def sampled(self) -> list[str]:
        return [name for name in self.varied if name not in self.axes]

    def variable(self, name: str) -> Variable:
        return self.varied.get(name) or self.results[name]

    def place(self, name: str) -> int:
        """The number of the axis that a varied parameter runs along."""
        return self.axes.index(str(self.varied[name].axis))

    def read(self, name: str, key: Key = ()) -> Array:
        """A dataset as stored. Read `status` before the results that it vouches for."""
        with self.file.opened() as file:
            return _read(file[self.name][name], key)

    def read_status(self, key: Key = ()) -> Array:
        """Each case's status, as its place in `statuses`."""
        stored = self.read("status", key)
        status = np.asarray(self._status_of_byte[stored])
        if (status < 0).any():
            raise InputError(f"{self.file.name} is damaged: sweep {self.name} holds the status "
                             f"{stored[status < 0][0]}, which its flag_meanings do not name")
        return status

    def result(self, name: str, key: Key = ()) -> Array:
        """A result, NaN for pending cases, whatever the file holds for them."""
        pending = self.read_status(key) == PENDING
        return np.where(pending, np.nan, self.read(name, key))

    def position(self, index: int) -> tuple[int, ...]:
        return tuple(map(int, np.unravel_index(index, self.shape))) if self.shape else ()

    def status(self, index: int) -> str:
        return self.statuses[int(self.read_status(self.position(index)))]

    def varied_values(self, index: int) -> dict[str, Value]:
        position = self.position(index)
        return {name: self.read(name, (position[self.place(name)],)).item()
                for name in self.varied}

    def trajectory(self, index: int) -> dict[str, Quantity] | None:
        """The stored quantities of a finished case, or None."""
        if self.status(index) == "pending":
            return None
        with self.file.opened() as file:
            group = file[self.name].get("trajectories")
            rows = np.flatnonzero([] if group is None else group["case"][()] == index)
            if rows.size == 0:
                return None
            return {name: Quantity(_variable(group, name), _table(item),
                                   _read(item, (int(rows[0]),)))
                    for name, item in group.items() if item.ndim > 1}
