"""A user's expressions, with a real symbol in the place of each state, parameter and the time."""

from __future__ import annotations

import numbers
from collections.abc import Mapping
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from ..messages import InputError, listing
from . import curves
from .formulas import KNOWN

TIME = sympy.Symbol("t", real=True)
NO_NUMBERS = (sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.I)


def symbol(name: str) -> Any:
    return sympy.Symbol(name, real=True)


def expression_of(value: Any, where: str) -> Any:
    """Text is refused, since SymPy would run it as Python."""
    if not isinstance(value, sympy.Basic):
        if isinstance(value, numbers.Integral):
            return sympy.Integer(int(value))
        if isinstance(value, numbers.Rational):
            return sympy.Rational(value.numerator, value.denominator)
        if isinstance(value, numbers.Real):
            return sympy.Float(float(value))
    elif isinstance(value, (sympy.Expr, sympy.logic.boolalg.Boolean)) and not value.is_Matrix:
        return value
    raise InputError(f"{where} must be a number or a scalar SymPy expression, not this "
                     f"{type(value).__name__}")


def is_variable(item: Any) -> bool:
    """A symbol, a function of one such as q(t), or a derivative of that."""
    if isinstance(item, sympy.Derivative):
        return is_variable(item.expr)
    return isinstance(item, sympy.Symbol) or (
        isinstance(item, AppliedUndef) and len(item.args) == 1 and item.args[0].is_Symbol)


class Translator:
    """Visits each distinct part once: as a tree, the equations of a mechanism can be huge.

    `symbols` has what stands for a variable, `definitions` the variables that are expressions of
    others, and `rates` each state's derivative, or None where only the mass matrix gives it.
    `solved` has symbols for those, once the rates and the mass matrix are translated.
    `functions` has the name of each that is a curve."""

    def __init__(self, time: Any, symbols: Mapping[Any, Any], definitions: Mapping[Any, Any],
                 rates: Mapping[Any, Any], functions: Mapping[Any, str]) -> None:
        self._time, self._definitions, self._rates = time, definitions, rates
        self._symbols, self._functions = symbols, functions
        self.solved: dict[Any, Any] = {}
        self._done = {**symbols, time: TIME}
        self._open: set[Any] = set()
        self._missing: dict[Any, str] = {}
        self._where = ""

    def __call__(self, value: Any, where: str) -> Any:
        self._where = where
        return self._walk(expression_of(value, where))

    def require_values(self) -> None:
        """Names all that were missing, so that they can be added at once."""
        if not self._missing:
            return
        twins = {str(known) for known in self._symbols} & {str(item) for item in self._missing}
        hint = (f" ({listing(sorted(twins))}: another symbol of that name has one, but their "
                "assumptions differ)" if twins else "")
        raise InputError("no value for " + listing(
            [f"{item} (in {where})" for item, where in self._missing.items()])
            + f"; give each one in parameters{hint}")

    def _refuse(self, text: str) -> InputError:
        return InputError(f"{self._where}: {text}")

    def _walk(self, item: Any) -> Any:
        if item not in self._done:
            self._done[item] = self._translate(item)
        return self._done[item]

    def _follow(self, variable: Any, value: Any) -> Any:
        if variable in self._open:
            raise self._refuse(f"{variable} is given in terms of itself")
        self._open.add(variable)
        found = self._walk(expression_of(value, self._where))
        self._open.remove(variable)
        return found

    def _translate(self, item: Any) -> Any:
        kind = type(item).__name__
        if item in self._definitions:
            return self._follow(item, self._definitions[item])
        if isinstance(item, sympy.Derivative):
            return self._derivative(item)
        if item.func in self._functions:
            if len(item.args) != 1:
                raise self._refuse(f"{item} is a curve, which takes one argument")
            return curves.call(self._functions[item.func], self._walk(item.args[0]))
        if isinstance(item, sympy.Subs) and item.has(*self._functions):
            return self._substituted(item)
        if is_variable(item):
            self._missing[item] = self._where
            return sympy.Dummy(real=True)
        if item.is_Atom:
            return self._checked(item)
        if isinstance(item, (sympy.Subs, sympy.Sum, sympy.Product, sympy.Integral)):
            if type(done := item.doit()) is not type(item):
                return self._walk(done)
        if kind in ("re", "im", "conjugate", "UnevaluatedExpr"):  # as from Abs(q).diff(t)
            return self._walk(item.args[0]) * int(kind != "im")
        if isinstance(item, AppliedUndef):
            raise self._refuse(f"the formula language has no function {kind}; if it is a curve, "
                               "list it in curves")
        if kind not in KNOWN:
            raise self._refuse(f"the formula language has no function {kind}")
        return self._checked(item.func(*[self._walk(argument) for argument in item.args]))

    def _substituted(self, item: Any) -> Any:
        """SymPy writes the slope of road(2 x) as that of road(u), at u = 2 x."""
        places = [sympy.Dummy(real=True) for _ in item.variables]
        self._done |= zip(places, places)
        found = self._walk(item.expr.xreplace(dict(zip(item.variables, places))))
        return found.xreplace(dict(zip(places, map(self._walk, item.point))))

    def _checked(self, item: Any) -> Any:
        if item.is_Atom and any(item is bad for bad in NO_NUMBERS):
            raise self._refuse(f"{item} is not a finite real number")
        if item.is_Atom and not (item.is_Symbol or item.is_number or item.is_Boolean):
            raise self._refuse(f"the formula language has no {type(item).__name__}")
        return item

    def _rate(self, state: Any) -> Any:
        if state in self.solved:
            return self.solved[state]
        if self._rates[state] is None:
            raise self._refuse(f"this cannot use the derivative of {state}, which is found from "
                               "the rates and the mass matrix")
        return self._follow(sympy.Derivative(state, self._time), self._rates[state])

    def _derivative(self, item: Any) -> Any:
        *earlier, last = item.variables
        inner = self._walk(sympy.Derivative(item.expr, *earlier) if earlier else item.expr)
        if last != self._time:
            found = inner.diff(self._walk(last))
        else:
            used = inner.free_symbols
            if used.intersection(self.solved.values()):
                raise self._refuse(f"{item} is the derivative of an acceleration or a multiplier, "
                                   "which the equations do not give")
            found = inner.diff(TIME) + sum(
                inner.diff(self._symbols[state]) * self._rate(state)
                for state in self._rates if self._symbols[state] in used)
        for function in found.atoms(sympy.Function, sympy.Derivative):
            if type(function).__name__ not in KNOWN:
                raise self._refuse(f"a derivative gives {type(function).__name__}, which the "
                                   "formula language lacks")
        return found
