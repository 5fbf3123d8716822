"""An animation as a page that one can play and scrub. The model's own script draws it."""

from html import escape

from ..labels import PALETTE
from ..models import Scene, timing
from ..reading.cases import Case
from . import web

CONTROLS = """<div id="scene"></div>
<div class="controls">
<button id="play" disabled>Play</button>
<input id="scrub" type="range" min="0" max="{last}" value="0" aria-label="frame">
<output id="clock" aria-live="off"></output>
</div>
<p id="slowed" class="notice" role="status" hidden>This display cannot keep up with {fps:.3g} frames
a second. It plays more slowly, since skipping more frames would show a false motion.</p>"""
KEYS = "Space plays and pauses; the arrow keys, Home and End go through the frames."


def _paragraph(kind: str, text: str) -> str:
    return f'<p class="{kind}">{escape(text)}</p>' if text else ""


def _speed(pace: timing.Pace, fps: float) -> str:
    speed = float(f"{fps * pace.seconds / max(pace.frames - 1, 1):.3g}")
    return f"It plays {'in' if abs(speed - 1) < 0.01 else f'at {speed:g} times'} real time."


def page(case: Case, scene: Scene, pace: timing.Pace, fps: float, caveat: str) -> str:
    time = case.series["time"]
    data = scene.data | {"time": web.listed(time), "clock": timing.clock(case), "fps": fps,
                         "stride": pace.stride, "palette": PALETTE}
    body = [f"<style>{web.asset('scene.css')}</style>", _paragraph("caption", case.subtitle),
            _paragraph("notice", caveat and f"{caveat}."),
            CONTROLS.format(last=time.size - 1, fps=fps), _paragraph("caption", scene.caption),
            _paragraph("caption", f"{_speed(pace, fps)} {KEYS}")]
    return web.page(case.title, "".join(body), data, [scene.script, web.asset("player.js")])
