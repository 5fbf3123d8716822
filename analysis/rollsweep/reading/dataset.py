"""A sweep as a lazy xarray Dataset."""

from typing import Any

import numpy as np
import xarray
from xarray.backends import BackendArray
from xarray.core import indexing

from .results import SAMPLE, Array, Key, Sweep, Variable

# What xarray itself puts around a file's arrays: indexing reads nothing, and assigning works.
WRAPPERS: tuple[Any, ...] = (indexing.LazilyIndexedArray, indexing.CopyOnWriteArray,
                             indexing.MemoryCachedArray)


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
        read = self.sweep.result if self.name in self.sweep.results else self.sweep.read
        return read(self.name, key).astype(self.dtype, copy=False)


def _described(variable: Variable) -> dict[str, str]:
    return {"units": variable.units, "long_name": variable.long_name}


def as_dataset(sweep: Sweep) -> xarray.Dataset:
    def lazy(name: str, axes: tuple[str, ...], dtype: Any, attributes: dict[str, Any]) -> Any:
        shape = tuple(sweep.shape[sweep.axes.index(axis)] for axis in axes)
        array: Any = _LazyArray(sweep, name, shape, dtype)
        for wrapper in WRAPPERS:
            array = wrapper(array)
        return axes, array, attributes

    coordinates = {axis: (axis, sweep.read(axis), _described(sweep.varied[axis]))
                   for axis in sweep.axes}
    if sweep.design:
        coordinates[SAMPLE][2].update(sweep.design)
    for name in sweep.sampled:
        is_choice = sweep.read(name, (0,)).dtype.kind == "U"
        coordinates[name] = lazy(name, sweep.axes[-1:], object if is_choice else float,
                                 _described(sweep.varied[name]))
    data = {name: lazy(name, sweep.axes, float, _described(variable))
            for name, variable in sweep.results.items()}
    data["status"] = lazy("status", sweep.axes, np.int8, sweep.status_attributes)
    return xarray.Dataset(data, coordinates, {"model": sweep.model, **sweep.fixed})
