"""The states and parameters of a model: their names, their values and what else is said of them."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import sympy

from ..messages import InputError, choose, listing, warn
from . import curves, formulas
from .mechanics import Equations
from .names import Names, from_symbol
from .plain import TIME, Translator, expression_of, is_variable, symbol

CONSTRAINT_SLACK = 1e-9  # of a constraint's largest term, or of 1 if that is smaller
Entry = dict[str, Any]


def mapping(value: Any, where: str) -> dict[Any, Any]:
    if not isinstance(value, (Mapping, type(None))):
        raise InputError(f"{where} must be a dict, not this {type(value).__name__}")
    return dict(value or {})


def entry(value: Any, keys: Sequence[str], where: str, default: Any = None) -> Entry:
    """A dict with the model file's keys, or the value of the first alone."""
    given = dict(value) if isinstance(value, Mapping) else {keys[0]: value}
    for key, item in given.items():
        choose(str(key), keys, f"key in {where}:")
        if key in ("unit", "help") and not isinstance(item, str):
            raise InputError(f"{where}: {key} must be text, not {item!r}")
    if given.setdefault(keys[0], default) is None:
        raise InputError(f"{where} lacks {keys[0]!r}")
    return {key: given[key] for key in keys
            if key in given and not (key in ("unit", "help") and not given[key].strip())}


def _time(equations: Equations, parameters: Mapping[Any, Any], mentioned: Sequence[Any]) -> Any:
    """What the states are functions of, or else the symbol t."""
    found = {equations.time} - {None} or {
        time for item in (*equations.rates, *parameters) if not item.is_Symbol
        for time in item.free_symbols}
    found = found or {
        time for item in mentioned for time in item.free_symbols
        if str(time) == "t" and time not in parameters and time not in equations.rates}
    if len(found) > 1:
        raise InputError(f"there are several times: {listing(sorted(map(sympy.srepr, found)))}")
    return found.pop() if found else sympy.Dummy("t")


