"""The die in the cup."""

import math
from typing import Any

import numpy as np

from ...pages import web
from ...reading.cases import Case
from ...reading.variables import Array
from .. import timing
from ..views import AnimatedView, Classes, Doubt, Movie, Scene, View
from . import geometry

COCKED_DEGREES = 1


def _is_cocked(rest_time: Array, tilt: Array) -> Array:
    return np.asarray(np.isfinite(rest_time) & (tilt > math.radians(COCKED_DEGREES)))


FACES = Classes((0, 1, 2, 3), (
    Doubt(f"cocked by over {COCKED_DEGREES}°", ("rest_time", "final_tilt"), _is_cocked),
    Doubt("still moving", ("rest_time",), np.isnan)))


class Cup(AnimatedView):
    errors = (*View.errors, "penetration_max")
    classes = {"final_face": FACES}
    if_missing = {**View.if_missing, "rest_time": "never comes to rest",
                  "first_impact_time": "never hits a wall",
                  "first_contact_time": "never in lasting contact"}
    factors = dict.fromkeys(("shake_force", "shake_acceleration"), "shake_curve")
    quantities = ("kinetic", "potential", "work", "dissipated", "energy_error", "position",
                  "impact_time", "impact_corner", "impact_wall", "impact_impulse",
                  "impact_position")

    def case_figure(self, case: Case) -> Any:
        from . import figures

        return figures.case_figure(case)

    def rates(self, case: Case) -> dict[str, float]:
        series = case.series
        # The log has the spins that came and went between two frames.
        speeds = np.vstack([np.diff(series["position"], axis=0) / np.diff(series["time"])[:, None],
                            *(series[name] for name in ("velocity", "impact_velocity")
                              if name in series)])
        moved = case.parameters.get("drive") == "motion"
        return {"the die's spin": timing.fastest(speeds[:, 5]),
                "the cup's spin": timing.fastest(speeds[:, 2]),
                "the shaking": timing.shaking_rate(
                    case, "shake_acceleration" if moved else "shake_force")}

    def movie(self, case: Case) -> Movie:
        from . import figures

        return figures.movie(case)

    def scene(self, case: Case) -> Scene:
        series, end = case.series, geometry.log_end(case)
        data = {
            "cup": web.listed(geometry.cup_corners(case)),
            "die": web.listed(geometry.die_corners(case)),
            "position": web.listed(series["position"]),
            "impacts": web.listed(geometry.impact_points(case)),
            "logged": geometry.logged_by_frame(case).tolist(),
        }
        full = "" if end is None else f" The impact log is full at {end:.3g} s."
        return Scene(web.asset("scene.js", __name__), data,
                     f"The view follows the cup.{full}")
