"""An animation as a page that one can play and scrub. web/ball.js and web/cup.js draw it."""

from html import escape
from typing import Any

import numpy as np

from . import geometry, web
from .cases import Case
from .labels import PALETTE
from .messages import choose

CONTROLS = """<div id="scene"></div>
<div class="controls">
<button id="play">Play</button>
<input id="scrub" type="range" min="0" value="0" aria-label="frame">
<output id="clock"></output>
</div>"""


def _ball(case: Case) -> tuple[dict[str, Any], str]:
    series, radius = case.series, case.results["radius"]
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
        "contact": web.listed(np.column_stack([series[name] for name in "xyz"])),
        "centre": web.listed(series["centre"]),
        "observer": web.listed(series["observer"]),
        "axes": web.listed(geometry.body_axes(series["orientation"])),
    }
    return data, "Drag to orbit, and scroll to zoom. All three axes have the same scale."


def _cup(case: Case) -> tuple[dict[str, Any], str]:
    series, end = case.series, geometry.log_end(case)
    data = {
        "cup": web.listed(geometry.cup_corners(case)),
        "die": web.listed(geometry.die_corners(case)),
        "position": web.listed(series["position"]),
        "impacts": web.listed(geometry.impact_points(case)),
        "logged": np.searchsorted(series["impact_time"], series["time"], side="right").tolist(),
    }
    full = "" if end is None else f" The impact log is full at {end:.3g} s."
    return data, f"The view follows the cup.{full}"


def page(case: Case, fps: float) -> str:
    scenes = {"ball": _ball, "cup": _cup}
    model = choose(case.sweep.model, scenes, "scene for the model")
    data, caption = scenes[model](case)
    data |= {"time": web.listed(case.series["time"]), "fps": fps, "palette": PALETTE}
    body = "".join(f'<p class="caption">{escape(text)}</p>' for text in (case.subtitle, caption))
    return web.page(case.title, body + CONTROLS, data, [f"{model}.js", "player.js"])
