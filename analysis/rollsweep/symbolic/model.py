"""A model of one's own, from SymPy's expressions."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..messages import InputError
from .names import check_model_name

if TYPE_CHECKING:
    from .mechanics import Equations

Expression = Any  # a number, or a scalar of SymPy's
Variable = Any  # a Symbol, a function of time such as dynamicsymbols gives, or its derivative
MOST_BYTES = 16 << 20


def _require_sympy() -> None:
    try:
        import sympy  # noqa: F401
    except ImportError as error:
        raise ImportError("rollsweep.Model needs SymPy: pip install sympy, or apt install "
                          "python3-sympy", name="sympy") from error


def _may_replace(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        text = file.read(MOST_BYTES)
    keys = set(re.findall(rb"^(?:\xef\xbb\xbf)?(\w+) *:", text, re.M))
    return not text or (b"\0" not in text and {b"states", b"rates"} <= keys
                        and not keys & {b"model", b"sweeps"})


class Model:
    """Equations in SymPy, as a model file. Give it to `rollsweep.run` as `model`, or `save` it.

    `rates` maps each state to its derivative. With `mass_matrix`, a square Matrix or a dict of
    some states' rows such as {u: {u: a, v: b}}, they are the right-hand side of M u' = f. The time
    is what the states are functions of, or else the symbol t.

    `parameters` maps every other symbol to its default, or to a dict with `default` and any of
    `unit`, `help`, `min` and `max`. One whose value follows the time or a state is substituted.
    `initial` maps states to their starts (0), or to dicts of `initial`, `unit`, `help` and `scale`.
    There, a state in a formula stands for its own start. `names` maps symbols to names, in place
    of those made from them.

    `curves` lists undefined functions of one argument, such as Function("road"). They and their
    derivatives become calls of curves, and each a parameter that takes a config's curve names.

    `kinetic`, `potential`, `power` (in) and `loss` (out) give the energy error. `outputs` maps
    names to expressions, or to dicts of `formula`, `unit` and `help`. `events` maps names to dicts
    of `when` (which falls through 0, or an inequality that starts to hold), `set` and `stop`.
    All of these may hold the states' time derivatives, and Lagrange's multipliers.

    Raises InputError for a mistake, and ImportError without SymPy.
    """

    name: str
    states: tuple[str, ...]  # their names in the file
    parameters: tuple[str, ...]
    curves: tuple[str, ...]
    text: str  # of the model file

    def __init__(self, *, name: str = "model", rates: Mapping[Variable, Expression],
                 mass_matrix: Any = None, parameters: Mapping[Variable, Any] | None = None,
                 initial: Mapping[Variable, Any] | None = None, kinetic: Expression = None,
                 potential: Expression = None, power: Expression = None, loss: Expression = None,
                 energy_unit: str | None = None, outputs: Mapping[str, Any] | None = None,
                 events: Mapping[str, Any] | None = None,
                 names: Mapping[Variable, str] | None = None, summary: str | None = None,
                 curves: Sequence[Any] | None = None) -> None:
        _require_sympy()
        from .document import given_equations

        self._write(given_equations(rates, mass_matrix), name=name, parameters=parameters,
                    initial=initial, kinetic=kinetic, potential=potential, power=power, loss=loss,
                    energy_unit=energy_unit, outputs=outputs, events=events, names=names,
                    summary=summary, curves=curves)

    @classmethod
    def from_mechanics(
            cls, method: Any, *, name: str = "model",
            parameters: Mapping[Variable, Any] | None = None,
            initial: Mapping[Variable, Any] | None = None, kinetic: Expression = None,
            potential: Expression = None, power: Expression = None, loss: Expression = None,
            energy_unit: str | None = None, outputs: Mapping[str, Any] | None = None,
            events: Mapping[str, Any] | None = None, names: Mapping[Variable, str] | None = None,
            summary: str | None = None, curves: Sequence[Any] | None = None) -> Model:
        """From a KanesMethod or a LagrangesMethod whose equations have been formed.

        The states are the coordinates and the speeds; Lagrange's are named NAME_dot. Auxiliary
        speeds are 0, and dependent speeds start as their constraints demand. Each multiplier adds
        a state, its integral. The default start must meet every constraint, and the outputs
        constraint_1, constraint_2 and so on show how well each case does.
        The keywords are those of `Model`.
        """
        _require_sympy()
        from .mechanics import equations_of

        model = cls.__new__(cls)
        model._write(equations_of(method), name=name, parameters=parameters, initial=initial,
                     kinetic=kinetic, potential=potential, power=power, loss=loss,
                     energy_unit=energy_unit, outputs=outputs, events=events, names=names,
                     summary=summary, curves=curves)
        return model

    def _write(self, equations: Equations, **about: Any) -> None:
        from . import document

        self.name = check_model_name(about["name"])
        try:
            keys = document.build(equations, about)
        except RecursionError:
            raise InputError("the equations are nested too deeply for Python; raise its limit "
                             "with sys.setrecursionlimit") from None
        self.states, self.parameters = tuple(keys["states"]), tuple(keys["parameters"])
        self.curves = tuple(keys.get("curves", ()))
        self.text = document.text(keys)
        if len(self.text.encode()) > MOST_BYTES:
            raise InputError(f"the model file would be over {MOST_BYTES >> 20} MB, the limit")

    def __repr__(self) -> str:
        return (f"<rollsweep.Model {self.name}: states {', '.join(self.states)}; "
                f"parameters {', '.join(self.parameters) or '(none)'}>")

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Writes the model file, whole or not at all. It replaces no other kind of file."""
        if not isinstance(path, (str, os.PathLike)) or not Path(path).suffix:
            raise InputError(f"give a path with an ending, such as '{self.name}.yaml', not "
                             f"{path!r}")
        try:
            target = Path(os.path.realpath(path))
            if target.exists() and not _may_replace(target):
                raise InputError(f"will not overwrite {path}: it is not a model file")
            with tempfile.TemporaryDirectory(prefix=".rollsweep-", dir=target.parent) as folder:
                (draft := Path(folder) / "draft").write_text(self.text, encoding="utf-8")
                os.replace(draft, target)
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror or error}") from error
        return Path(path)
