"""Numbers for the report, compressed. columns.js reads them."""

from __future__ import annotations

import base64
import zlib
from typing import Any

import numpy as np

from ..reading.variables import Array

Data = dict[str, Any]
NARROW = 1e-2  # values that differ by less than this part of their size need all their digits


def _bears_rounding(values: Array) -> bool:
    finite, limits = values[np.isfinite(values)], np.finfo(np.float32)
    sizes = np.abs(finite[finite != 0])
    return bool(sizes.size and limits.tiny < sizes.min() and sizes.max() < limits.max
                and np.ptp(finite) > NARROW * sizes.max() and (finite != np.rint(finite)).any())


def column(values: Array, single: bool = False) -> Data:
    """With `single`, in single precision, unless that would change a count or hide a spread."""
    values = np.asarray(values, "<f8").ravel()
    with np.errstate(over="ignore", invalid="ignore"):
        short = values.astype("<f4")
    if np.array_equal(short, values, equal_nan=True) or (single and _bears_rounding(values)):
        values = short
    # The first bytes of all values, then the second: neighbours mostly share the upper ones.
    planes = values.view(np.uint8).reshape(-1, values.itemsize).T.tobytes()
    return {"packed": base64.b64encode(zlib.compress(planes, 4)).decode(), "width": values.itemsize}


def weight(data: Any) -> int:
    """The characters that the columns and the words in `data` take."""
    if isinstance(data, dict):
        return len(data["packed"]) if "width" in data and isinstance(data.get("packed"), str) else (
            sum(weight(item) for item in data.values() if not isinstance(item, str)))
    if isinstance(data, list):
        return sum(map(weight, data))
    return len(data) if isinstance(data, str) else 0
