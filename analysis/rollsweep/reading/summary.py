"""Counts and energy-error statistics, from the cases themselves, so that a partial file's are
current."""

from dataclasses import dataclass

import numpy as np

from .results import ERROR, OK, Array
from .selection import Selection

LISTED_CASES = 10


@dataclass
class Summary:
    counts: dict[str, int]  # by status
    errors: Array  # of the ok cases that have a finite one
    worst: list[int]  # ok cases, the largest error first
    failed: list[int]  # the first few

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


def summarise(selection: Selection) -> Summary:
    sweep = selection.sweep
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
