"""The text of a model file, from equations and what `Model` is told of them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import sympy

from ..messages import InputError
from ..running.config_text import flow
from . import formulas, mechanics, solving
from .mechanics import Equations
from .names import Names
from .plain import symbol
from .variables import Entry, Variables, entry, mapping

ENERGIES = ("kinetic", "potential", "power", "loss")
LIMITS = {"states": 256, "parameters": 256, "outputs": 256, "events": 64}
YAML_WORDS = ("null", "true", "false", "yes", "no", "on", "off")


class _Formula(str):
    """Unlike a user's text, it needs no quotes on a line of its own."""


def given_equations(rates: Any, mass_matrix: Any) -> Equations:
    found = Equations(mapping(rates, "rates"))
    if not (count := len(found.rates)):
        raise InputError("rates is empty; give each state and its derivative")
    if isinstance(mass_matrix, sympy.MatrixBase):
        if mass_matrix.shape != (count, count):
            raise InputError(f"mass_matrix must be {count} by {count}, with the states in the "
                             "order of rates, or a dict of the rows of some")
        mass_matrix = mechanics.rows(list(found.rates), mass_matrix)
    for state, row in mapping(mass_matrix, "mass_matrix").items():
        if state not in found.rates:
            raise InputError(f"mass_matrix: {state!r} is no key of rates")
        found.mass[state] = mapping(row, f"mass_matrix[{state}]")
    return found


def _expressions(value: Any) -> Iterator[Any]:
    if isinstance(value, Mapping):
        for item in value.values():
            yield from _expressions(item)
    elif isinstance(value, sympy.Basic):
        yield value


def _replaced(value: Any, texts: Iterator[str]) -> Any:
    if isinstance(value, Mapping):
        return {key: _replaced(item, texts) for key, item in value.items()}
    return _Formula(next(texts)) if isinstance(value, sympy.Basic) else value


def _mass_matrix(equations: Equations, variables: Variables) -> dict[str, Entry]:
    found = {}
    for state, row in equations.mass.items():
        where = f"the mass matrix's row of {state}"
        parts = {variables.state(key, where): variables.plain(value, where)
                 for key, value in row.items()}
        parts = {name: part for name, part in parts.items() if not (part.is_Number and not part)}
        if not parts:
            raise InputError(f"{where} is all 0, so nothing decides its rate")
        found[variables.states[state]] = parts
    return found


def _output(value: Any, where: str, variables: Variables) -> Entry:
    item = entry(value, ("formula", "unit", "help"), where)
    return item | {"formula": variables.plain(item["formula"], where)}


def _event(value: Any, where: str, variables: Variables) -> Entry:
    item = entry(value, ("when", "set", "stop"), where)
    when = item["when"]
    if hasattr(when, "lts"):  # it fires as the inequality starts to hold
        when = when.lts - when.gts
    when = variables.plain(when, where)
    if not isinstance(when, sympy.Expr):
        raise InputError(f"{where}: when must be a number that falls through 0, or one inequality")
    if item.get("stop", False) not in (True, False):
        raise InputError(f"{where}: stop must be True or False")
    changes = {variables.state(key, where): variables.plain(change, where)
               for key, change in mapping(item.get("set"), f"{where}['set']").items()}
    return {"when": when, "set": changes} | ({"stop": True} if item.get("stop") else {})


def _lines(section: Mapping[str, Any], indent: str = "") -> Iterator[str]:
    for name, value in section.items():
        start = indent + (f'"{name}":' if name.lower() in YAML_WORDS else f"{name}:")
        if isinstance(value, Mapping):
            yield from [start, *_lines(value, indent + "  ")] if value else []
        elif isinstance(value, _Formula):
            yield f"{start} ({value})" if value.lower() in YAML_WORDS else f"{start} {value}"
        else:
            yield f"{start} {flow(value, name)}"


def _short(item: Entry) -> Any:
    return next(iter(item.values())) if len(item) == 1 else item