class Variables:
    """`states`, `parameters` and `curves` have the name of each. `plain` translates a formula."""

    def __init__(self, equations: Equations, parameters: Any, functions: Any, renamed: Any,
                 names: Names, mentioned: Sequence[Any]) -> None:
        self._equations, self._renamed = equations, mapping(renamed, "names")
        given = mapping(parameters, "parameters")
        for where, keys in (("rates", equations.rates), ("parameters", given)):
            for key in keys:
                if not is_variable(key):
                    raise InputError(f"{where}: the key {key!r} is no SymPy symbol or function of "
                                     "time")
        self.curves = curves.declare(functions, self._renamed, names)
        for key in (*equations.rates, *given):
            if key.has(*self.curves):
                raise InputError(f"{key} is a curve, so it cannot be a state or a parameter")
        time = _time(equations, given, mentioned)
        for key in given:
            if key in equations.rates or key == time:
                raise InputError(f"{key} is {'the time' if key == time else 'a state'}, so it "
                                 "cannot be a parameter")
        self._entries = {key: entry(value, ("default", "unit", "min", "max", "help"),
                                    f"parameters[{key}]") for key, value in given.items()}
        definitions = equations.definitions | self._take_definitions(time)
        self.states = {key: names.claim(self._name(key), "state", str(key))
                       for key in equations.rates}
        self.parameters = {key: names.claim(self._name(key), "parameter", str(key))
                           for key in self._entries}
        named = self.states | self.parameters
        for key in self._renamed.keys() - named.keys():
            raise InputError(f"names: {key!r} is neither a state nor a parameter")
        self.plain = Translator(
            time, {key: symbol(name) for key, name in named.items()}, definitions,
            {key: None if key in equations.mass else rate for key, rate in equations.rates.items()},
            self.curves)
        self._at_start = {TIME: sympy.S.Zero} | {
            symbol(name): symbol(f"initial_{name}") for name in self.states.values()}
        self._defaults: dict[Any, Any] = {}  # by the symbol of a parameter or an initial value

    def _take_definitions(self, time: Any) -> dict[Any, Any]:
        """A "parameter" that follows the time or a state, such as a driving force, is a formula."""
        values = {key: expression_of(item["default"], f"parameters[{key}]")
                  for key, item in self._entries.items()}
        constant = {key: sympy.Dummy() for key in values}
        found: dict[Any, Any] = {}
        while new := [key for key in constant if values[key].xreplace(constant).has(
                time, *self._equations.rates, *found)]:
            for key in new:
                found[key] = values[key]
                del constant[key], self._entries[key]
        return found

    def _name(self, key: Any) -> Any:
        if key in self._renamed:
            return self._renamed[key]
        if isinstance(key, sympy.Derivative):
            return f"{self._name(key.expr)}_{'d' * key.derivative_count}ot"
        return from_symbol(key.name)

    def state(self, key: Any, where: str) -> str:
        """The name of a state that is given by its symbol or by that name."""
        if key not in self.states and key not in self.states.values():
            raise InputError(f"{where}: {key!r} is no state; the states are: "
                             + listing(list(map(str, self.states))))
        return str(self.states.get(key, key))

    def _constant(self, value: Any, where: str) -> Any:
        """In it, a state stands for its initial value."""
        return self.plain(value, where).xreplace(self._at_start)

    def declare_parameters(self) -> dict[str, Entry]:
        """SymPy may have simplified with a symbol's sign, so that is a limit."""
        found = {}
        for key, name in self.parameters.items():
            signs = {"min": key.is_nonnegative, "max": key.is_nonpositive}
            item = self._entries[key] | {end: 0 for end, known in signs.items()
                                         if known and end not in self._entries[key]}
            for end, infinity in (("min", -math.inf), ("max", math.inf)):
                if item.get(end) in (None, infinity):
                    item.pop(end, None)
            for part in ("default", "min", "max"):
                if part in item:
                    item[part] = self._constant(item[part], f"parameters[{key}]")
            self._defaults[symbol(name)], found[name] = item["default"], item
        return found

    def declare_states(self, initial: Any) -> dict[str, Entry]:
        given = {self.state(key, "initial"): value
                 for key, value in mapping(initial, "initial").items()}
        found = {}
        for key, name in self.states.items():
            where = f"initial[{key}]"
            item = entry(given.get(name, {}), ("initial", "unit", "scale", "help"), where,
                         self._equations.starts.get(key, 0))
            for part in ("initial", "scale"):
                if part in item:
                    item[part] = self._constant(item[part], where)
            self._defaults[symbol(f"initial_{name}")], found[name] = item["initial"], item
        return found

    def _value(self, expression: Any, waiting: tuple[Any, ...] = ()) -> Any:
        """At the start of the default case."""
        expression = curves.as_none(expression) if self.curves else expression
        used = expression.free_symbols
        for again in used.intersection(waiting):
            raise InputError(f"the default of {again} is given in terms of itself")
        for key in used:
            self._defaults[key] = self._value(self._defaults[key], (*waiting, key))
        return expression.xreplace(self._defaults).evalf(17) if used else expression

    def as_text(self, name: str, item: Entry) -> Entry:
        def text(value: Any) -> str:
            try:
                return formulas.alone(value)
            except formulas.TooLong as error:
                if value.has(curves.Curve):
                    raise
                warn(f"{name}: {error}, so it is written as a number, and follows no parameter")
                return formulas.alone(self._value(value))

        return {key: value if isinstance(value, str) else text(value)
                for key, value in item.items()}

    def check_start(self) -> None:
        """The equations only keep a constraint as it is at the start."""
        for constraint in (*self._equations.constraints, *self._equations.implied):
            terms = [complex(self._value(term)) for term in
                     sympy.Add.make_args(self._constant(constraint, "a constraint"))]
            if not abs(sum(terms)) <= CONSTRAINT_SLACK * max(1, *(abs(term) for term in terms)):
                raise InputError(f"the initial values break a constraint: {str(constraint)[:200]} "
                                 f"is {sum(terms).real:.3g}, not 0; in initial, a state may be a "
                                 "formula of the others")
