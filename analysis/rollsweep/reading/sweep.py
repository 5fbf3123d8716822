"""One sweep of a results file, as docs/output.md lays it out."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import h5py
import numpy as np

from ..messages import InputError
from . import hdf5
from .absent import choose_stored
from .hdf5 import attributes_of, dimension_of, plain, quantity_of, variable_of
from .study import FAILED_AT, SAMPLE, THRESHOLD, Study
from .variables import (ERROR, MOMENTS, OK, PENDING, REJECTIONS, Array, Curve, Key, Quantity,
                        Shares, Value, Variable)

if TYPE_CHECKING:
    from .results import ResultsFile


class Sweep:
    """One group of the file. `varied` has its axes, the parameters along `sample`, and those that
    a formula makes vary.

    An index is that of a grid point. In a reduced sweep a point has many members, and a case is
    known by index * members + member. `results` are what each point stores, with a column for each
    class of a dataset of shares, and `pooled` the members' results that they sum up."""

    def __init__(self, file: ResultsFile, name: str, group: Any) -> None:
        self._file = file
        self.name = name
        self.fixed: dict[str, Value] = attributes_of(group)
        self.model = str(self.fixed.pop("model"))
        self.model_text = str(self.fixed.pop("model_text", ""))
        self.study = Study(str(self.fixed.pop("study", "")))
        self.axes = tuple(str(self.fixed.pop("axes")).split())
        self.shape: tuple[int, ...] = group["status"].shape
        self.size = math.prod(self.shape)
        self.varied = {axis: variable_of(group, axis, (axis,)) for axis in self.axes}
        named = dict.fromkeys(key for item in group.values()
                              for key in plain(item.attrs.get("coordinates", "")).split())
        for key in sorted(named, key=self.study.formulas.__contains__):
            if key not in self.varied:
                self.varied[key] = variable_of(group, key, self._axes_of(key))
        self._link_values()
        self.results: dict[str, Variable] = {}
        self.shares: dict[str, Shares] = {}
        self._columns: dict[str, tuple[str, int]] = {}
        self._find_results(group)
        self.design = {key: plain(group[SAMPLE].attrs[key])
                       for key in ("method", "seed", "scramble", "ranges")
                       if SAMPLE in self.axes and key in group[SAMPLE].attrs}
        self._name_statuses(group["status"].attrs)

    def _link_values(self) -> None:
        for name, variable in self.varied.items():
            self.varied[name] = replace(variable, among=partial(self.read, name))

    def _find_results(self, group: Any) -> None:
        for key, item in group.items():
            if not isinstance(item, h5py.Dataset) or key == "status" or key in self.varied:
                continue
            if self.study.is_reduced and key.endswith("_share") and item.ndim > len(self.shape):
                dimension, scale = dimension_of(item, item.ndim - 1)
                self._add_shares(Shares(variable_of(group, key), dimension, hdf5.read(scale)))
            elif not self.study.is_reduced or item.shape == self.shape:
                self.results[key] = variable_of(group, key)
        for shares in self.shares.values():  # a grid may be as long as its scale
            self.results.pop(shares.dimension, None)

    def _add_shares(self, shares: Shares) -> None:
        name = shares.variable.name
        self.shares[name] = shares
        for place, (value, column) in enumerate(shares.columns.items()):
            self._columns[column] = name, place
            self.results[column] = Variable(
                column, "1", f"share of {name.removesuffix('_share').replace('_', ' ')} = {value}")

    @cached_property
    def classes(self) -> dict[str, dict[int, str]]:
        """Of each pooled result that is a class, the column of each class's share."""
        return {name.removesuffix("_share"): shares.columns for name, shares in self.shares.items()}

    @cached_property
    def pooled(self) -> dict[str, Variable]:
        found = {}
        for key, count in self.results.items() if self.study.is_reduced else ():
            name = key.removesuffix("_count")
            if name != key and (name in self.classes
                                or all(f"{name}_{part}" in self.results for part in MOMENTS)):
                found[name] = replace(self.results.get(f"{name}_mean", count), name=name,
                                      long_name=count.long_name.partition(": ")[2])
        return found

    @property
    def members(self) -> int:
        return self.study.members

    @property
    def is_saltelli(self) -> bool:
        return self.design.get("method") == "saltelli"

    def _axes_of(self, coordinate: str) -> tuple[str, ...]:
        """By its formula, since a copy of the file may have lost the names of the dimensions."""
        if coordinate not in self.study.formulas:
            return (SAMPLE,)
        used = {axis for name in self.study.sources(coordinate) if name in self.varied
                for axis in self.varied[name].axes}
        return tuple(axis for axis in self.axes if axis in used)

    def _name_statuses(self, attributes: Any) -> None:
        self.status_attributes = {key: plain(attributes[key]) for key in
                                  ("units", "long_name", "flag_values", "flag_meanings")}
        meanings = self.status_attributes["flag_meanings"].split()
        self.statuses: list[str] = list(dict.fromkeys(["pending", "ok", *meanings]))
        self._status_of_byte = np.full(256, -1, np.int8)
        for value, meaning in zip(np.ravel(self.status_attributes["flag_values"]), meanings):
            self._status_of_byte[value] = self.statuses.index(meaning)

    @property
    def file(self) -> ResultsFile:
        return self._file

    @property
    def has_file(self) -> bool:
        return True

    @property
    def failures(self) -> list[int]:
        """The statuses of cases that started and did not reach the end."""
        return [status for status, name in enumerate(self.statuses)
                if status > OK and name not in REJECTIONS]

    @property
    def main_result(self) -> str:
        """What a map shows unless it is told otherwise."""
        wanted = [THRESHOLD] * bool(self.study.search) + [
            *self.classes, *self.study.own_results, *(self.study.kept or ()), ERROR,
            *(f"final_{name}" for name in self.study.states)]
        return next((name for name in wanted if name in self.results or name in self.pooled),
                    next(iter(self.results), ERROR))

    def choose(self, word: str, valid: Iterable[str], kind: str) -> str:
        """`word` if it is valid; otherwise an error that says why the file does not have it."""
        return choose_stored(word, valid, kind, [(self.model, self.study)])

    def is_gridded(self, name: str) -> bool:
        """Whether it is an axis, or follows from a single one that is not `sample`."""
        axes = self.variable(name).axes
        return name in self.axes or (name in self.varied and len(axes) < 2 and SAMPLE not in axes)

    def variable(self, name: str) -> Variable:
        return self.varied.get(name) or self.pooled.get(name) or self.results[name]

    def places(self, name: str) -> tuple[int, ...]:
        """The numbers of the axes that a varied parameter runs along."""
        return tuple(map(self.axes.index, self.varied[name].axes))

    def read_varied(self, name: str, key: Key) -> Array:
        """A varied parameter along its own axes. `key` has a part for every axis of the sweep."""
        return self.read(name, tuple(key[place] for place in self.places(name)))

    def read(self, name: str, key: Key = ()) -> Array:
        """A dataset as stored. Read `status` before the results that it vouches for."""
        if name in self._columns:
            name, place = self._columns[name]
            key = (*key, *[slice(None)] * (len(self.axes) - len(key)), place)
        with self.file.opened() as file:
            return hdf5.read(file[self.name][name], key)

    def statistics(self) -> dict[str, Array]:
        """The datasets of `statistics`, as the last run that ended left them."""
        with self.file.opened() as file:
            return {name: hdf5.read(item)
                    for name, item in file[self.name].get("statistics", {}).items()}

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
        pending = self.read_status(key[:len(self.axes)]) == PENDING
        values = self.read(name, key)
        return np.where(pending[..., None] if values.ndim > pending.ndim else pending, np.nan,
                        values)

    def position(self, index: int) -> tuple[int, ...]:
        return tuple(map(int, np.unravel_index(index, self.shape))) if self.shape else ()

    def status(self, index: int) -> str:
        return self.statuses[int(self.read_status(self.position(index)))]

    @property
    def first_number(self) -> int:
        """A case's number is its index in the file: this, plus a step along each axis. It differs
        from the index only in a sweep that is part of another."""
        return 0

    def number_steps(self, place: int, part: slice) -> Array:
        return np.arange(*part.indices(self.shape[place])) * math.prod(self.shape[place + 1:])

    def number(self, index: int) -> int:
        return self.first_number + sum(int(self.number_steps(place, slice(at, at + 1))[0])
                                       for place, at in enumerate(self.position(index)))

    def case_number(self, case: int) -> int:
        index, member = divmod(case, self.members)
        return self.number(index) * self.members + member

    def as_stored(self, index: int) -> tuple[Sweep, int]:
        """The file's sweep that has this case, and its index there."""
        return self, index

    def varied_values(self, index: int) -> dict[str, Value]:
        position = self.position(index)
        return {name: self.read_varied(name, position).item() for name in self.varied}

    def case_results(self, index: int) -> dict[str, float]:
        position = self.position(index)
        if self.status(index) == "pending":
            return dict.fromkeys(self.results, math.nan)
        return {name: float(self.read(name, position)) for name in self.results}

    def searched_values(self, key: Key) -> Array:
        """What a search's parameter was in the runs that the cases show: at the threshold, where
        the search failed, or else at its end. NaN for a case without such a run."""
        assert self.study.search
        status = self.read_status(key)
        found, failed = (self.read(name, key) if name in self.results else np.array(np.nan)
                         for name in (THRESHOLD, FAILED_AT))
        at_end = (status == OK) & np.isnan(found) & (THRESHOLD in self.results)
        return np.select([at_end, status == OK, status != PENDING],
                         [self.study.search.end, found, failed], np.nan)

    def parameters(self, index: int) -> dict[str, Value]:
        """Of a case's run. Without those that a choice switches off, that are newer than the
        file, or that a search has yet to find."""
        found = {**self.fixed, **self.varied_values(index)}
        if self.study.search and not self.study.is_reduced and self.status(index) != "pending":
            results = self.case_results(index)
            found |= {name: results[name] for name in self.study.formulas if name in results}
            found[self.study.search.vary] = self.searched_values(self.position(index)).item()
        return found

    def trajectory(self, case: int) -> dict[str, Quantity] | None:
        """The stored quantities of a finished case, or None."""
        if self.status(case // self.members) == "pending":
            return None
        with self.file.opened() as file:
            group = file[self.name].get("trajectories")
            rows = np.flatnonzero([] if group is None else group["case"][()] == case)
            if rows.size == 0:
                return None
            return {name: quantity_of(group, name, int(rows[0]))
                    for name, item in group.items() if item.ndim > 1}

    def curve(self, name: str) -> Curve:
        with self.file.opened() as file:
            group = file[self.name]["curves"][name]
            return Curve(name, hdf5.read(group["x"]), hdf5.read(group["y"]),
                         bool(group.attrs["periodic"]))
