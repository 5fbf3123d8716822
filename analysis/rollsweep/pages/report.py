"""One page about a whole file, within a fixed size. report.js brings it to life."""

from __future__ import annotations

import base64
import json
import zlib
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict
from html import escape

import numpy as np

from .. import labels
from ..messages import progress
from ..reading.intervals import NORMAL, student
from ..reading.results import ResultsFile
from ..reading.sweep import Sweep
from . import web
from .columns import Data
from .section import MOST_CHARACTERS, command_words, section
from .tables import paragraph, table

# Debian's plotly.js takes 8.7 MB, and a config up to 0.6. With this, a page stays under 20 MB.
SWEEPS_BYTES = 10_400_000
TEXT_BYTES = 200_000  # of a sweep's share, for all but its numbers
NOTICE_BYTES = 600  # kept back for each sweep that is still to come
MOST_SECTIONS = 12  # of more sweeps, the page shows one at a time
SCRIPTS = ("columns.js", "texts.js", "cube.js", "members.js", "view.js", "scales.js", "map.js",
           "figure.js", "address.js", "case.js", "controls.js", "explorer.js", "report.js")
PROVENANCE = ("version", "git_revision", "start_time", "command_line", "ranks", "threads",
              "instruction_set", "compiler", "libraries", "slurm_job_id")


class _Sections:
    """The sweeps' data, as lines of JSON in one compressed stream, since much of it repeats."""

    def __init__(self, plain: bool) -> None:
        self._plain = plain  # or else the text is in the stream too
        self._compressor, self._stream = zlib.compressobj(), bytearray()
        self.html: dict[str, str] = {}
        self.room = SWEEPS_BYTES

    def add(self, name: str, html: str, data: Data, reserve: int | None) -> bool:
        """Unless that would leave less room than `reserve`."""
        html = f"<section><h2>{escape(name)}</h2>\n{html}</section>"
        line = json.dumps({**data, "name": name, "html": "" if self._plain else html},
                          allow_nan=False, separators=(",", ":"))
        compressor, html = self._compressor.copy(), html * self._plain
        packed = compressor.compress(f"{line}\n".encode()) + compressor.flush(zlib.Z_SYNC_FLUSH)
        room = self.room - len(packed) * 4 // 3 - len(html.encode(errors="replace"))
        if reserve is not None and room < reserve:
            return False
        self._compressor, self.room, self.html[name] = compressor, room, html
        self._stream += packed
        return True

    def packed(self) -> str:
        return base64.b64encode(self._stream + self._compressor.flush()).decode()


def _sections(sweeps: Sequence[Sweep]) -> _Sections:
    """The small ones go first, and leave to the others what they do not need."""
    many = len(sweeps) > MOST_SECTIONS
    sections = _Sections(not many)
    waiting = sorted(enumerate(sweeps), key=lambda item: item[1].size)
    # A few sweeps may be large, and then have bars of their own.
    with progress("reporting", len(sweeps), "sweeps") if many else nullcontext() as bar:
        for done, (order, sweep) in enumerate(waiting):
            left = len(sweeps) - done
            share = sections.room // left
            html, data = section(sweep, share - min(share // 3, TEXT_BYTES))
            if not sections.add(sweep.name, html, data | {"order": order},
                                NOTICE_BYTES * (left - 1)):
                sections.add(sweep.name, paragraph(
                    "The page has no room for this sweep. For a report of its own: rollsweep-plot "
                    f"report {command_words(sweep)}", "notice"), {"order": order}, None)
            if many:
                bar.update()
    return sections


def page(file: ResultsFile, sweeps: Sequence[Sweep]) -> str:
    sections, config = _sections(sweeps), str(file.attributes["config"])
    cut = paragraph("The rest is in the file's attribute config.", "notice")
    provenance = table(((labels.words(name), str(file.attributes[name])[:2000])
                        for name in PROVENANCE if file.attributes.get(name)), kind="text")
    body = f"""<style>{web.asset("report.css")}</style>
<main aria-busy="true">{"".join(sections.html[sweep.name] for sweep in sweeps)}</main>
<h2>Config</h2><pre id="config">
{escape(config[:MOST_CHARACTERS])}</pre>{cut if len(config) > MOST_CHARACTERS else ""}
<h2>Provenance</h2>{provenance}"""
    data = {"file": file.path.name, "sweeps": sections.packed(),
            "normal": NORMAL, "student": web.listed(student(np.arange(1001))),
            "palette": labels.PALETTE, "diverging": labels.DIVERGING, "roundOff": labels.ROUND_OFF,
            "valueMarks": {"none": asdict(labels.NO_VALUE), "infinite": asdict(labels.INFINITE),
                           "zero": asdict(labels.ZERO), "negative": asdict(labels.NEGATIVE),
                           "always": asdict(labels.ALWAYS), "never": asdict(labels.NEVER)}}
    return web.page(f"rollsweep report: {file.path.name}", body, data,
                    [web.asset(name) for name in SCRIPTS])
