"""The ball on an uneven street."""

from typing import Any

import numpy as np

from ...pages import web
from ...reading.cases import Case
from .. import timing
from ..views import AnimatedView, Limit, Movie, Scene, View
from . import geometry, modes, street

SCENE_CELLS = 140**2
FOLLOWED = 5  # radii to each side of the ball, in the view that follows it
ONLY_IF_FREE = ("flight_fraction", "slip_fraction", "bounces", "jams", "clearance_max",
                "impulse_max", "penetration_max")


def _street_caption(case: Case, width: float) -> str:
    whole, near = street.caveat(case, SCENE_CELLS), street.caveat(case, SCENE_CELLS, width)
    if whole == street.UNRESOLVED:
        return f" The street has {whole}."
    if near:
        return f" Both views have the street's {near}."
    return whole and f" The overview has the street's {whole}; follow the ball to see them."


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

    def rates(self, case: Case) -> dict[str, float]:
        series, given = case.series, case.parameters
        speed = timing.fastest(np.diff(series["centre"].T[::2]) / np.diff(series["time"]))
        wavy = bool(given.get("street_amplitude") and given.get("street_harmonics"))
        return {"the ball's spin": timing.fastest(np.linalg.norm(series["u"], axis=1)),
                "the shaking": timing.shaking_rate(case, "shake_acceleration"),
                "the passing of the bumps": wavy * speed * float(given.get("street_frequency", 0))}

    def movie(self, case: Case) -> Movie:
        from . import figures

        return figures.movie(case)

    def scene(self, case: Case) -> Scene:
        series, radius = case.series, geometry.radius(case)
        along_x, along_z = street.profiles(case)
        height = np.array([ends(along_x.heights) + ends(along_z.heights) for ends in (min, max)]
                          if along_x.places.size else [])
        widths = {"whole": np.inf, "near": 2 * FOLLOWED * radius}
        profiles = {name: [{"places": web.listed(places), "heights": web.listed(heights)}
                           for places, heights in street.drawn(case, SCENE_CELLS, width)]
                    for name, width in widths.items()}
        reach = (series["centre"] - 2 * radius, series["centre"] + 2 * radius)
        spans = [np.concatenate([ground, *(side[:, c] for side in reach)])
                 for c, ground in enumerate((along_x.places, height, along_z.places))]
        data = {
            "radius": radius,
            "street": profiles,
            "reach": FOLLOWED * radius,
            "heights": web.listed(height),
            "bounds": [[np.nanmin(span), np.nanmax(span)] for span in spans],
            "contact": web.listed(geometry.underside(case)),
            "centre": web.listed(series["centre"]),
            "observer": web.listed(series["observer"]),
            "axes": web.listed(geometry.body_axes(series["orientation"])),
        }
        caption = "Drag to orbit, and scroll to zoom. All three axes have the same scale."
        caption += _street_caption(case, widths["near"])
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
