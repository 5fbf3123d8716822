"""Shapes for drawing, from a trajectory's stored positions. Nothing here moves anything."""

import numpy as np

from .cases import Case
from .results import Array

WALLS = ("bottom", "right", "top", "left")
CORNERS = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])


def street(case: Case, most_points: int) -> tuple[Array, Array, Array]:
    """x, z and the height, which is shaped (z, x)."""
    series = case.series
    count = len(series["street_x"])
    kept = np.linspace(0, count - 1, min(count, most_points)).round().astype(int)
    height = series["street_profile_x"][kept] + series["street_profile_z"][kept, None]
    return series["street_x"][kept], series["street_z"][kept], height


def body_axes(quaternions: Array) -> Array:
    """The ball's own axes in the world, shaped (frame, axis, xyz)."""
    unit = quaternions / np.linalg.norm(quaternions, axis=-1, keepdims=True)
    w, v = unit[:, None, :1], unit[:, None, 1:]
    turned = 2 * np.cross(v, np.eye(3))
    return np.asarray(np.eye(3) + w * turned + np.cross(v, turned))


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


def log_end(case: Case) -> float | None:
    """The time at which the impact log filled up, if impacts are missing from it."""
    times = case.series["impact_time"]
    by_wall = sum(case.results[f"impacts_{wall}"] for wall in WALLS)
    full = case.capacity["impact_time"] == times.size
    logged = len(set(zip(times.tolist(), case.series["impact_wall"].tolist())))
    if not full or logged >= by_wall:
        return None
    return float(times[-1]) if times.size else 0.0
