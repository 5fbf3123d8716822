"""What a sweep asked of its model: the attribute `study`, with a line "key: text" an entry."""

from __future__ import annotations

import re
from dataclasses import dataclass

THRESHOLD, CROSSINGS, HOLDS_AT_START = "threshold", "crossings", "holds_at_start"
FAILED_AT = "search_failed_at"
SAMPLE = "sample"


@dataclass(frozen=True)
class Search:
    """A threshold: where the condition changes as `vary` goes from `start` to `end`."""

    vary: str
    condition: str
    start: float
    end: float


class Study:
    def __init__(self, text: str = "") -> None:
        self.text = text
        lines = (line.partition(":") for line in text.split("\n"))
        self._entries = {key: entry.strip() for key, _, entry in lines}
        self.formulas = self._section("formula.")  # by the parameter or variable that they give
        self.curve_texts = self._section("curve.")
        self.curves = list(self.curve_texts)
        self.own_results = list(self._section("result."))
        self.drops_quantities = "keep.quantities" in self._entries  # of its trajectories
        kept = self._entries.get("keep.results")
        self.kept = None if kept is None else kept.split()
        self.is_reduced = "sample.reduce" in self._entries
        self.members = int(self._entries["sample.count"]) if self.is_reduced else 1  # a point
        self.sampled = list(self._section("range."))  # of a reduced sweep
        search = self._section("threshold.")
        self.search = Search(search["vary"], search["where"], float(search["from"]),
                             float(search["to"])) if search else None
        self.is_own = "model.name" in self._entries  # the model is from a model file
        self.states, self.outputs, self.events = (
            list(self._section(f"model.{kind}.")) for kind in ("state", "output", "event"))
        self.has_ledger = not self.is_own or bool(self._section("model.energy."))

    @property
    def without_model(self) -> str:
        return "\n".join(line for line in self.text.split("\n") if not line.startswith("model."))

    def _section(self, prefix: str) -> dict[str, str]:
        return {key.removeprefix(prefix): entry for key, entry in self._entries.items()
                if key.startswith(prefix)}

    def parameter_unit(self, name: str) -> str | None:
        """Of a parameter that a model file declares."""
        return self._entries.get(f"model.unit.{name}") if (
            f"model.parameter.{name}" in self._entries) else None

    def varies_by_member(self, name: str) -> bool:
        """Whether it is a parameter or a variable that a reduced sample varies."""
        return self.is_reduced and not {name, *self.sources(name)}.isdisjoint(
            [SAMPLE, *self.sampled])

    def sources(self, name: str) -> set[str]:
        """The names that a formula uses, also by way of other formulas."""
        found: set[str] = set()
        waiting = [name]
        while waiting:
            new = set(re.findall(r"\b[^\W\d]\w*", self.formulas.get(waiting.pop(), ""))) - found
            found |= new
            waiting += new
        return found
