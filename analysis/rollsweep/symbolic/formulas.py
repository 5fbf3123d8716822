"""SymPy's expressions in the formula language of docs/formulas.md."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import sympy

from ..messages import InputError

# The program's limits. Bytes and depth are those of one formula.
MOST_BYTES, DEEPEST, MOST_LETS = 100_000, 100, 20_000
LET_BYTES, LET_DEPTH = 4000, 30  # a part that grows past these becomes a let
TRIVIAL_BYTES = 8  # a common part of this length is no clearer under a name

CONDITION, SUM, PRODUCT, POWER, ATOM = range(5)  # how tightly a text binds

# By the name of SymPy's class. {0} and {1} are the arguments, and {a} and {b} those in brackets.
CALLS = {name: name + "({0})" for name in
         "sin cos tan asin acos atan sinh cosh tanh exp log log10 sign floor".split()} | {
    "Abs": "abs({0})", "atan2": "atan2({0}, {1})", "Mod": "mod({0}, {1})",
    "hypot": "hypot({0}, {1})", "frac": "mod({0}, 1)", "asec": "acos(1 / {a})",
    "acsc": "asin(1 / {a})", "acot": "atan(1 / {a})", "ITE": "if({0}, {1}, {2})",
    "sinc": "if({a} == 0, 1, sin({0}) / {a})", "Heaviside": "if({a} == 0, {1}, {a} > 0)",
    "acosh": "log({a} + sqrt(({a} - 1) * ({a} + 1)))",
    # SymPy brings these in wherever it cannot tell that a part is real.
    "re": "{a}", "im": "0", "conjugate": "{a}", "arg": "atan2(0, {0})"}
PRODUCTS = {
    "sec": "1 / cos({0})", "csc": "1 / sin({0})", "cot": "1 / tan({0})", "sech": "1 / cosh({0})",
    "csch": "1 / sinh({0})", "coth": "1 / tanh({0})", "ceiling": "-floor(-{a})",
    "asinh": "sign({0}) * log(abs({0}) + hypot({0}, 1))", "log2": "log({0}) / log(2)",
    "atanh": "log((1 + {a}) / (1 - {a})) / 2"}
CONDITIONS = {
    "StrictLessThan": "{a} < {b}", "LessThan": "{a} <= {b}", "StrictGreaterThan": "{a} > {b}",
    "GreaterThan": "{a} >= {b}", "Equality": "{a} == {b}", "Unequality": "{a} != {b}",
    "Not": "not {a}", "Implies": "(not {a}) or {b}"}
# Of any number of arguments, taken two at a time.
CHAINS = {"Min": ("min({0}, {1})", ATOM), "Max": ("max({0}, {1})", ATOM),
          "And": ("{a} and {b}", CONDITION), "Or": ("{a} or {b}", CONDITION),
          "Xor": ("{a} != {b}", CONDITION)}
FORMS = {name: (form, binding) for forms, binding in (
    (CALLS, ATOM), (PRODUCTS, PRODUCT), (CONDITIONS, CONDITION)) for name, form in forms.items()}
KNOWN = {*FORMS, *CHAINS, "Add", "Mul", "Pow", "Piecewise", "ExprCondPair", "Curve"}


class TooLong(InputError):
    """Of a formula that can have no lets."""


@dataclass(frozen=True)
class _Text:
    text: str
    binding: int = ATOM
    depth: int = 0  # no less than the parser's

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def _number(value: Any) -> _Text:
    """A fraction stays one, and a float has the digits that give back its bits."""
    if value.is_Rational and max(abs(value.p), value.q) <= 2**53:
        text = str(value.p) if value.q == 1 else f"{value.p} / {value.q}"
    elif math.isfinite(number := float(value)):
        text = repr(number)
    else:
        raise InputError(f"{sympy.Float(value, 3)} is too large for a double")
    return _Text(text, PRODUCT if text[0] == "-" or "/" in text else ATOM, 1)


def _divides(factor: Any) -> bool:
    return bool(factor.is_Pow and factor.exp.is_Number and factor.exp < 0)


class _Printer:
    """A symbol is printed as its name. Without `new_name` there are no lets."""

    def __init__(self, new_name: Callable[[], str] | None = None) -> None:
        self._new_name = new_name
        self.lets: dict[str, str] = {}
        self.known: dict[Any, _Text] = {
            sympy.pi: _Text("pi"), sympy.true: _Text("1"), sympy.false: _Text("0")}

    def named(self, part: _Text) -> _Text:
        assert self._new_name
        self.lets[name := self._new_name()] = part.text
        return _Text(name)

    def _made(self, text: str, binding: int, depth: int) -> _Text:
        if self._new_name and (len(text) > LET_BYTES or depth > LET_DEPTH):
            return self.named(_Text(text))
        if len(text) > MOST_BYTES or depth >= DEEPEST:
            raise TooLong(f"a default or an initial value is longer than {MOST_BYTES:,} bytes or "
                          f"deeper than {DEEPEST} levels")
        return _Text(text, binding, depth)

    def _filled(self, form: str, binding: int, *parts: _Text) -> _Text:
        bracketed = dict(zip("ab", (part.within(ATOM) for part in parts)))
        return self._made(form.format(*(part.text for part in parts), **bracketed), binding,
                          max(part.depth for part in parts) + 2 + form.count("("))

    def _joined(self, left: _Text, sign: str, right: _Text) -> _Text:
        binding = SUM if sign in "+-" else PRODUCT
        return self._made(f"{left.within(binding)} {sign} {right.within(binding + 1)}", binding,
                          max(left.depth + 2 * (left.binding < binding), right.depth + 2))

    def _sum(self, terms: Sequence[Any]) -> _Text:
        def is_negative(term: Any) -> bool:
            return bool(term.as_coeff_Mul()[0] < 0)

        first, *others = sorted(terms, key=is_negative)
        total = self.print(first)
        for term in others:
            if is_negative(term):
                number, factors = term.as_coeff_mul(rational=False)
                total = self._joined(total, "-", self._product(-number, factors))
            else:
                total = self._joined(total, "+", self.print(term))
        return total

    def _product(self, number: Any, factors: Sequence[Any]) -> _Text:
        exact = number.is_Rational and max(abs(number.p), number.q) <= 2**53
        top, bottom = abs(number).as_numer_denom() if exact else (abs(number), sympy.S.One)
        above = [self.print(factor) for factor in factors if not _divides(factor)]
        below = [self._power(factor.base, -factor.exp) for factor in factors if _divides(factor)]
        above = [_number(top)] * (top != 1 or not above) + above
        below = [_number(bottom)] * (bottom != 1) + below
        if number < 0:
            above[0] = self._made("-" + above[0].within(POWER), PRODUCT, above[0].depth + 2)
        for side in above, below:
            while len(side) > 1:
                side[:2] = [self._joined(side[0], "*", side[1])]
        return self._joined(above[0], "/", below[0]) if below else above[0]

    def _power(self, base: Any, exponent: Any) -> _Text:
        text = self.print(base)
        if exponent.is_Rational and exponent.q == 2:  # a root is much cheaper than a power
            text, exponent = self._filled("sqrt({0})", ATOM, text), 2 * exponent
        return text if exponent == 1 else self._filled("{a}^{b}", POWER, text, self.print(exponent))

    def _pieces(self, pieces: Sequence[Any]) -> _Text:
        rest = _Text("0 / 0", PRODUCT, 1)  # SymPy's value where no condition holds
        for value, condition in (piece.args for piece in reversed(pieces)):
            rest = self.print(value) if condition is sympy.true else self._filled(
                "if({0}, {1}, {2})", ATOM, self.print(condition), self.print(value), rest)
        return rest

    def _print(self, expression: Any) -> _Text:
        kind, arguments = type(expression).__name__, expression.args
        if expression.is_Symbol:
            return _Text(expression.name)
        if expression.is_Atom:
            return _number(expression)
        if kind == "Add":
            return self._sum(arguments)
        if kind == "Mul" or _divides(expression):
            return self._product(*expression.as_coeff_mul(rational=False))
        if kind == "Pow":
            return self._power(*arguments)
        if kind == "Piecewise":
            return self._pieces(arguments)
        if kind == "Curve":
            name, argument, order = arguments
            rest = f", {order}" if order else ""
            return self._filled(f"{name}({{0}}{rest})", ATOM, self.print(argument))
        parts = [self.print(argument) for argument in arguments]
        if kind not in KNOWN:
            raise InputError(f"the formula language has no function {kind}")
        if kind not in CHAINS:
            return self._filled(*FORMS[kind], *parts)
        while len(parts) > 1:
            parts[:2] = [self._filled(*CHAINS[kind], *parts[:2])]
        return parts[0]

    def print(self, expression: Any) -> _Text:
        if expression not in self.known:
            self.known[expression] = self._print(expression)
        return self.known[expression]


def alone(expression: Any) -> str:
    """For a value that a results file stores as a formula of its own."""
    return _Printer().print(expression).text


def with_lets(expressions: Sequence[Any], new_name: Callable[[], str],
              other_lets: int) -> tuple[dict[str, str], list[str]]:
    """The lets, and a formula for each expression. Short common parts are written out until the
    lets are few enough; the program finds them again."""
    common, reduced = sympy.cse(list(expressions), sympy.numbered_symbols("part "), order="none")
    shortest = TRIVIAL_BYTES
    while True:
        printer = _Printer(new_name)
        for symbol, expression in common:
            part = printer.print(expression)
            printer.known[symbol] = printer.named(part) if len(part.text) > shortest else part
        formulas = [printer.print(expression).text for expression in reduced]
        if len(printer.lets) + other_lets <= MOST_LETS:
            return printer.lets, formulas
        if shortest > LET_BYTES:
            raise InputError(f"the equations need over {MOST_LETS:,} lets, which is the limit")
        shortest *= 2
