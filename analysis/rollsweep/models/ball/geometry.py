"""Shapes for drawing, from a trajectory's stored positions. Nothing here moves anything."""

import numpy as np

from ...reading.cases import Case
from ...reading.variables import Array


def contact(case: Case) -> Array:
    return np.column_stack([case.series[name] for name in "xyz"])


def underside(case: Case) -> Array:
    """The point of the ball that touches the street, or would if it were lowered."""
    lift = np.nan_to_num(case.series.get("clearance", np.zeros(1)))
    return np.asarray(contact(case) + np.outer(lift, (0, 1, 0)))


def radius(case: Case) -> float:
    if "radius" in case.results:
        return case.results["radius"]
    return float(np.linalg.norm(case.series["centre"][0] - underside(case)[0]))


def force_arrows(case: Case) -> Array:
    """The street's force as a length: a radius at its median in contact, and at most two."""
    force = case.series["reaction"]
    size = np.linalg.norm(force, axis=1, keepdims=True)
    usual = np.median(size[size > 0]) if (size > 0).any() else 1
    return np.asarray(radius(case) * force / np.maximum(usual, size / 2))


def body_axes(quaternions: Array) -> Array:
    """The ball's own axes in the world, shaped (frame, axis, xyz)."""
    unit = quaternions / np.linalg.norm(quaternions, axis=-1, keepdims=True)
    w, v = unit[:, None, :1], unit[:, None, 1:]
    turned = 2 * np.cross(v, np.eye(3))
    return np.asarray(np.eye(3) + w * turned + np.cross(v, turned))
