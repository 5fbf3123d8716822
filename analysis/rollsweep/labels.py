"""The words and colours that the pictures and the pages share."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass

from .reading.sweep import Sweep
from .reading.variables import MASKED, OK, Value, Variable

# Okabe and Ito's palette, which stays distinct under colour blindness.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
LONGEST_LABEL = 120


@dataclass(frozen=True)
class Mark:
    """How a case is shown that has no place on the colour scale. No colour is one of viridis."""

    label: str
    colour: str
    symbol: str


STATUS_LOOKS = {
    "pending": ("#f4f4f4", "."),
    "radius_too_large": ("#c4c4c4", "x"),
    "invalid": ("#858585", "+"),
    "step_limit": ("#f5a142", "^"),
    "diverged": ("#e0443e", "v"),
    "off_curve": ("#6b4a2b", "D"),
    MASKED: ("#ffffff", "."),
}
SPARE_LOOKS = (("#d633c4", "<"), ("#8c4a1f", ">"), ("#ffd9b0", "p"), ("#8f1428", "h"))
NO_VALUE = Mark("ok, no value", "#eadfc8", "_")
INFINITE = Mark("ok, infinite", "#f7b6d2", "*")
# A threshold has no value if its condition is the same at every value of the scan.
ALWAYS = Mark("holds over the whole scan", "#d9c2f0", "D")
NEVER = Mark("holds nowhere in the scan", "#eadfc8", "_")
ZERO = Mark("ok, exactly 0", "#cfe6fa", "o")
NEGATIVE = Mark("ok, negative", "#c9a27e", "s")


def status_marks(sweep: Sweep) -> dict[int, Mark]:
    """For every status of the sweep but ok."""
    spare = itertools.cycle(SPARE_LOOKS)
    return {status: Mark(words(name), *(STATUS_LOOKS.get(name) or next(spare)))
            for status, name in enumerate(sweep.statuses) if status != OK}


def words(name: str) -> str:
    return name.replace("_", " ")


def unit(variable: Variable) -> str:
    return "" if variable.units == "1" else variable.units.replace("^2", "²").replace("*", " ")


def with_unit(text: str, variable: Variable) -> str:
    return f"{text} ({unit(variable)})" if unit(variable) else text


def axis_label(variable: Variable) -> str:
    return with_unit(words(variable.name), variable)


def result_label(variable: Variable) -> str:
    """A user's help may be a paragraph."""
    fits = 0 < len(variable.long_name) <= LONGEST_LABEL
    return with_unit(variable.long_name if fits else words(variable.name), variable)


def value_text(value: Value, digits: int = 4) -> str:
    if isinstance(value, str):
        return value
    whole = abs(value) < 1e10 and value == int(value)
    return str(int(value)) if whole else f"{value:.{digits}g}"


def interval_text(value: float, low: float, high: float) -> str:
    """Such as "0.2503 (0.2476 to 0.253)", with the digits that show the interval's width."""
    if not high > low or not math.isfinite(high - low):
        return f"{value:.6g}"
    digits = min(max(math.ceil(math.log10(max(-low, high) / (high - low))) + 2, 3), 16)
    return f"{value:.{digits}g} ({low:.{digits}g} to {high:.{digits}g})"


def setting(variable: Variable, value: Value) -> str:
    """Such as "duration = 2 s", with spaces at which no line is broken."""
    text = f"{words(variable.name)} = {value_text(value)} {unit(variable)}".strip()
    return text.replace(" ", "\N{NO-BREAK SPACE}")


def settings(variables: Mapping[str, Variable], values: Mapping[str, Value]) -> str:
    return ", ".join(setting(variables[name], value) for name, value in values.items())


def search_text(sweep: Sweep) -> str:
    search = sweep.study.search
    return "" if search is None else (
        f"where {search.condition} first changes, as {words(search.vary)} goes from "
        f"{value_text(search.start)} to {value_text(search.end)}")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
