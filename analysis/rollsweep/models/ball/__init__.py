"""The ball on an uneven street."""

from typing import Any

import numpy as np

from ...pages import web
from ...reading.cases import Case
from ..views import AnimatedView, Limit, Movie, Scene, View
from . import geometry, modes, street

SCENE_CELLS = 100**2
ONLY_IF_FREE = ("flight_fraction", "slip_fraction", "bounces", "jams", "clearance_max",
                "impulse_max", "penetration_max")


class Ball(AnimatedView):
    often_infinite = (*View.often_infinite, "friction_required")
    if_missing = {**View.if_missing, "liftoff_time": "never lifts off", "slip_time": "never slides",
                  "off_curve_time": "never leaves the street's table",
                  **dict.fromkeys(ONLY_IF_FREE, "glued to the street")}
    if_infinite = {**View.if_infinite, "friction_required": "lifts off, so no friction is enough",
                   "min_osculating_radius": "the street has no hollow"}
    factors = {"shake_acceleration": "shake_curve"}
    methods = (*View.methods, "kinematics")
    limit = Limit(result="radius_ratio", parameter="ball_radius_ratio",
                  depends_on=lambda name: name.startswith(("street_", "ball_radius")),
                  label="radius limit", among_several="first ball that does not fit")
    quantities = ("kinetic", "potential", "work", "dissipated", "energy_error", "x", "y", "z", "u",
                  "centre", "observer", "reaction", "normal_force", "orientation", "street_x",
                  "street_z", "street_profile_x", "street_profile_z")

    def is_whole(self, case: Case) -> bool:
        return self.can_draw(case) and modes.is_free(case) == (
            case.parameters.get("contact") == "free")

    def rows_wanted(self, case: Case) -> dict[str, int]:
        return street.rows_wanted(case)

    def case_figure(self, case: Case) -> Any:
        from . import figures

        return figures.case_figure(case)

    def movie(self, case: Case) -> Movie:
        from . import figures

        return figures.movie(case)

    def scene(self, case: Case) -> Scene:
        series, radius = case.series, geometry.radius(case)
        along_x, along_z = street.profiles(case)
        height = np.array([ends(along_x.heights) + ends(along_z.heights) for ends in (min, max)]
                          if along_x.places.size else [])
        profiles = [{"places": web.listed(profile.places), "heights": web.listed(profile.heights),
                     "stride": profile.places.size / max(profile.needed, 1)}
                    for profile in (along_x, along_z)]
        reach = (series["centre"] - 2 * radius, series["centre"] + 2 * radius)
        spans = [np.concatenate([ground, *(side[:, c] for side in reach)])
                 for c, ground in enumerate((along_x.places, height, along_z.places))]
        data = {
            "radius": radius,
            "street": profiles,
            "cells": SCENE_CELLS,
            "heights": web.listed(height),
            "bounds": [[np.nanmin(span), np.nanmax(span)] for span in spans],
            "contact": web.listed(geometry.underside(case)),
            "centre": web.listed(series["centre"]),
            "observer": web.listed(series["observer"]),
            "axes": web.listed(geometry.body_axes(series["orientation"])),
        }
        caption = "Drag to orbit, and scroll to zoom. All three axes have the same scale."
        if caveat := street.caveat(case, SCENE_CELLS):
            caption += (f" The street has {caveat}." if caveat == street.UNRESOLVED else
                        f" The overview has the street's {caveat}; follow the ball to see them.")
        if modes.is_free(case):
            data["free"] = {
                "names": modes.NAMES, "colours": modes.COLOURS,
                "mode": web.listed(series["mode"]),
                "clearance": web.listed(series["clearance"]),
                "force": web.listed(geometry.force_arrows(case)),
                "bounces": web.listed(modes.bounce_points(case)),
                "bounce_times": web.listed(series["impact_time"]),
            }
            caption += (" The white dot is the contact, the red arrow the street's force, and "
                        "the diamonds are bounces.")
            if note := modes.log_note(case):
                caption += f" {note.capitalize()}."
        return Scene(web.asset("scene.js", __name__), data, caption)
