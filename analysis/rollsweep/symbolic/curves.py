"""Calls of curves, as SymPy's expressions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import sympy
from sympy.core.function import AppliedUndef, UndefinedFunction

from ..messages import InputError
from .names import Names, from_symbol

HIGHEST_ORDER = 3


class Curve(sympy.Function):  # type: ignore[misc]
    """Curve(name, x, order) is that derivative at x. The name is a Str, and so no free symbol."""

    is_real = True
    nargs = 3

    def _eval_derivative(self, by: Any) -> Any:
        name, argument, order = self.args
        if (slope := argument.diff(by)) == 0:
            return sympy.S.Zero
        if order == HIGHEST_ORDER:
            raise InputError(f"the curve {name} is a cubic spline, and has no fourth derivative")
        return Curve(name, argument, order + 1) * slope

    def _eval_evalf(self, precision: int) -> None:
        return None


def call(name: str, argument: Any) -> Any:
    return Curve(sympy.core.symbol.Str(name), argument, 0)


def as_none(expression: Any) -> Any:
    """In the default case, where each curve is 0."""
    return expression.replace(Curve, lambda *_: sympy.S.Zero)


def declare(given: Any, renamed: dict[Any, Any], names: Names) -> dict[Any, str]:
    """The name of each function. Takes their entries out of `renamed`."""
    several = isinstance(given, Iterable) and not isinstance(given, (str, Mapping, type))
    found = {}
    for item in given if several else [] if given is None else [given]:
        function = item.func if isinstance(item, AppliedUndef) else item
        if not isinstance(function, UndefinedFunction):
            raise InputError("curves must be a list of undefined functions, such as "
                             f"[sympy.Function('road')], and {item!r} is none")
        name = renamed.pop(item, None) or from_symbol(function.__name__)
        found[function] = names.claim(name, "curve", function.__name__)
    return found
