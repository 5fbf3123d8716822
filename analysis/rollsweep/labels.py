"""The words and colours that the pictures and the pages share."""

from collections.abc import Mapping
from dataclasses import dataclass

from .results import Status, Value, Variable

# Okabe and Ito's palette, which stays distinct under colour blindness.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")

# Results whose values name a class, so that their mean would say nothing.
CLASS_RESULTS = ("final_face",)


@dataclass(frozen=True)
class Mark:
    """How a case is shown that has no place on the colour scale. No colour is one of viridis."""

    label: str
    colour: str
    symbol: str


STATUS_MARKS = {
    Status.pending: Mark("pending", "#f4f4f4", "."),
    Status.radius_too_large: Mark("radius too large", "#c4c4c4", "x"),
    Status.invalid: Mark("invalid", "#858585", "+"),
    Status.step_limit: Mark("step limit", "#f5a142", "^"),
    Status.diverged: Mark("diverged", "#e0443e", "v"),
}
NO_VALUE = Mark("ok, no value", "#eadfc8", "_")
INFINITE = Mark("ok, infinite", "#f7b6d2", "*")
ZERO = Mark("ok, exactly 0", "#cfe6fa", "o")
NEGATIVE = Mark("ok, negative", "#c9a27e", "s")


def is_error(name: str) -> bool:
    """Errors span decades, and their worst is what counts."""
    return name.startswith("energy_error") or name in ("energy_spread", "penetration_max")


def usual_reduction(name: str) -> str:
    """Some results are often infinite, and one infinite case would decide a mean."""
    if name in ("predictable_time", "friction_required"):
        return "median"
    return "max" if is_error(name) else "mean"


def words(name: str) -> str:
    return name.replace("_", " ")


def unit(variable: Variable) -> str:
    return "" if variable.units == "1" else variable.units.replace("^2", "²").replace("*", " ")


def with_unit(text: str, variable: Variable) -> str:
    return f"{text} ({unit(variable)})" if unit(variable) else text


def axis_label(variable: Variable) -> str:
    return with_unit(words(variable.name), variable)


def result_label(variable: Variable) -> str:
    return with_unit(variable.long_name, variable)


def value_text(value: Value, digits: int = 4) -> str:
    if isinstance(value, str):
        return value
    whole = abs(value) < 1e10 and value == int(value)
    return str(int(value)) if whole else f"{value:.{digits}g}"


def setting(variable: Variable, value: Value) -> str:
    """Such as "ball radius = 2 m", with spaces at which no line is broken."""
    text = f"{words(variable.name)} = {value_text(value)} {unit(variable)}".strip()
    return text.replace(" ", "\N{NO-BREAK SPACE}")


def settings(variables: Mapping[str, Variable], values: Mapping[str, Value]) -> str:
    return ", ".join(setting(variables[name], value) for name, value in values.items())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
