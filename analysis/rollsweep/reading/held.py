"""An xarray Dataset as a sweep, so that pictures show what it holds and not what its file does."""

from __future__ import annotations

import math
from functools import cached_property
from typing import Any

import numpy as np
import xarray

from ..messages import InputError
from .dataset import ORIGIN, Origin
from .results import ResultsFile
from .study import SAMPLE, Study
from .sweep import Sweep
from .variables import ERROR, MASKED, PENDING, Array, Key, Shares, Variable


def _origin(dataset: xarray.Dataset) -> Origin | None:
    encodings = [dataset.encoding, *(item.encoding for item in dataset.variables.values())]
    found: list[Origin] = [encoding[ORIGIN] for encoding in encodings if ORIGIN in encoding]
    return found[0] if found else None


def _check_status(dataset: xarray.Dataset, origin: Origin | None) -> None:
    if "status" not in dataset or "flag_meanings" not in dataset["status"].attrs:
        raise InputError("this Dataset has no status of its cases; keep the variable status as "
                         "it is, and leave reductions to the plot")
    lost = [axis for axis in (origin.axes if origin else ()) if axis not in dataset.coords]
    if lost and ORIGIN not in dataset["status"].encoding:
        raise InputError(f"this Dataset was reduced over {lost[0]}, so its status is that of no "
                         "case; leave the reduction to the plot, or assign it to a new variable")


def _description(sweep: Sweep, index: int) -> dict[str, Any]:
    about: dict[str, Any] = {"model": sweep.model, "status": sweep.status(index)}
    return about | sweep.fixed | sweep.varied_values(index) | sweep.case_results(index)


