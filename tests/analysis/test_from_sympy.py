"""rollsweep.Model: what it writes is compiled and run, and compared with SymPy and closed forms."""

import os
import random
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import sympy as sp
import yaml
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp
from scipy.interpolate import CubicSpline
from scipy.special import ellipk
from sympy.physics import mechanics as me

import rollsweep
import support
from rollsweep import InputError, Model
from rollsweep.symbolic import formulas, names

a, b, m, g, length = sp.symbols("a b m g l")
x, y, q, u, v, w = me.dynamicsymbols("x y q u v w")
t = me.dynamicsymbols._t


def run(model, **parameters):
    config = {"model": model, "parameters": {"tolerance": 1e-12, **parameters}}
    (sweep,) = rollsweep.run(config, "out.h5", overwrite=True, threads=1).values()
    assert (sweep.status == 1).all()
    return sweep


def described(model):
    return support.rollsweep("describe", model.save("described.yaml")).stdout


def random_expression(dice, depth):
    if depth == 0:
        return dice.choice([a, b, -a, sp.Rational(dice.randint(-9, 9) or 1, 7), sp.Float(-0.3) * b])
    left, right = (random_expression(dice, depth - 1) for _ in "lr")
    return dice.choice([left + right, left - right, left * right, -left * right / 3, sp.sin(left),
                        left / (2 + right**2), (1 + left**2)**sp.Rational(dice.randint(-3, 3), 2),
                        2**-sp.cos(right) - left])


def test_every_function_and_random_formulas_have_sympys_values(monkeypatch):
    monkeypatch.setattr(formulas, "LET_DEPTH", 12)
    plain = ("sin cos tan atan sinh cosh tanh exp sign floor ceiling frac Abs sinc asinh "
             "Heaviside").split()
    away_from_0 = "sec csc cot acot sech csch coth asec acsc".split()
    cases = [getattr(sp, name)(a - b) for name in plain]
    cases += [getattr(sp, name)(2 * b - 6 * sp.sign(a)) for name in away_from_0]
    cases += [
        sp.asin(a / 3), sp.acos(a / 3), sp.atanh(-a / 3), sp.acosh(2 + a**2), sp.log(b + 3, 2),
        sp.atan2(a, b), sp.Mod(a, b), sp.Min(a, b, 0.25), sp.Max(a, -b, a * b), -a**2,
        sp.Heaviside(a - b, 1), sp.cbrt(a + 3), (a + 3)**b, (a**2)**b, 1 / (a * b), a / b**2,
        sp.E * sp.pi * sp.GoldenRatio / a, sp.Rational(10**30 + 1, 3**60) * a, 1e-300 * a,
        sp.Piecewise((1, (a < b) & (a > -1)), (a, sp.Eq(a, b) | (b <= -1)),
                     (b, ~(a >= 1) ^ (b > 0)), (4, True)),
        sp.Sum(a**m, (m, 1, 3)), abs(sp.sqrt(a + 3) - 2 * (a + 3)**b), abs(sp.log(a + 2)**3)]
    dice = random.Random(1)
    cases += [random_expression(dice, 3) for _ in range(20)]
    states = sp.symbols(f"s:{len(cases)}")
    found = run(Model(rates=dict(zip(states, cases)), parameters={a: 1, b: 1}),
                a=[-1.75, 0.5, 2.25], b=[-1.25, 0.5], duration=1)
    for state, case in zip(states, cases):
        expected = [[float(case.doit().subs({a: first, b: second})) for second in found.b.values]
                    for first in found.a.values]
        assert_allclose(found[f"final_{state}"], expected, rtol=1e-12, atol=1e-310, err_msg=case)


def test_formulas_stay_within_the_limits(monkeypatch):
    deep = a
    for _ in range(110):
        deep = sp.sin(deep, evaluate=False)
    wide = sp.Symbol("p" * 60)
    model = Model(rates={x: deep, y: sp.Add(*(wide**k for k in range(2, 1600))),
                         q: sp.Rational(1, 2026)}, parameters={a: 0.1 + 0.2, wide: 5e-324})
    assert sum(map(len, yaml.safe_load(model.text)["let"].values())) > formulas.MOST_BYTES
    assert "  a: 0.30000000000000004\n" in model.text and ": 5e-324\n" in model.text
    assert "final_q" in described(model)
    with pytest.warns(UserWarning, match="x: .* written as a number"):
        model = Model(rates={x: 1}, parameters={a: 0}, initial={x: 1 + deep})
    assert float(yaml.safe_load(model.text)["states"]["x"]) == 1

    monkeypatch.setattr(formulas, "MOST_LETS", 3)
    shared = [sp.cos(k * x + a) for k in range(2, 9)]
    model = Model(rates={x: sum(shared), y: sp.Mul(*shared)}, parameters={a: 1})
    assert "let:" not in model.text and model.text.count("cos(") == 14


