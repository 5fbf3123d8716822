"""The words and colours that the pictures and the pages share."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .reading.sweep import Sweep
from .reading.variables import MASKED, OK, ROUNDING, Array, Value, Variable

# Okabe and Ito's palette, which stays distinct under colour blindness.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
# For a result with both signs, as (place, colour). Zero is at 0.5, and each side is stretched to
# its own extreme. The step at zero shows the sign of the smallest value, and leaves out white,
# which is a cell without a case.
DIVERGING = ((0.0, "#40004b"), (0.125, "#762a83"), (0.25, "#9970ab"), (0.375, "#c2a5cf"),
             (0.5, "#e2cbe4"), (0.5, "#d3edcc"), (0.625, "#a6dba0"), (0.75, "#5aae61"),
             (0.875, "#1b7837"), (1.0, "#00441b"))
ROUND_OFF = 1e-12  # a side of zero that is this much shorter than the other is no change of sign
LONGEST_LABEL = 120
SHORT_DIGITS = 8  # a number that needs no more was probably typed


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
SEVERAL = Mark("changes more than once", "#e4002b", "o")
FROM_START = Mark("holds from the start up to the threshold", "#e4002b", "s")
ZERO = Mark("ok, exactly 0", "#cfe6fa", "o")
NEGATIVE = Mark("ok, negative", "#c9a27e", "s")


def status_marks(sweep: Sweep) -> dict[int, Mark]:
    """For every status of the sweep but ok."""
    spare = itertools.cycle(SPARE_LOOKS)
    return {status: Mark(words(name), *(STATUS_LOOKS.get(name) or next(spare)))
            for status, name in enumerate(sweep.statuses) if status != OK}


def changes_sign(low: float, high: float) -> bool:
    return min(-low, high) > ROUND_OFF * max(-low, high) > 0


def class_colour(place: int) -> str:
    """Of the class at this place in its list, on a map and as a curve."""
    return PALETTE[place % len(PALETTE)]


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


def _text_within(value: float, gap: float, digits: int) -> str:
    """Within a tenth of the gap to the next value, so that it reads back as the nearest."""
    texts = (value_text(value, more) for more in range(digits, 17))
    return next((text for text in texts if not abs(float(text) - value) > gap / 10), repr(value))


def value_texts(values: Sequence[Value], digits: int = 4, among: Array | None = None) -> list[str]:
    """With more than `digits` where it takes more to tell a value from the others, or from those
    `among` which it is."""
    others = np.unique(values if among is None else among)
    if others.dtype.kind == "U":
        return [value_text(value, digits) for value in values]
    ends = np.concatenate([[-np.inf], others[np.isfinite(others)], [np.inf]])

    def text(value: float) -> str:
        if not math.isfinite(value):
            return value_text(value)
        below, above = ends[ends.searchsorted(value) - 1], ends[ends.searchsorted(value, "right")]
        return _text_within(value, min(value - below, above - value), digits)

    return [text(float(value)) for value in values]


def parameter_texts(variable: Variable, values: Sequence[Value], digits: int = 4) -> list[str]:
    """Each text tells its value from all others that the parameter has, and selects it."""
    among = np.unique(variable.among() if variable.among else values)
    if among.dtype.kind == "U" or any(isinstance(value, str) for value in values):
        return [value_text(value, digits) for value in values]
    if among.size == 1:  # a selection may have dropped its neighbours
        typed = value_text(values[0], SHORT_DIGITS) if len(values) else "nan"
        if math.isclose(float(typed), among[0], rel_tol=ROUNDING):
            digits = max(digits, SHORT_DIGITS)
    if variable.formula:
        among = among[np.diff(among, prepend=-np.inf) > ROUNDING * np.abs(among)]
        if among.size:  # each value as the first of those that are one with it
            firsts = among[(among.searchsorted(values, "right") - 1).clip(0)]
            values = np.where(np.isclose(firsts, values, 4 * ROUNDING, 0), firsts, values).tolist()
    return value_texts(values, digits, among)


def parameter_text(variable: Variable, value: Value, digits: int = 4) -> str:
    return parameter_texts(variable, [value], digits)[0]


def interval_text(value: float, low: float, high: float) -> str:
    """Such as "0.2503 (0.2476 to 0.253)", with the digits that show the interval's width."""
    if not high > low or not math.isfinite(high - low):
        return f"{value:.6g}"
    digits = min(max(math.ceil(math.log10(max(-low, high) / (high - low))) + 2, 3), 16)
    return f"{value:.{digits}g} ({low:.{digits}g} to {high:.{digits}g})"


def setting(variable: Variable, value: Value) -> str:
    """Such as "duration = 2 s", with spaces at which no line is broken."""
    text = f"{words(variable.name)} = {parameter_text(variable, value)} {unit(variable)}".strip()
    return text.replace(" ", "\N{NO-BREAK SPACE}")


def settings(variables: Mapping[str, Variable], values: Mapping[str, Value]) -> str:
    return ", ".join(setting(variables[name], value) for name, value in values.items())


def search_text(sweep: Sweep) -> str:
    search = sweep.study.search
    return "" if search is None else (
        f"where {search.condition} first changes, as {words(search.vary)} goes from "
        + " to ".join(value_texts([search.start, search.end])))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
