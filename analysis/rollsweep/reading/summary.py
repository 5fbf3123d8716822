"""Counts and energy-error statistics, from the cases themselves, so that a partial file's are
current. A reduced sweep has no cases, so its grid points and stored statistics stand in."""

from dataclasses import dataclass, field

import numpy as np

from .members import MemberCells
from .selection import Selection
from .variables import ERROR, MOMENTS, OK, WORST_MEMBER, Array

LISTED_CASES = 10
STORED_STATISTICS = {"minimum": "min", "median": "median", "mean": "mean", "95th percentile": "p95",
                     "99th percentile": "p99", "maximum": "max"}


@dataclass
class Summary:
    counts: dict[str, int]  # by status
    errors: Array  # of the ok cases that have a finite one
    worst: list[int]  # ok cases, the largest error first
    failed: list[int]  # the first few; of a reduced sweep, grid points with such members

    @property
    def counted(self) -> str:
        """What the histogram counts."""
        return "cases"

    @property
    def zeros(self) -> int:
        """How many of those it leaves out."""
        return int((self.errors == 0).sum())

    @property
    def first_bin_is_open(self) -> bool:
        return False

    def statistics(self) -> dict[str, float]:
        if self.errors.size == 0:
            return {}
        low, median, p95, p99, high = np.quantile(self.errors, [0, 0.5, 0.95, 0.99, 1])
        return {"minimum": low, "median": median, "mean": float(self.errors.mean()),
                "95th percentile": p95, "99th percentile": p99, "maximum": high}

    def histogram(self) -> tuple[Array, Array]:
        """Counts and edges of the errors above 0, in logarithmic bins."""
        positive = self.errors[self.errors > 0]
        if positive.size == 0:
            return np.zeros(0, int), np.ones(1)
        decades = np.log10([positive.min(), positive.max()])
        per_decade = max(2, round(min(40, 4 * positive.size**0.5) / max(np.ptp(decades), 1)))
        low, high = np.floor(per_decade * decades)
        edges = 10 ** (np.arange(low, high + 2) / per_decade)
        return np.histogram(np.clip(positive, edges[0], edges[-1], out=positive), edges)


@dataclass
class MemberSummary(Summary):
    """`errors` has the largest of each grid point, and `worst` one member a point. Quantiles and
    the members' histogram are known only for the whole sweep, from `stored`."""

    figures: dict[str, float] = field(default_factory=dict)
    stored: dict[str, Array] = field(default_factory=dict)
    worst_errors: list[float] = field(default_factory=list)

    @property
    def counted(self) -> str:
        return "cases" if self.stored else "grid points, by their worst member"

    @property
    def zeros(self) -> int:
        return 0 if self.stored else super().zeros

    @property
    def first_bin_is_open(self) -> bool:
        return bool(self.stored and self.figures["minimum"] < self.stored["histogram_edges"][0])

    def statistics(self) -> dict[str, float]:
        return self.figures

    def histogram(self) -> tuple[Array, Array]:
        if not self.stored:
            return super().histogram()
        counts, edges = self.stored["histogram"], self.stored["histogram_edges"]
        filled = np.flatnonzero(counts)
        if filled.size == 0 or self.figures["maximum"] == 0:
            return np.zeros(0, int), np.ones(1)
        return counts[filled[0]:filled[-1] + 1], edges[filled[0]:filled[-1] + 2]


def _take_stored(summary: MemberSummary, selection: Selection) -> None:
    """They also cover the members that unfinished points have so far. After a kill, or during a
    run, they are older than the points and are left alone."""
    sweep = selection.sweep
    stored = sweep.statistics() if selection.size == sweep.size else {}
    counts = {status: int(stored.get(f"count_{status}", 0)) for status in sweep.statuses}
    if (sum(counts.values()) != sweep.size * sweep.members or counts["ok"] == 0
            or counts["pending"] < summary.counts["pending"] // sweep.members
            or any(counts[status] < summary.counts[status] for status in sweep.statuses[OK:])):
        return
    if not sweep.study.has_ledger:
        summary.counts = counts
        return
    error = float(stored[ERROR])
    if summary.worst and summary.worst_errors[0] > error:
        return
    summary.counts, summary.stored = counts, stored
    summary.figures = {name: float(stored[f"energy_error_{suffix}"])
                       for name, suffix in STORED_STATISTICS.items()}
    if (worst := int(stored["worst_case"])) not in summary.worst:
        summary.worst = [worst, *summary.worst][:LISTED_CASES]
        summary.worst_errors = [error, *summary.worst_errors][:LISTED_CASES]


def _summarise_members(selection: Selection) -> MemberSummary:
    sweep = selection.sweep
    counts = np.zeros(len(sweep.statuses), np.int64)
    errors: list[Array] = []
    worst: list[tuple[float, int]] = []
    failed: list[int] = []
    for block in selection.blocks("statistics"):
        members, indices = block.members(), block.indices()
        counts += members[block.chosen].sum(axis=0)
        failing = block.chosen & members[..., sweep.failures].any(axis=-1)
        failed += indices[failing][:LISTED_CASES - len(failed)].tolist()
        values, member = (block.values(name) if name in sweep.results
                          else np.full(indices.shape, np.nan) for name in (ERROR, WORST_MEMBER))
        ok = block.having(OK) & ~np.isnan(values) & ~np.isnan(member)
        cases, values = indices[ok] * sweep.members + member[ok].astype(np.int64), values[ok]
        errors.append(values[np.isfinite(values)])
        top = np.argsort(-values, kind="stable")[:LISTED_CASES]
        worst = sorted([*worst, *zip(-values[top], cases[top].tolist())])[:LISTED_CASES]
    summary = MemberSummary(dict(zip(sweep.statuses, counts.tolist())), np.concatenate(errors),
                            [case for _, case in worst], failed,
                            worst_errors=[-error for error, _ in worst])
    _take_stored(summary, selection)
    if not summary.stored and worst and ERROR in sweep.pooled:
        summary.figures = {name: float(MemberCells(selection, []).reduce(ERROR, how))
                           for name, how in STORED_STATISTICS.items() if how in MOMENTS}
    return summary


def summarise(selection: Selection) -> Summary:
    sweep = selection.sweep
    if sweep.study.is_reduced:
        return _summarise_members(selection)
    counts = np.zeros(len(sweep.statuses), np.int64)
    errors: list[Array] = []
    worst: list[tuple[float, int]] = []
    failed: list[int] = []
    for block in selection.blocks("statistics"):
        counts += np.bincount(block.status[block.chosen], minlength=counts.size)
        indices = block.indices()
        values = block.values(ERROR) if ERROR in sweep.results else np.full(indices.shape, np.nan)
        failed += indices[block.having(*sweep.failures)][:LISTED_CASES - len(failed)].tolist()
        ok = block.having(OK) & ~np.isnan(values)
        indices, values = indices[ok], values[ok]
        errors.append(values[np.isfinite(values)])
        top = np.argsort(-values, kind="stable")[:LISTED_CASES]
        worst = sorted([*worst, *zip(-values[top], indices[top].tolist())])[:LISTED_CASES]
    return Summary(dict(zip(sweep.statuses, counts.tolist())), np.concatenate(errors),
                   [index for _, index in worst], failed)