class HeldSweep(Sweep):
    """Its axes are the dimensions of `status`. A coordinate that a selection has left with one
    value runs along no axis."""

    def __init__(self, dataset: xarray.Dataset) -> None:
        self._dataset, self._origin = dataset, _origin(dataset)
        _check_status(dataset, self._origin)
        attributes = dict(dataset.attrs)
        self.model = str(attributes.pop("model", "sweep"))
        self.model_text = str(attributes.pop("model_text", ""))
        self.study = Study(attributes.pop("study", ""))
        self.fixed = {name: value for name, value in attributes.items()
                      if isinstance(value, (str, int, float))}
        self.name = self._origin.sweep if self._origin else self.model
        self.axes = tuple(sorted(map(str, dataset["status"].dims), key=SAMPLE.__eq__))
        self.shape = tuple(dataset.sizes[axis] for axis in self.axes)
        self.size = math.prod(self.shape)
        if self.size == 0:
            raise InputError("this Dataset holds no case")
        on_grid = {str(name): item for name, item in dataset.variables.items()
                   if set(item.dims) <= set(self.axes) and name != "status"}
        coordinates = [name for name in on_grid if name in dataset.coords]
        self.varied = {name: self._variable(name, dataset[name].dims)
                       for name in (*self.axes, *coordinates)}
        self._link_values()
        self.results = {name: self._variable(name, None) for name, item in on_grid.items()
                        if name not in self.varied and item.dtype.kind in "biuf"}
        self.shares, self._columns = {}, {}
        self.design = dict(dataset[SAMPLE].attrs) if SAMPLE in dataset.coords else {}
        self._name_statuses(dataset["status"].attrs)
        if self.study.is_reduced:
            self._take_reduced()
        if dataset["status"].dtype.kind == "f":  # as `where` leaves it
            self.statuses.append(MASKED)

    @property
    def dataset(self) -> xarray.Dataset:
        return self._dataset

    def _take_reduced(self) -> None:
        for key, item in self._dataset.data_vars.items():
            others = [str(axis) for axis in item.dims if axis not in self.axes]
            if str(key).endswith("_share") and len(others) == 1:
                self._add_shares(Shares(self._variable(str(key), None), others[0],
                                        self._dataset[others[0]].values))
        for status in self.statuses[1:]:
            if f"members_{status}" not in self.results:
                raise InputError(f"this Dataset of a reduced sweep has lost members_{status}; keep "
                                 "the counts of members, as you keep status")

    def _variable(self, name: str, dimensions: Any) -> Variable:
        attributes = self._dataset[name].attrs
        axes = tuple(axis for axis in self.axes if axis in (dimensions or ()))
        return Variable(name, str(attributes.get("units", "1")),
                        str(attributes.get("long_name", name)), axes,
                        "" if name in self.axes else attributes.get("formula", ""))

    def read(self, name: str, key: Key = ()) -> Array:
        axes = self.varied[name].axes if name in self.varied else self.axes
        parts = dict(zip(axes, (*key, *[slice(None)] * len(axes))))
        stored, place = self._columns.get(name, (name, None))
        item: Any = self._dataset[stored].variable.to_base_variable()
        if place is not None:
            item = item.isel({self.shares[stored].dimension: place})
        item = item.isel({axis: part for axis, part in parts.items() if axis in item.dims})
        sizes = {axis: len(range(self._dataset.sizes[axis])[part])
                 for axis, part in parts.items() if isinstance(part, slice)}
        values = np.asarray(item.compute().set_dims(sizes).values)
        if name in self.results:
            return values.astype(float)
        if values.dtype.kind in "iuf":
            return values
        return np.array([str(value) for value in values.flat]).reshape(values.shape)

    def read_status(self, key: Key = ()) -> Array:
        stored = self.read("status", key)
        masked = np.isnan(stored)
        known = np.isin(stored, self.status_attributes["flag_values"])
        if not (known | masked).all():
            raise InputError("the status of this Dataset has values that are no status; keep it "
                             "as it is, and leave reductions to the plot")
        status = self._status_of_byte[np.where(masked, PENDING, stored).astype(int)]
        return np.where(masked, len(self.statuses) - 1, status)

    def statistics(self) -> dict[str, Array]:
        """The file's, if this Dataset still has all its errors, or else counts, in their places."""
        if not self.has_file or self.axes != self._stored.axes:
            return {}
        names = [ERROR] if self.study.has_ledger else [
            f"members_{status}" for status in self._stored.statuses[1:]]
        whole = (all(np.array_equal(self.read(axis), self._stored.read(axis)) for axis in self.axes)
                 and np.array_equal(self.read_status(), self._stored.read_status())
                 and all(name in self.results and np.array_equal(
                     self.result(name), self._stored.result(name), equal_nan=True)
                     for name in names))
        return self._stored.statistics() if whole else {}

    @cached_property
    def _stored(self) -> Sweep:
        if self._origin is None:
            raise InputError("this needs the results file, and the Dataset no longer says which; "
                             "take one from rollsweep.open, or a selection of it")
        with self._origin.file.opened():  # which notices a file that was replaced
            return self._origin.file.sweeps[self._origin.sweep]

    @property
    def file(self) -> ResultsFile:
        return self._stored.file

    @property
    def has_file(self) -> bool:
        return self._origin is not None

    def _positions(self, axis: str) -> Array:
        """Where the values of one of the file's axes are in the file."""
        if axis in self.varied and len(self.varied[axis].axes) <= 1 and (
                ORIGIN in self._dataset[axis].encoding):
            stored, held = self._stored.read(axis), self.read(axis)
            order = np.argsort(stored)
            found = order[np.searchsorted(stored, held, sorter=order).clip(max=stored.size - 1)]
            if np.array_equal(stored[found], held):
                return np.asarray(found)
        raise InputError(f"this needs each case's index in the file, but the coordinate {axis} "
                         "was changed or dropped; use a plain selection of the Dataset")

    @cached_property
    def _numbering(self) -> tuple[int, list[Array]]:
        first, offsets = 0, [np.zeros(length, np.int64) for length in self.shape]
        stored = self._stored
        for place, axis in enumerate(stored.axes):
            steps = self._positions(axis) * math.prod(stored.shape[place + 1:])
            if steps.ndim:
                offsets[self.places(axis)[0]] += steps
            else:
                first += int(steps)
        for axis, steps in zip(self.axes, offsets):
            if steps.size > 1 and not steps.any():
                raise InputError(f"this needs each case's index in the file, which has no {axis}")
        return first, offsets

    @property
    def first_number(self) -> int:
        return self._numbering[0]

    def number_steps(self, place: int, part: slice) -> Array:
        return self._numbering[1][place][part]

    def as_stored(self, index: int) -> tuple[Sweep, int]:
        stored, number = self._stored, self.number(index)
        ours, theirs = _description(self, index), _description(stored, number)
        for name, value in ours.items():
            other = theirs.get(name, value)
            if value != other and (value == value or other == other):
                raise InputError(f"case {number} has {name} = {value} in this Dataset and {other} "
                                 f"in {stored.file.name}, from which its trajectory would come")
        return stored, number
