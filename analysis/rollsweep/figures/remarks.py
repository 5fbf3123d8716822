"""Lines of a map's title that count the cases whose value needs a second look."""

from collections.abc import Sequence

import numpy as np

from .. import labels, models
from ..reading.members import MemberCells
from ..reading.reduce import Cells
from ..reading.study import CROSSINGS
from ..reading.variables import OK


def _member_doubts(cells: MemberCells, doubts: Sequence[models.Doubt]) -> str:
    """Of a reduced sweep, only the members without a value can be counted."""
    total = int(cells.counts()[..., OK].sum())
    found = [f"{total - int(cells.moments(doubt.results[0])[0].sum()):,} {doubt.label}"
             for doubt in doubts
             if doubt.holds is np.isnan and doubt.results[0] in cells.selection.sweep.pooled]
    return f"among {labels.counted(total, 'ok case')}: {', '.join(found)}" if found else ""


def about_classes(cells: Cells, result: str) -> str:
    """Such as "of 50 ok cases: 2 still moving". Empty if the file has no results that tell."""
    sweep = cells.selection.sweep
    known = models.view(sweep).classes.get(result)
    if known and isinstance(cells, MemberCells):
        return _member_doubts(cells, known.doubts)
    doubts = [doubt for doubt in (known.doubts if known else ())
              if all(name in sweep.results for name in doubt.results)]
    if not doubts:
        return ""
    total, counts = 0, np.zeros(len(doubts), int)
    for block, _, inside in cells.located("counting"):
        shown = inside & block.having(OK)
        total += int(shown.sum())
        counts += [(doubt.holds(*map(block.values, doubt.results)) & shown).sum()
                   for doubt in doubts]
    return f"among {labels.counted(total, 'ok case')}: " + ", ".join(
        f"{count:,} {doubt.label}" for count, doubt in zip(counts, doubts))


def about_crossings(cells: Cells) -> str:
    name, where, noun = ((f"{CROSSINGS}_max", "for members of", "grid point")
                         if isinstance(cells, MemberCells) else (CROSSINGS, "in", "case"))
    several = sum(int((inside & block.having(OK) & (block.values(name) > 1)).sum())
                  for block, _, inside in cells.located("counting"))
    return f"it changes more than once {where} {labels.counted(several, noun)}" if several else ""
