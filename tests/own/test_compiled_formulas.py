"""Seeded random formulas have the same values compiled and interpreted."""

import random
from pathlib import Path

import numpy as np
import pytest

from own_support import config_of
from support import read

ONE = "sin cos tan asin acos atan sinh cosh tanh exp log log10 sqrt abs sign floor finite".split()
TWO = "atan2 mod hypot min max".split()
ARITHMETIC = "+ - * / ^".split()
COMPARISONS = "< <= > >= == !=".split()
POWERS = "0 1 2 3 7 16 17 -1 -2 0.5 -0.5 1.5 -2.5 0.3".split()

FLAGS = Path("/proc/cpuinfo").read_text().split()
ISAS = ["baseline", *(isa for isa, flag in [("avx2", "avx2"), ("avx512", "avx512dq")]
                      if flag in FLAGS)]


def random_formula(pick, depth):
    if depth == 0:
        return pick(["X", "Y", "X", "Y", "a", "0.7", "2"])
    a, b, c = (random_formula(pick, pick(range(depth))) for _ in range(3))
    return pick([f"{pick(ONE)}({a})", f"{pick(TWO)}({a}, {b})", f"({a})^{pick(POWERS)}",
                 *(f"({a} {pick(ARITHMETIC)} {b})" for _ in range(3)), f"({a} * {b} - {c})",
                 f"if({a} {pick(COMPARISONS)} 0.123, {b}, {c})"])


def formulas():
    """Each operation alone, which also meets what is not finite, and then random ones."""
    single = [*(f"{name}(X)" for name in ONE), *(f"{name}(X, Y)" for name in TWO),
              *(f"X {sign} Y" for sign in ARITHMETIC + COMPARISONS + ["and", "or"]),
              *(f"X^{power}" for power in POWERS), "not X", "if(X, Y, 3)", "X / a", "X / 0",
              "X + 1 / 0", "min(X, 0 / 0)", "1 / (X * -0)", "floor(49 * X / 49)",
              "sqrt(X * X - Y * Y)"]
    pick = random.Random(1).choice
    return single, [random_formula(pick, 3) for _ in range(60)]


# 8 and 9 stand for the infinities, and 7 for NaN.
ODD = "if({0} == 7, 0 / 0, if({0} == 8, 1 / 0, if({0} == 9, -1 / 0, {0})))"


@pytest.mark.parametrize("isa", ISAS)
def test_compiled_formulas_mean_what_interpreted_ones_do(sweep, tmp_path, isa):
    single, mixed = formulas()
    every = single + mixed
    text = ("parameters: {a: 1.3}\nstates: {x: 0, y: 0}\nrates: {x: 0, y: 0}\n"
            f"let:\n  X: {ODD.format('x')}\n  Y: {ODD.format('y')}\noutputs:\n" +
            "".join(f"  f{i}: '{each}'\n" for i, each in enumerate(every)))
    interpreted = {f"g{i}": each.replace("X", ODD.format("initial_x"))
                   .replace("Y", ODD.format("initial_y")) for i, each in enumerate(every)}
    usual = np.random.default_rng(1).uniform(-3, 3, 10).tolist()
    values = [*usual, 0, 1, -1, 2, 0.1, 7, 8, 9]
    got = read(sweep(config_of(tmp_path, text, {"initial_x": values, "initial_y": values},
                               measure={"results": interpreted}),
                     env={"ROLLSWEEP_ISA": isa}), "own")
    assert (got["status"] == 1).all()
    for i, each in enumerate(every):
        part, tolerance = (np.s_[:, :], 4e-15) if i < len(single) else (np.s_[:10, :10], 1e-10)
        for end in ("min", "max"):
            np.testing.assert_allclose(got[f"f{i}_{end}"][part], got[f"g{i}"][part], rtol=tolerance,
                                       atol=tolerance / 10, err_msg=each)
