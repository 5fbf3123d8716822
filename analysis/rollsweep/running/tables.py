"""Puts the curves that a dict gives as arrays into files, where the program can read them."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..messages import InputError


def has_points(curve: Any) -> bool:
    return isinstance(curve, Mapping) and "table" not in curve and {"x", "y"} <= curve.keys()


def write_points(name: str, curve: Mapping[str, Any], folder: str) -> dict[str, Any]:
    """The curve with a `table` in the place of `x` and `y`. Its numbers keep their bits."""
    x, y = (np.asanyarray(curve[key]) for key in "xy")
    if not (x.ndim == 1 and x.shape == y.shape and {x.dtype.kind, y.dtype.kind} <= set("iuf")):
        raise InputError(f"curve {name}: without a table, x and y must be two lists or arrays of "
                         "real numbers, of one length")
    x, y = (np.where(getattr(part, "mask", False), np.nan, part) for part in (x, y))
    good = np.isfinite(x) & np.isfinite(y) & np.r_[True, x[1:] > x[:-1]][:len(x)]
    if not good.all():
        at = int(good.argmin())
        raise InputError(f"curve {name}: at index {at}, x is {x[at]} and y is {y[at]}; both must "
                         "be finite, and x must rise")
    with (path := Path(folder) / "points.csv").open("w") as file:
        file.write("x,y\n")
        file.writelines(f"{a!r},{b!r}\n" for a, b in zip(x.tolist(), y.tolist()))
    others = {key: value for key, value in curve.items() if key not in ("x", "y")}
    return {"table": path, **others}
