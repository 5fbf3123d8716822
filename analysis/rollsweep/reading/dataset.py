"""A sweep as a lazy xarray Dataset, and a trajectory as one."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray
from xarray.backends import BackendArray
from xarray.core import indexing

from .cases import Case
from .results import ResultsFile
from .study import SAMPLE
from .sweep import Sweep
from .variables import Array, Key, Variable

ORIGIN = "rollsweep"  # in `encoding`, which selections keep and computations drop

# What xarray itself puts around a file's arrays: indexing reads nothing, and assigning works.
WRAPPERS: tuple[Any, ...] = (indexing.LazilyIndexedArray, indexing.CopyOnWriteArray,
                             indexing.MemoryCachedArray)


@dataclass(frozen=True)
class Origin:
    file: ResultsFile
    sweep: str
    axes: tuple[str, ...]


class _LazyArray(BackendArray):
    def __init__(self, sweep: Sweep, name: str, shape: tuple[int, ...], dtype: Any) -> None:
        self.sweep = sweep
        self.name = name
        self.shape = shape
        self.dtype = np.dtype(dtype)

    def __getitem__(self, key: Any) -> Any:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.BASIC,
                                                  self._read)

    def _read(self, key: Key) -> Array:
        is_result = self.name in self.sweep.results or self.name in self.sweep.shares
        read = self.sweep.result if is_result else self.sweep.read
        return read(self.name, key).astype(self.dtype, copy=False)


def _described(variable: Variable) -> dict[str, str]:
    described = {"units": variable.units, "long_name": variable.long_name}
    return described | ({"formula": variable.formula} if variable.formula else {})


def as_dataset(sweep: Sweep) -> xarray.Dataset:
    sizes = dict(zip(sweep.axes, sweep.shape))
    sizes |= {shares.dimension: shares.values.size for shares in sweep.shares.values()}

    def lazy(name: str, axes: tuple[str, ...], dtype: Any, attributes: dict[str, Any]) -> Any:
        shape = tuple(sizes[axis] for axis in axes)
        array: Any = _LazyArray(sweep, name, shape, dtype)
        for wrapper in WRAPPERS:
            array = wrapper(array)
        return axes, array, attributes

    coordinates = {axis: (axis, sweep.read(axis), _described(sweep.varied[axis]))
                   for axis in sweep.axes}
    if sweep.design:
        coordinates[SAMPLE][2].update(sweep.design)
    for name, variable in sweep.varied.items():
        if name not in sweep.axes:
            is_choice = sweep.read(name, (0,) * len(variable.axes)).dtype.kind == "U"
            coordinates[name] = lazy(name, variable.axes, object if is_choice else float,
                                     _described(variable))
    data = {name: lazy(name, sweep.axes, float, _described(variable))
            for name, variable in sweep.results.items()}
    for name, shares in sweep.shares.items():
        for column in shares.columns.values():
            del data[column]
        data[name] = lazy(name, (*sweep.axes, shares.dimension), float, _described(shares.variable))
        coordinates[shares.dimension] = (shares.dimension, shares.values, {})
    data["status"] = lazy("status", sweep.axes, np.int8, sweep.status_attributes)
    texts = {name: text for name, text in (("study", sweep.study.text),
                                           ("model_text", sweep.model_text)) if text}
    dataset = xarray.Dataset(data, coordinates, {"model": sweep.model, **sweep.fixed, **texts})
    origin = Origin(sweep.file, sweep.name, sweep.axes)
    dataset.encoding[ORIGIN] = origin
    for name in ("status", *sweep.axes):
        dataset.variables[name].encoding[ORIGIN] = origin
    return dataset


def case_dataset(case: Case) -> xarray.Dataset:
    """The frames run along `time`."""
    frames = case.stored["time"].table
    data: dict[str, Any] = {}
    labels: dict[str, Array] = {}
    for name, quantity in case.stored.items():
        rows = "time" if quantity.table == frames else quantity.table
        data[name] = (rows, *quantity.parts), case.series[name], _described(quantity.variable)
        labels |= quantity.parts
    about = {"model": case.sweep.model, "sweep": case.sweep.name, "case": case.index,
             "status": case.status}
    return xarray.Dataset(data, labels, {**about, **case.parameters, **about})
