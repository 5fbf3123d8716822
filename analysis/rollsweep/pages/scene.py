"""An animation as a page that one can play and scrub. The model's own script draws it."""

from html import escape

from ..labels import PALETTE
from ..models import Scene
from ..reading.cases import Case
from . import web

CONTROLS = """<div id="scene"></div>
<div class="controls">
<button id="play">Play</button>
<input id="scrub" type="range" min="0" value="0" aria-label="frame">
<output id="clock"></output>
</div>"""


def page(case: Case, scene: Scene, fps: float) -> str:
    data = scene.data | {"time": web.listed(case.series["time"]), "fps": fps, "palette": PALETTE}
    body = "".join(f'<p class="caption">{escape(text)}</p>'
                   for text in (case.subtitle, scene.caption))
    return web.page(case.title, body + CONTROLS, data, [scene.script, web.asset("player.js")])