def test_derivatives_inputs_and_events_of_plain_equations():
    """A push that grows with time, and a floor that returns the share b of the speed."""
    push, speed = me.dynamicsymbols("F"), y.diff(t)
    model = Model(
        name="drop", rates={y: speed, speed: -m * g, x: push.diff(t) + sp.Abs(y).diff(t)},
        mass_matrix={speed: {speed: m}}, parameters={m: 3, g: 2, b: 0.5, a: 1, push: a * t**2},
        initial={y: 2 * b, "x": y}, kinetic=m * speed**2 / 2, potential=m * g * y,
        events={"hit": {"when": y < 0, "set": {speed: -b * speed}},
                "end": {"when": t >= 1.5, "stop": True}})
    assert (model.states, model.parameters) == (("y", "y_dot", "x"), ("m", "g", "b", "a"))
    found = run(model)
    assert_allclose([found.hit_time, found.final_y, found.final_x, found.dissipated],
                    [1, 0.25, 0.25 + 1.5**2, 4.5], rtol=1e-9)


def test_lagrange_with_a_holonomic_constraint_has_the_pendulums_period():
    kinetic = m * (x.diff(t)**2 + y.diff(t)**2) / 2
    method = me.LagrangesMethod(kinetic - m * g * y, [x, y], hol_coneqs=[x**2 + y**2 - length**2])
    method.form_lagranges_equations()
    about = {"parameters": {m: 2, g: 9, length: 1}, "kinetic": kinetic, "potential": m * g * y}
    model = Model.from_mechanics(method, initial={x: 0.6, y: -sp.sqrt(length**2 - x**2)}, **about,
                                 events={"bottom": x}, outputs={"pull": -2 * method.lam_vec[0]})
    assert model.states == ("x", "y", "x_dot", "y_dot", "lam1_impulse")
    found = run(model, initial_x=[0.1, 0.9], duration=1)
    assert_allclose(found.bottom_time, ellipk(np.sin(np.arcsin([0.1, 0.9]) / 2)**2) / 3, rtol=1e-9)
    assert_allclose(found.pull_max, 18 * (3 - 2 * np.sqrt([0.99, 0.19])), rtol=1e-8)
    for small in "energy_error_max", "constraint_1_min", "constraint_1_max":
        assert abs(found[small]).max() < 1e-9
    for start in {x: 0.6}, {x: 1, x.diff(t): 1}:
        with pytest.raises(InputError, match="the initial values break a constraint"):
            Model.from_mechanics(method, initial=start, **about)


def sleigh(kind):
    """Chaplygin's, of unit mass and inertia, with its centre `a` ahead of the blade."""
    lift, force = me.dynamicsymbols("lift force")
    world = me.ReferenceFrame("N")
    frame = world.orientnew("B", "Axis", (q, world.z))
    blade = me.Point("P")
    centre = blade.locatenew("C", a * frame.x)
    if kind == "kane":
        frame.set_ang_vel(world, w * world.z)
        blade.set_vel(world, u * world.x + v * world.y + lift * world.z)
    else:
        blade.set_vel(world, x.diff(t) * world.x + y.diff(t) * world.y)
    centre.v2pt_theory(blade, world, frame)
    body = me.RigidBody("sleigh", centre, frame, 1, (me.inertia(frame, 1, 1, 1), centre))
    skid = [blade.vel(world).dot(frame.y)]
    if kind == "kane":
        method = me.KanesMethod(world, [x, y, q], [u, w], [x.diff(t) - u, y.diff(t) - v,
                                                           q.diff(t) - w],
                                u_dependent=[v], velocity_constraints=skid, u_auxiliary=[lift])
        method.kanes_equations([body], [(blade, force * world.z)])
        initial = {w: 0.2, u: 0.3}
    else:
        method = me.LagrangesMethod(body.kinetic_energy(world), [x, y, q], nonhol_coneqs=skid)
        method.form_lagranges_equations()
        initial = {q.diff(t): 0.2, x.diff(t): 0.3, y.diff(t): x.diff(t) * sp.tan(q)}
    return Model.from_mechanics(
        method, name=kind, parameters={a: 0.5}, initial=initial, kinetic=body.kinetic_energy(world),
        outputs={"ahead": x.diff(t) * sp.cos(q) + y.diff(t) * sp.sin(q)})