def _declared(items: Mapping[str, Entry], variables: Variables) -> dict[str, Any]:
    return {name: _short({key: value if key in ("unit", "help") else _Formula(value)
                          for key, value in variables.as_text(name, item).items()})
            for name, item in items.items()}


def _observed(equations: Equations, about: Mapping[str, Any], variables: Variables,
              names: Names) -> dict[str, Any]:
    outputs = [*mapping(about["outputs"], "outputs").items(),
               *((f"constraint_{number}", constraint)
                 for number, constraint in enumerate(equations.constraints, 1))]
    return {"energy": {key: variables.plain(about[key], key)
                       for key in ENERGIES if about[key] is not None},
            "outputs": {names.claim(name, "output", repr(name)):
                        _short(_output(value, f"outputs[{name!r}]", variables))
                        for name, value in outputs},
            "events": {names.claim(name, "event", repr(name)):
                       _event(value, f"events[{name!r}]", variables)
                       for name, value in mapping(about["events"], "events").items()}}


def _formulas(equations: Equations, about: Mapping[str, Any], variables: Variables,
              names: Names) -> dict[str, Any]:
    """The sections that share lets, still as expressions."""
    for state, rate in equations.rates.items():
        if isinstance(rate, sympy.Equality):  # as a formula it would be 0 or 1
            raise InputError(f"the rate of {state} is an equation; give its right-hand side alone")
    rates = {variables.states[state]: variables.plain(rate, f"the rate of {state}")
             for state, rate in equations.rates.items()}
    mass = _mass_matrix(equations, variables)
    unknowns = {name: symbol(names.for_let(f"{name}_rate")) for name in mass}
    variables.plain.solved = {state: unknowns[variables.states[state]] for state in equations.mass}
    observed = _observed(equations, about, variables, names)
    variables.plain.require_values()
    needed = any(part.has(*unknowns.values()) for part in _expressions(observed))
    return {"rates": rates, "mass_matrix": mass, **observed,
            "let": solving.lets(mass, rates, unknowns, names.for_let) if needed else {}}


def _said(about: Mapping[str, Any], keyword: str, key: str) -> dict[str, str]:
    if not isinstance(said := about[keyword], (str, type(None))):
        raise InputError(f"{keyword} must be text, not {said!r}")
    return {key: said} if said and said.strip() else {}


def build(equations: Equations, about: Mapping[str, Any]) -> dict[str, Any]:
    """The model file's keys and values. `about` has the keywords of `Model`."""
    has_energy = about["kinetic"] is not None or about["potential"] is not None
    if not has_energy and any(about[key] is not None for key in (*ENERGIES, "energy_unit")):
        raise InputError("power, loss and energy_unit need kinetic or potential")
    names = Names(has_energy)
    mentioned = list(_expressions(
        {**about, "rates": equations.rates, "mass_matrix": equations.mass}))
    variables = Variables(equations, about["parameters"], about["curves"], about["names"], names,
                          mentioned)
    declared = {"parameters": variables.declare_parameters(),
                "states": variables.declare_states(about["initial"])}
    body = _formulas(equations, about, variables, names)
    for key, limit in LIMITS.items():
        count = len((declared | body)[key]) + len(variables.curves) * (key == "parameters")
        if count > limit:
            raise InputError(f"the model has {count} {key}, and the limit is {limit}")
    texts = {key: _declared(items, variables) for key, items in declared.items()}
    variables.check_start()
    lets, printed = formulas.with_lets(list(_expressions(body)), names.for_let, len(body["let"]))
    body = _replaced(body, iter(printed))
    body["let"] = {name: _Formula(text) for name, text in lets.items()} | body["let"]
    body["energy"] |= _said(about, "energy_unit", "unit")
    listed = {"curves": list(variables.curves.values())} if variables.curves else {}
    return {"name": about["name"], **_said(about, "summary", "summary"), **listed, **texts, **body}


def text(document: Mapping[str, Any]) -> str:
    return "".join(f"{line}\n" for line in ["# Written by rollsweep.Model.", *_lines(document)])
