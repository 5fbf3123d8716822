"""The ball on measured streets and under recorded shaking."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import solve_ivp
from scipy.interpolate import CubicSpline, PPoly

from support import assert_same_bits, read, rollsweep, write_config

OK, TOO_LARGE, STEP_LIMIT, OFF_CURVE = 1, 2, 4, 6
INTEGRATORS = ["native", "rk8pd", "rkf45", "bsimp", "msbdf"]
CONTACTS = ["glued", "free"]
G = 9.8
FLAT = {"street_amplitude": 0, "street_bowl": 0}
STILL = {"initial_u1": 0, "initial_u2": 0, "initial_u3": 0}
PLAIN = {**FLAT, **STILL, "observer_mass": 0}
ROAD = {"iso8608": "C", "length": 100, "seed": 1}
FINALS = ["final_x", "final_u1", "final_u2", "final_u3", "final_qw", "normal_force_min",
          "reaction_max", "work"]


@pytest.fixture
def table(tmp_path):
    """Writes points, and gives their entry for `curves`."""
    def write(x, y):
        path = tmp_path / f"table{len(list(tmp_path.glob('*.csv')))}.csv"
        np.savetxt(path, np.c_[x, y], fmt="%.17g", delimiter=",", header="x,y", comments="")
        return {"table": str(path)}

    return write


def config(parameters, street=None, shake=None, **more):
    curves = {name: curve for name, curve in [("street", street), ("shake", shake)] if curve}
    chosen = {f"{name}_curve": name for name in curves}
    return {"model": "ball", "parameters": {**chosen, **parameters}, "trajectories": {"cases": 0},
            **({"curves": curves} if curves else {}), **more}


@pytest.fixture
def run(sweep):
    def results(*arguments, status=OK, **more):
        path = sweep(config(*arguments, **more), "--threads", 1)
        ball = read(path, "ball")
        assert status is None or (ball["status"] == status).all(), ball["status"]
        if "trajectories" in more:
            ball["frames"] = read(path, "ball/trajectories")
        return ball

    return results


def refusal(tmp_path, refused, command="run"):
    done = rollsweep(command, write_config(tmp_path / "refused.yaml", refused), cwd=tmp_path,
                     expect=None)
    assert done.returncode != 0
    return done.stdout + done.stderr


def rough(seed, first, last, count):
    """Uneven points with heights of about 1."""
    rng = np.random.default_rng(seed)
    steps = np.r_[0, np.cumsum(rng.uniform(0.5, 1.5, count - 1))]
    return first + (last - first) * steps / steps[-1], rng.normal(size=count)


def natural(x, y):
    return CubicSpline(x, y, bc_type="natural")


def assert_close(got, expected, names, tolerance):
    for name in names:
        assert_allclose(got[name], expected[name], rtol=tolerance, atol=tolerance, err_msg=name)


def test_a_sine_table_is_the_built_in_street(run, table):
    """Twice the sine on top of minus the built-in one is that, moved half a wave along z."""
    amplitude, k = 0.1, 1.5
    x = np.arange(-2, 7, 2 * np.pi / k / 5000)
    ball = {"street_frequency": k, "street_bowl": 0, "ball_radius": 0.4, "observer_mass": 0.3,
            "observer_x": 0.5, "initial_u1": 1, "initial_u2": 2, "initial_u3": -7, "duration": 1.5,
            "lyapunov": "on", "integrator": INTEGRATORS[:2]}
    for more in [{"kinematics": ["exact", "arc_length"]},
                 {"contact": "free", "friction": 0.03, "initial_height": [0, 0.1]}]:
        built_in = run({**ball, **more, "street_amplitude": amplitude})
        tabled = run({**ball, **more, "street_amplitude": -amplitude, "initial_z": np.pi / k,
                      "street_curve_scale": 2}, table(x, amplitude * np.sin(k * x)))
        tabled["final_z"] -= np.pi / k
        assert_close(tabled, built_in, [*FINALS[:5], "final_z"], 1e-6)
        assert_close(tabled, built_in, ["normal_force_min", "reaction_max", "height_max"], 1e-3)
        assert_close(tabled, built_in, ["lyapunov_exponent"], 1e-4)
    assert (built_in["bounces"][:, 1] > 2).all() and (built_in["slip_fraction"] > 0).all()


def test_a_sine_table_has_the_built_in_radius_limit(run, table):
    x = np.linspace(0, 4 * np.pi, 601)
    scales = [-3, 0.01, 1]
    tabled = run({**PLAIN, "ball_radius": 0.1, "initial_x": 1, "duration": 0.01,
                  "street_curve_scale": scales}, table(x, np.sin(x)))
    built_in = run({**PLAIN, "ball_radius": 0.1, "street_frequency": 1, "duration": 0.01,
                    "street_amplitude": scales})
    assert_allclose(tabled["min_osculating_radius"], built_in["min_osculating_radius"], rtol=1e-3)


def test_a_cosine_table_is_the_built_in_shaking(run, table):
    t = np.arange(-0.1, 2.1, 0.002)
    ball = {"street_amplitude": 0.2, "street_frequency": 0.8, "ball_radius": 0.4, "duration": 2,
            "observer_mass": 0.3, "observer_x": 0.5, "shake_elevation": 0.7, "shake_azimuth": 0.4,
            "lyapunov": "on", "integrator": INTEGRATORS[:2], "contact": CONTACTS, "friction": 0.1}
    built_in = run({**ball, "shake_acceleration": 3, "shake_omega": 5, "shake_phase": 1})
    tabled = run({**ball, "shake_acceleration": 1.5}, shake=table(t, 2 * np.cos(5 * t + 1)))
    assert_close(tabled, built_in, [*FINALS[:5], "final_z", "work"], 1e-6)
    assert_close(tabled, built_in, ["lyapunov_exponent"], 1e-4)


def test_a_ball_moves_by_five_sevenths_of_a_records_double_integral(run, table):
    t, a = rough(1, 0.2, 1.5, 60)
    times = np.linspace(0, 2, 41)
    within, record = np.clip(times, t[0], t[-1]), natural(t, a)
    moved = (record.antiderivative(2)(within)
             + record.antiderivative(1)(within) * np.maximum(times - t[-1], 0))
    ball = run({**PLAIN, "ball_radius": 0.05, "duration": 2, "shake_acceleration": 2,
                "integrator": INTEGRATORS, "contact": CONTACTS}, shake=table(t, a),
               trajectories={"cases": "all", "frames": 41},
               measure={"frames": 41, "results": {"least_x": "min(x)"}})
    expected = -5 / 7 * 2 * moved
    error = abs(ball["frames"]["x"] - expected).max(axis=1).reshape(5, 2)
    assert error[:4].max() < 1e-10 and error[4].max() < 1e-6
    assert_allclose(ball["least_x"][:4], expected.min(), rtol=0, atol=1e-10)


def roll_by_scipy(street, r, start, speed, duration):
    """A homogeneous ball in a plane, by the speed of its centre. Gives t, x and N, densely and at
    every knot."""
    def shape(x):
        angle = np.arctan(street(x, 1))
        return angle, street(x, 2) * np.cos(angle) ** 3

    def rates(_, state):
        angle, curvature = shape(state[0])
        return [state[1] * np.cos(angle) / (1 - r * curvature), -5 / 7 * G * np.sin(angle)]

    t, state, parts = 0, [start, speed], []
    for knot in street.x[street.x > start]:
        def arrives(_, state, knot=knot):
            return state[0] - knot
        arrives.terminal = True
        part = solve_ivp(rates, (t, duration), state, "DOP853", events=arrives, dense_output=True,
                         rtol=1e-12, atol=1e-13, max_step=0.01)
        times = np.linspace(t, part.t[-1], 400)
        parts.append(np.vstack([times, part.sol(times)]))
        t, state = part.t[-1], part.y[:, -1]
        if t >= duration:
            break
    t, x, v = np.hstack(parts)
    angle, curvature = shape(x)
    return t, x, G * np.cos(angle) + v * v * curvature / (1 - r * curvature)


def test_a_rough_street_against_scipy(run, table):
    x, y = rough(2, 0, 4, 41)
    y, r, speed = 1e-3 * y, 0.2, 4
    t, path, force = roll_by_scipy(natural(x, y), r, 0.1, speed, 0.8)
    lifts = np.argmax(force < 0)
    assert lifts > 0
    liftoff = np.interp(0, force[[lifts, lifts - 1]], t[[lifts, lifts - 1]])
    ball = {**PLAIN, "ball_radius": r, "initial_x": 0.1, "initial_u3": -speed / r, "duration": 0.8,
            "integrator": INTEGRATORS[:4]}
    glued = run(ball, table(x, y), trajectories={"cases": "all", "frames": 2})
    assert_allclose(glued["final_x"], path[-1], rtol=0, atol=1e-7)
    assert_allclose(glued["normal_force_min"], force.min(), rtol=1e-6)
    assert_allclose(glued["height_max"], natural(x, y)(path).max(), rtol=1e-4)
    assert_allclose(glued["liftoff_time"], liftoff, rtol=0, atol=1e-5)
    stopped = run({**ball, "stop_at": "liftoff"}, table(x, y))
    assert_allclose(stopped["final_time"], liftoff, rtol=0, atol=1e-7)

    places = glued["frames"]["street_x"][0]
    assert places[0] == 0 and places[-1] > path[-1]
    assert_allclose(glued["frames"]["street_profile_x"][0], natural(x, y)(places), atol=1e-12)


def test_the_threshold_of_hopping_is_where_the_force_first_reaches_zero(run, table):
    """The force is least on a knot. There, energy gives the speed that the ball may have."""
    x, y = rough(3, 0, 4, 41)
    street, r = natural(x, 1e-3 * y), 0.2
    places = np.r_[0.1, x[x > 0.1][:-1]]
    cosine = 1 / np.hypot(1, street(places, 1))
    curvature, height = street(places, 2) * cosine ** 3, street(places) + r * cosine
    speed2 = G * cosine * (r - 1 / curvature) + 10 / 7 * G * (height - height[0])
    speeds = np.sqrt(speed2[curvature < 0])
    ball = run({**PLAIN, "ball_radius": r, "initial_x": 0.1, "initial_u3": "-speed / ball_radius",
                "duration": "3.7 / speed", "integrator": INTEGRATORS[:2],
                "stop_at": ["duration", "liftoff"]}, table(x, 1e-3 * y),
               threshold={"vary": "speed", "from": 1.5, "to": 5, "scan": 2, "precision": 1e-8,
                          "where": "finite(liftoff_time)"})
    assert_allclose(ball["threshold"], speeds.min(), rtol=1e-7)


def test_the_energy_error_follows_the_tolerance(run, table):
    tolerances = 10.0 ** np.arange(-6, -13, -2)
    ball = run({**FLAT, "ball_radius_ratio": 0.6, "observer_mass": 0.3, "initial_u1": 1,
                "initial_u3": -6, "duration": 1.5, "shake_acceleration": 2, "shake_elevation": 1,
                "integrator": INTEGRATORS, "contact": CONTACTS, "tolerance": tolerances.tolist()},
               ROAD, table(*rough(4, 0.1, 1.2, 20)))
    per_tolerance = (ball["energy_error_max"] / tolerances).max(axis=(1, 2))
    assert (per_tolerance < [10, 10, 300, 100, 1e5]).all(), per_tolerance
    assert_allclose(ball["final_x"][1:, :, -1] - ball["final_x"][0, :, -1], 0, atol=1e-6)
    assert (ball["bounces"][:, 1] > 0).all()


@pytest.mark.parametrize("r", [1e-3, 1])
def test_a_narrow_bump_is_hit_just_if_it_is_in_the_way(run, table, r):
    """Its crest is a hundredth of the ball's radius wide, and the table's other pieces are long."""
    x = np.array([-300, -0.505, -0.405, -0.005, 0, 0.005, 0.405, 0.505, 300])
    bend = np.array([0, 0, 0.5, 0.5, -90.5, 0.5, 0.5, 0, 0])
    y = PPoly(np.array([np.diff(bend) / np.diff(x), bend[:-1]]), x).antiderivative(2)(x)
    ball = run({**PLAIN, "contact": "free", "gravity": 0, "ball_radius": r, "initial_x": -200 * r,
                "initial_vx": 100 * r, "initial_vy": 0, "duration": 4, "integrator": INTEGRATORS,
                "initial_height": [r * (y[4] - 1e-6), r * (y[4] + 1e-6)]}, table(r * x, r * y))
    assert_array_equal(ball["bounces"], [[1, 0]] * 5)


@pytest.mark.parametrize("record, when", [([-10, -5, -2, 0], 0.5), ([0, 5, 5, 3], 0.8)],
                         ids=["start", "end"])
def test_a_jump_of_the_shaking_lifts_the_ball_off(run, table, record, when):
    """At its start the record drops the street for an instant. Or the ball rolls over a hill
    without gravity, and only the record holds it down."""
    ball = {**PLAIN, "ball_radius": 0.1, "duration": 1, "shake_acceleration": 1,
            "shake_elevation": "pi/2", "integrator": INTEGRATORS, "contact": CONTACTS,
            "stop_at": ["duration", "liftoff"]}
    if when == 0.5:
        lifted = run(ball, shake=table([0.5, 0.6, 0.7, 0.8], record))
        assert_allclose(lifted["normal_force_min"][:, 0, 0], G - 10, rtol=1e-9)
    else:
        x = np.linspace(-1, 3, 81)
        crest = {"gravity": 0, "initial_u3": -10, "friction": 10}
        lifted = run({**ball, **crest}, table(x, -0.05 * x * x),
                     table([-0.1, 0.2, 0.5, 0.8], record))
    assert_allclose(lifted["liftoff_time"], when, rtol=0, atol=1e-12)


def test_a_jump_of_the_shaking_starts_a_slide(run, table):
    ball = run({**PLAIN, "ball_radius": 0.1, "duration": 1, "shake_acceleration": 1,
                "contact": "free", "friction": 0.1, "integrator": INTEGRATORS[:4]},
               shake=table([0.2, 0.3, 0.4], [7, 7, 7]))
    assert_allclose(ball["slip_time"], 0.2, rtol=0, atol=1e-12)
    # The slip grows at a - 7 mu g / 2, and then falls at 7 mu g / 2.
    assert_allclose(ball["slip_fraction"], 0.2 * 7 / (3.5 * 0.1 * G), rtol=1e-6)


@pytest.mark.parametrize("origin", [0, 1000])
def test_a_ball_may_rest_or_swing_on_a_knot(run, table, origin):
    x = np.linspace(-1, 1, 11)
    ball = run({**PLAIN, "ball_radius": 0.1, "duration": 10, "integrator": INTEGRATORS,
                "contact": CONTACTS, "ball_damping": [0, 0.01],
                "initial_x": [origin + off for off in (0, 1e-13, 1e-10, 3e-9, 1e-4)]},
               table(origin + x, 0.3 * x * x + 0.1 * abs(x) ** 3))
    assert ball["steps"][:4].max() < 500 and ball["steps"].max() < 3000
    assert abs(ball["final_x"] - origin).max() < 1.01e-4


def test_a_ball_that_leaves_the_table_is_off_curve(run, table):
    street = table([0, 1, 2, 3], [0, 0, 0, 0])
    ball = run({**PLAIN, "ball_radius": 0.1, "duration": 1, "gravity": 0, "contact": "free",
                "integrator": INTEGRATORS, "initial_height": [0, 1], "initial_u3": [20, 0, -20],
                "initial_x": [-0.1, 0, 1.5, 3, 3.1]}, street, status=None,
               trajectories={"cases": "all", "frames": 11})
    nan = np.nan
    times = np.array([[nan, 0, 0.75, nan, nan], [nan] * 5, [nan, nan, 0.75, 0, nan]])
    off = np.isfinite(times) | [True, False, False, False, True]
    # PLAIN has made `initial_u3` the first axis.
    got = {name: ball[name].transpose(1, 2, 0, 3) for name in
           ("status", "off_curve_time", "final_x", "radius")}
    assert (got["status"] == np.where(off, OFF_CURVE, OK)).all()
    assert_allclose(got["off_curve_time"], np.broadcast_to(times, (5, 2, 3, 5)), atol=1e-9)
    assert (np.isnan(got["final_x"]) == off).all() and (got["radius"] == 0.1).all()
    assert_allclose(ball["frames"]["x"][2], np.r_[1.5 - 0.2 * np.arange(8), [nan] * 3], atol=1e-12)


def test_knots_add_to_max_steps_for_one_pass_through_a_curve(run, table):
    t = np.linspace(0, 1, 2001)
    ball = {**PLAIN, "ball_radius": 0.2, "max_steps": 100, "integrator": INTEGRATORS[:2]}
    shaken = run({**ball, "duration": 1, "shake_acceleration": 1}, shake=table(t, np.sin(9 * t)))
    assert (shaken["steps"] >= 2000).all() and (shaken["steps"] < 2020).all()
    laps = run({**ball, "initial_u3": -25, "duration": [4, 1e6]},
               {"iso8608": "A", "length": 20, "seed": 1}, status=None)
    assert_array_equal(laps["status"], [[OK, STEP_LIMIT]] * 2)
    assert laps["steps"][0, 0] < 1.2 * 20 * 17.5  # about one step a knot


@pytest.mark.parametrize("seed", range(3))
def test_the_radius_limit_is_that_of_the_sharpest_hollow(run, table, seed):
    x, y = rough(seed, 0, 30, 30 * 4 ** seed)
    y = y * 0.25 ** seed + (0, 0.5, 20)[seed] * x
    street, scales = natural(x, y), np.array([-20, -1, -0.01, 0.01, 0.3, 1, 20])
    ball = {**PLAIN, "ball_radius": 1e-5, "initial_x": 9, "duration": 1e-4,
            "street_curve_scale": scales.tolist()}
    places = np.r_[np.linspace(0, 30, 600_000), x, street.derivative().roots(extrapolate=False)]
    slope, bend = street(places, 1), street(places, 2)
    exact = [1 / (s * bend / (1 + (s * slope) ** 2) ** 1.5).max() for s in scales]
    assert_allclose(run(ball, table(x, y))["min_osculating_radius"], exact, rtol=1e-5)

    phase = np.linspace(0, 2 * np.pi, 100_000)
    built_in = 4 * (0.5 / 2 + (0.1 * sum(j * np.sin(j * phase) for j in (1, 2, 3, 4))).max())
    bumpy = run({**ball, "street_amplitude": -0.1, "street_frequency": 2, "street_harmonics": 4,
                 "street_bowl": 0.5}, table(x, y))
    assert_allclose(bumpy["min_osculating_radius"],
                    [1 / (built_in + (s * bend).max()) for s in scales], rtol=1e-7)


@pytest.mark.parametrize("command", ["run", "check"])
def test_noise_that_makes_every_ball_too_large_is_named(table, tmp_path, command):
    x, y = rough(5, 0, 10, 1000)
    ball = {**PLAIN, "ball_radius": [0.1, 0.3]}
    said = refusal(tmp_path, config(ball, table(x, 1e-3 * y)), command)
    assert "radius_too_large" in said and "as noise does" in said and "'smooth'" in said
    assert "shortest wavelength to keep" in said
    assert "smooth" not in refusal(tmp_path, config({**PLAIN, "ball_radius": 50}, ROAD), command)


@pytest.mark.parametrize("parameters, said", [
    ({"shake_curve": "c"}, "shake_acceleration must be given with shake_curve"),
    ({"shake_curve": ["none", "c"]}, "shake_acceleration must be given with shake_curve"),
    ({"shake_curve": "c", "shake_acceleration": 1, "shake_omega": 2}, "needs shake_curve: none"),
    ({"shake_curve": "c", "shake_acceleration": 1, "shake_phase": 2}, "needs shake_curve: none"),
    ({"shake_curve": "c", "shake_acceleration": 1, "street_curve_scale": 2}, "needs street_curve"),
    ({"street_curve": "c", "initial_x": 5}, "is 5 m, and street_curve goes from 0 m to 2 m"),
])
def test_what_makes_no_sense_is_refused(table, tmp_path, parameters, said):
    curves = {"c": table([0, 1, 2], [0, 0, 0])}
    assert said in refusal(tmp_path, config(parameters, curves=curves))


@pytest.mark.parametrize("size", [1e-3, 0.05, 2])
def test_seeded_balls_on_rough_streets(run, table, size):
    """Knots are about a radius apart, and the largest ball nearly fills the sharpest hollow."""
    time = (size / G) ** 0.5
    x, y = rough(6, -150 * size, 150 * size, 300)
    y /= size * natural(x, y)(x, 2).max()
    t, a = rough(7, time, 12 * time, 30)
    ranges = {"street_curve_scale": (0.01, 0.9), "observer_mass": (0, 3), "observer_x": (0, 0.9),
              "ball_inertia_y": (0.3, 0.5), "friction": (0, 1.5), "restitution": (0, 0.9),
              "shake_acceleration": (0, 9), "shake_elevation": (0, 1.5),
              **{f"initial_u{i}": (-2 / time, 2 / time) for i in (1, 2, 3)}}
    sample = {"method": "random", "count": 150, "seed": 1,
              "ranges": {name: {"from": low, "to": high} for name, (low, high) in ranges.items()}}
    ball = run({**FLAT, "ball_radius": size, "duration": 15 * time, "contact": CONTACTS},
               table(x, y), table(t, a), sample=sample)
    assert ball["energy_error_max"].max() < 1e-7
    assert ball["penetration_max"][1].max() < 1e-10 * size
    assert (ball["bounces"][1] > 0).mean() > 0.3 and (ball["slip_fraction"][1] > 0).mean() > 0.3


def test_the_bits_depend_on_neither_neighbours_nor_layout(sweep, table):
    curves = {"road": ROAD, "hill": table(*(np.array(rough(8, -9, 9, 50)).T * [1, 0.01]).T),
              "hand": table(*rough(9, 0.1, 0.9, 30))}
    ball = {"street_amplitude": 0.02, "street_frequency": 1, "ball_radius": 0.3, "duration": 1,
            "observer_mass": 0.3, "shake_acceleration": 4, "shake_elevation": 1, "lyapunov": "on",
            "initial_u3": [-3, -16]}
    axes = {"contact": CONTACTS, "shake_curve": ["none", "hand"],
            "street_curve": ["none", "road", "hill"]}
    mixed = config({**ball, **axes}, curves=curves, trajectories={"cases": "all", "frames": 7})
    path = sweep(mixed, "--threads", 1)
    together = read(path, "ball")
    assert (together["status"] == OK).all()
    assert_same_bits(sweep(mixed, "--threads", 2, ranks=2), path)

    places = list(np.ndindex(2, 2, 3))
    apart = sweep({"sweeps": {f"s{i}": config(
        {**ball, **{name: words[j] for (name, words), j in zip(axes.items(), place)}},
        curves={name: curve for name, curve in curves.items()
                if name in (axes["shake_curve"][place[1]], axes["street_curve"][place[2]])} or None)
        for i, place in enumerate(places)}})
    for i, place in enumerate(places):
        alone = read(apart, f"s{i}")
        for name in [*FINALS, "steps", "energy_error_max", "lyapunov_exponent"]:
            assert_array_equal(alone[name], together[name][(..., *place)], err_msg=name)