def test_a_sleigh_by_both_methods_follows_its_closed_form():
    parameters = {"initial_q": [0, 0.4], "duration": 3, "tolerance": 1e-12}
    config = {"sweeps": {kind: {"model": sleigh(kind), "parameters": parameters}
                         for kind in ("kane", "lagrange")}}
    sweeps = rollsweep.run(config, "out.h5", threads=1)
    start = 0.3 / np.cos([0, 0.4])
    top = np.sqrt(start**2 + 1.25 * 0.2**2)
    for found in sweeps.values():
        assert_allclose(found.ahead_max, top * np.tanh(0.4 * top * 3 + np.arctanh(start / top)),
                        rtol=1e-9)
        assert found.energy_error_max.max() < 1e-9 and abs(found.constraint_1_min).max() < 1e-9
    assert sweeps.keys() == rollsweep.run(config, "out.h5", resume=True).keys() == {
        "kane", "lagrange"}


def test_the_shipped_ball_matches_the_reference():
    subprocess.run([sys.executable, support.CONFIGS / "models" / "kane_ball.py"], check=True,
                   env=support.environment(PYTHONPATH=str(support.ROOT / "analysis")))
    for name in "default", "damped_general":
        parameters, samples = support.reference("ball_arc_length")[name].values()
        del parameters["kinematics"]
        end = samples[-1]["t"]
        rollsweep.run({"model": "kane_ball.yaml", "trajectories": {"frames": int(end) + 1},
                       "parameters": {**parameters, "duration": end, "tolerance": 1e-13}},
                      f"{name}.h5", threads=1)
        path = rollsweep.trajectory(f"{name}.h5")
        columns = {"u": ["u1", "u2", "u3"], "observer": [f"particle_{axis}" for axis in "xyz"],
                   **{key: [f"{key}_{axis}" for axis in "xyz"] for key in ("centre", "reaction")}}
        for sample in samples:
            for key in sample.keys() - {"t"}:
                found = [path[part][int(sample["t"])] for part in columns.get(key, [key])]
                assert_allclose(found, sample[key], rtol=0, atol=1e-6, err_msg=f"{name} {key}")


@pytest.mark.parametrize("symbol, name", [
    (r"\theta_{1}", "theta_1"), ("θ₁", "theta_1"), ("Ω", "Omega"), ("λ", "lambda"), ("E", "E"),
    (r"I_{\mathrm{xx}}", "I_xx"), ("x'", "x_prime"), (r"\dot{\phi}", "phi_dot"),
    ("lambda", "lambda"), ("null", "null"), ("_1", "_1"), ("é", "e")])
def test_names_come_from_symbols(symbol, name):
    common = sp.cos(3 * y + 100)
    model = Model(rates={y: sp.Symbol(symbol), u: common, v: 2 * common},
                  parameters={sp.Symbol(symbol): 2})
    assert model.parameters == (name,) and name in yaml.safe_load(model.text)["rates"]["y"]
    assert re.search(rf"^  {name} +1 +2 ", described(model), re.M)


def test_the_reserved_names_are_the_programs():
    source = (support.ROOT / "src" / "study" / "names.c").read_text()
    listed = re.findall(r'"(\w+)"', source.partition("in_file[]")[2].partition(";")[0])
    table = re.findall(r"^  ([a-z]\w*) ", described(Model(rates={x: 1}, kinetic=x)), re.M)
    reserved = names.FUNCTIONS + names.IN_EVERY_MODEL + names.WITH_ENERGY
    assert {*listed, *table} - {*reserved} == {"x", "initial_x", "final_x"}
    for name in reserved[::6]:
        Path("m.yaml").write_text(f"states: {{{name}: 0}}\nrates: {{{name}: 1}}\n"
                                  "energy: {kinetic: 1}")
        support.rollsweep("describe", "m.yaml", expect=2)


