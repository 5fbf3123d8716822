"""Formulas that solve M u' = f for numbers, where an output or an event needs an acceleration.

The program's own solution is not open to formulas, and formulas cannot exchange rows. Modified
Gram-Schmidt needs no pivots, and is stable for any M that is not singular."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import sympy

from .plain import symbol


def _dot(left: Sequence[Any], right: Sequence[Any]) -> Any:
    return sympy.Add(*(a * b for a, b in zip(left, right)))


def lets(mass: Mapping[str, Mapping[str, Any]], rates: Mapping[str, Any],
         unknowns: Mapping[str, Any], new_name: Callable[[], str]) -> dict[str, Any]:
    """All are by the name of a state. The lets include one for each symbol of `unknowns`."""
    found: dict[str, Any] = {}

    def let(value: Any) -> Any:
        if value.is_Atom:
            return value
        found[name := new_name()] = value
        return symbol(name)

    rows = []
    for state, row in mass.items():
        entries = [let(row.get(other, sympy.S.Zero)) for other in mass]
        side = rates[state] - sum(row[other] * rates[other] for other in row if other not in mass)
        weight = let(1 / sum(map(abs, entries)))  # rows may differ in units and size
        rows.append([let(weight * entry) for entry in (*entries, side)])
    columns, shares = [list(column) for column in zip(*rows)], {}
    for i in range(len(mass)):
        weight = let(1 / _dot(columns[i], columns[i]))
        for j in range(i + 1, len(columns)):
            shares[i, j] = let(weight * _dot(columns[i], columns[j]))
            if i + 1 < len(mass):
                columns[j] = [let(b - shares[i, j] * a) for a, b in zip(columns[i], columns[j])]
    solution = [unknowns[state] for state in mass]
    for i, unknown in enumerate(solution):
        found[unknown.name] = shares[i, len(mass)] - sum(
            shares[i, j] * solution[j] for j in range(i + 1, len(mass)))
    return found
