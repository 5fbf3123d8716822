"""From h5py's objects to plain values."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np

from .variables import Array, Key, Quantity, Variable


def plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    return value.decode(errors="replace") if isinstance(value, bytes) else value


def attributes_of(item: Any) -> dict[str, Any]:
    return {name: plain(item.attrs[name]) for name in item.attrs}


def variable_of(group: Any, name: str, axes: tuple[str, ...] = ()) -> Variable:
    attributes = group[name].attrs
    return Variable(name, plain(attributes["units"]), plain(attributes["long_name"]), axes,
                    plain(attributes.get("formula", "")))


def read(dataset: Any, key: Key = ()) -> Array:
    if h5py.check_string_dtype(dataset.dtype):
        return np.asarray(dataset.asstr()[key], dtype=str)
    return np.asarray(dataset[key])


def dimension_of(dataset: Any, place: int) -> tuple[str, Any]:
    """Its name and its scale. If a copy has lost the names, the length stands in."""
    scales = dataset.dims[place]
    if len(scales):
        scale = scales[0]  # to give its path, HDF5 would search the whole file
        return plain(scale.attrs.get("NAME")) or str(scale.name).rpartition("/")[2], scale
    return f"dimension_{dataset.shape[place]}", np.arange(dataset.shape[place])


def quantity_of(group: Any, name: str, row: int) -> Quantity:
    item = group[name]
    parts = dict(dimension_of(item, place) for place in range(2, item.ndim))
    return Quantity(variable_of(group, name), dimension_of(item, 1)[0], read(item, (row,)),
                    {dimension: read(scale) for dimension, scale in parts.items()})


def open_file(path: Path) -> Any:
    try:
        return h5py.File(path, "r", locking=False)  # a writer may hold the lock
    except (OSError, ValueError) as error:  # the latter over HDF5 before 1.10.7
        if "locking" not in str(error):
            raise
        return h5py.File(path, "r")  # this process has it open already, and HDF5 wants one mode