def test_what_is_said_of_a_name_stays_text():
    text = "a: b # \"c\" 'd' \\n {e} $x$ <script> \u2028 *f &g"
    mass = sp.Symbol("steps", positive=True)
    model = Model(rates={x: mass}, summary=text, names={mass: "mass"}, kinetic=x, energy_unit=text,
                  parameters={mass: {"default": np.float64(2), "unit": text, "max": np.inf}},
                  initial={x: {"help": text, "scale": mass / 4}},
                  outputs={"twice": {"formula": 2 * x, "help": "no"}})
    written = yaml.safe_load(model.text)
    assert written["parameters"] == {"mass": {"default": 2, "unit": text, "min": 0}}
    assert written["states"] == {"x": {"initial": 0, "scale": "mass / 4", "help": text}}
    assert written["summary"] == written["energy"]["unit"] == text
    assert written["outputs"]["twice"]["help"] == "no" and "twice_max" in described(model)


@pytest.mark.parametrize("keywords, told", [
    ({"rates": {x: a * b}}, "no value for a (in the rate of x(t)), b"),
    ({"rates": {x: y}}, "no value for y(t)"),
    ({"rates": {x: a}, "parameters": {sp.Symbol("a", real=True): 1}}, "assumptions differ"),
    ({"rates": {x: sp.besselj(0, x)}}, "the rate of x(t): the formula language has no function "
                                       "besselj"),
    ({"rates": {x: sp.Function("sin")(2 * x)}}, "no function sin"),
    ({"outputs": {"kick": sp.Derivative(sp.sign(x), t)}}, "a derivative gives DiracDelta"),
    ({"rates": {x: sp.I * x}}, "I is not a finite real number"),
    ({"parameters": {a: float("nan")}}, "nan is not a finite"),
    ({"rates": {x: "x + 1"}}, "not this str"),
    ({"kinetic": me.ReferenceFrame("N").x}, "kinetic must be a number or a scalar"),
    ({"rates": {"x": 1}}, "'x' is no SymPy symbol"),
    ({"rates": {x: sp.Eq(x.diff(t), -x)}}, "the rate of x(t) is an equation"),
    ({"rates": {}}, "rates is empty"),
    ({"rates": {x: x.diff(t)}}, "in terms of itself"),
    ({"mass_matrix": sp.eye(1), "rates": {x: x.diff(t)}}, "cannot use the derivative of x(t)"),
    ({"mass_matrix": sp.eye(1), "outputs": {"jerk": x.diff(t, 2)}}, "of an acceleration"),
    ({"mass_matrix": sp.eye(2)}, "must be 1 by 1"),
    ({"mass_matrix": sp.zeros(1)}, "is all 0"),
    ({"parameters": {sp.Symbol("θ"): 1, sp.Symbol("theta"): 1}},
     "'theta' would be both the parameter θ and the parameter theta; give it another with names="),
    *[({"parameters": {sp.Symbol(name): 1}}, f"'{name}' would be both")
      for name in ("time", "steps", "pi", "initial_x", "x")],
    ({"parameters": {t: 1}}, "t is the time"),
    ({"parameters": {x: 1}}, "is a state"),
    ({"parameters": {sp.Symbol("2"): 1}}, "cannot be called '2'"),
    ({"parameters": {a: {"default": 1, "units": "m"}}}, "did you mean unit?"),
    ({"parameters": {a: {"unit": "m"}}}, "lacks 'default'"),
    ({"initial": {y: 1}}, "y(t) is no state"),
    ({"names": {y: "z"}}, "neither a state nor a parameter"),
    ({"outputs": {"a: b": x}}, "cannot be called 'a: b'"),
    ({"events": {"hit": sp.Eq(x, 1)}}, "one inequality"),
    ({"power": x}, "need kinetic or potential"),
    ({"name": "../x"}, "cannot name a model"),
], ids=lambda value: value[:30] if isinstance(value, str) else "")
def test_a_mistake_is_named(keywords, told):
    with pytest.raises(InputError, match=re.escape(told)):
        Model(**{"rates": {x: 1}, **keywords})


def test_a_method_needs_its_equations():
    for method in (me.LagrangesMethod(x.diff(t)**2, [x]),
                   me.KanesMethod(me.ReferenceFrame("N"), [x], [u], [x.diff(t) - u]), None):
        with pytest.raises(InputError, match="no equations yet|not this NoneType"):
            Model.from_mechanics(method)


def test_the_programs_refusal_names_the_model():
    model = Model(name="mine", rates={x: a}, parameters={a: {"default": 2, "max": 1}})
    with pytest.raises(InputError, match="^Model mine: a: 2 is not allowed"):
        run(model)


