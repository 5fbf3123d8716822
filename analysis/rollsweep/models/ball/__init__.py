"""The ball on an uneven street."""

from typing import Any

import numpy as np

from ...pages import web
from ...reading.cases import Case
from ..views import AnimatedView, Limit, Movie, Scene, View
from . import geometry, modes


class Ball(AnimatedView):
    often_infinite = (*View.often_infinite, "friction_required")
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

    def case_figure(self, case: Case) -> Any:
        from . import figures

        return figures.case_figure(case)

    def movie(self, case: Case) -> Movie:
        from . import figures

        return figures.movie(case)

    def scene(self, case: Case) -> Scene:
        series, radius = case.series, geometry.radius(case)
        x, z, height = geometry.street(case, 120)
        profiles = {name: web.listed(series[f"street_{name}"])
                    for name in ("x", "z", "profile_x", "profile_z")}
        reach = (series["centre"] - 2 * radius, series["centre"] + 2 * radius)
        spans = [np.concatenate([street.ravel(), *(side[:, c] for side in reach)])
                 for c, street in enumerate((x, height, z))]
        data = {
            "radius": radius,
            "street": profiles,
            "heights": web.listed(np.sort(height, axis=None)[::max(height.size - 1, 1)]),
            "bounds": [[np.nanmin(span), np.nanmax(span)] for span in spans],
            "contact": web.listed(geometry.underside(case)),
            "centre": web.listed(series["centre"]),
            "observer": web.listed(series["observer"]),
            "axes": web.listed(geometry.body_axes(series["orientation"])),
        }
        caption = "Drag to orbit, and scroll to zoom. All three axes have the same scale."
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
