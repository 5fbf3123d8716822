"""Shapes for drawing, from a trajectory's stored positions. Nothing here moves anything."""

import numpy as np

from ...reading.cases import Case
from ...reading.variables import Array

WALLS = ("bottom", "right", "top", "left")
CORNERS = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])


def _turn(points: Array, angle: Array) -> Array:
    x, y, cos, sin = points[..., 0], points[..., 1], np.cos(angle), np.sin(angle)
    return np.stack([cos * x - sin * y, sin * x + cos * y], axis=-1)


def to_world(points: Array, pose: Array) -> Array:
    """Points in a body's axes, given its x, y and angle."""
    return np.asarray(_turn(points, pose[..., 2]) + pose[..., :2])


def to_body(points: Array, pose: Array) -> Array:
    return _turn(points - pose[..., :2], -pose[..., 2])


def cup_corners(case: Case) -> Array:
    return np.asarray(CORNERS * [case.parameter("cup_width"), case.parameter("cup_height")])


def die_corners(case: Case) -> Array:
    return CORNERS * case.parameter("die_size")


def impact_points(case: Case) -> Array:
    """Where each logged contact was, in the cup's axes."""
    poses = case.series["impact_position"]
    corners = die_corners(case)[case.series["impact_corner"].astype(int)]
    return to_body(to_world(corners, poses[:, 3:]), poses[:, :3])


def logged_by_frame(case: Case) -> Array:
    """How many contacts the log holds up to each frame."""
    return np.searchsorted(case.series["impact_time"], case.series["time"], side="right")


def log_end(case: Case) -> float | None:
    """The time at which the impact log filled up, if impacts are missing from it."""
    times = case.series["impact_time"]
    by_wall = sum(case.result(f"impacts_{wall}") for wall in WALLS)
    full = case.capacity("impact_time") == times.size
    logged = len(set(zip(times.tolist(), case.series["impact_wall"].tolist())))
    if not full or logged >= by_wall:
        return None
    return float(times[-1]) if times.size else float(case.series["time"][0])