def test_save_replaces_only_a_model_file():
    model = Model(rates={x: 1})
    Model(rates={y: 2}).save("m.yaml")
    assert model.save("m.yaml").read_text() == model.text
    for text in "model: m.yaml\n", "import sympy\n", "\x89HDF\0\n" + model.text:
        Path("m.yaml").write_text(text)
        with pytest.raises(InputError, match="will not overwrite m.yaml"):
            model.save("m.yaml")
        assert Path("m.yaml").read_text() == text
    with pytest.raises(InputError, match="cannot write no/m.yaml"):
        model.save("no/m.yaml")
    assert os.listdir() == ["m.yaml"]


def test_sympy_is_optional():
    code = ("import sys, rollsweep; assert 'sympy' not in sys.modules; sys.modules['sympy'] = None;"
            "rollsweep.Model(rates={})")
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True,
                          env=support.environment(PYTHONPATH=str(support.ROOT / "analysis")))
    assert "ImportError: rollsweep.Model needs SymPy: pip install sympy" in done.stderr


def test_curves_and_their_derivatives_become_calls():
    """A bead on a wire, whose height is a curve of twice x, under a recorded force."""
    wire, force = sp.Function("wire"), sp.Function(r"\phi")
    height = wire(2 * x)
    kinetic, potential = (x.diff()**2 + height.diff(t)**2) / 2, g * height
    method = me.LagrangesMethod(kinetic - potential + force(t) * x, [x])
    method.form_lagranges_equations()
    model = Model.from_mechanics(
        method, curves=[wire, force], parameters={g: 9.81}, initial={x: 0.3 + wire(0)},
        kinetic=kinetic, potential=potential, power=force(t) * x.diff(),
        outputs={"jerk": force(t).diff(t, 3), "slope": wire(x).diff(x)})
    assert model.curves == ("wire", "phi")

    knots = np.linspace(-3, 3, 40)
    shape, push = (CubicSpline(knots, y, bc_type="natural") for y in (knots**2 / 9, np.sin(knots)))
    np.savetxt("push.csv", np.c_[knots, np.sin(knots)], "%.17g", ",", header="t,f", comments="")
    (sweep,) = rollsweep.run({
        "model": model,
        "curves": {"bowl": {"x": knots, "y": knots**2 / 9}, "push": {"table": Path("push.csv")}},
        "parameters": {"wire": "bowl", "phi": "push", "duration": 2, "tolerance": 1e-12}},
        "out.h5", threads=1).values()

    def rates(time, state):
        slope, bend = 2 * shape(2 * state[0], 1), 4 * shape(2 * state[0], 2)
        return state[1], (push(time) - slope * (9.81 + bend * state[1]**2)) / (1 + slope**2)

    exact = solve_ivp(rates, (0, 2), [0.3 + shape(0), 0], "DOP853", rtol=1e-12, atol=1e-13)
    assert_allclose(sweep.final_x, exact.y[0, -1], atol=1e-8)
    assert_allclose(sweep.jerk_min, push(np.linspace(0, 2, 99), 3).min(), rtol=1e-9)
    assert sweep.energy_error_max < 1e-10


@pytest.mark.parametrize("rate, curves, words", [
    (sp.Function("road")(2 * x), None, "list it in curves"), (x, ["road"], "undefined functions"),
    (sp.Function("road")(x, t), [sp.Function("road")], "one argument"),
    (sp.Function("road")(t).diff(t, 4), [sp.Function("road")], "no fourth derivative"),
    (x, [x], "cannot be a state"), (x, [sp.Function("steps")], "a name that rollsweep uses"),
])
def test_a_wrong_curve_is_refused(rate, curves, words):
    with pytest.raises(InputError, match=words):
        Model(rates={x: rate}, curves=curves)


@pytest.mark.parametrize("points, words", [
    ({"x": [0, 1, 1], "y": [0, 0, 0]}, "index 2"), ({"x": [0, 1, 2], "y": [0, 1]}, "one length"),
    ({"x": [0, 1, 2], "y": np.ma.masked_equal([0, 1, 2], 1)}, "index 1"),
    ({"x": "distance", "y": "height"}, "without a table"),
])
def test_wrong_points_are_refused(points, words):
    with pytest.raises(InputError, match=words):
        rollsweep.run({"model": "ball", "curves": {"road": points}}, "out.h5")
