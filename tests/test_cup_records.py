"""The cup under a record, against the built-in cosine, SciPy's splines and closed forms."""

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from rollsweep import plot
from support import CONFIGS, THROW, assert_same_bits, read, rollsweep, write_config

G = 9.81
HAND = {name: value for name, value in THROW.items() if not name.startswith("shake_")}
CUP_MASS = 0.05
FLAT = {"initial_die_y": -0.037, "initial_die_angle": 0}


def driven(drive, acceleration=1):
    """That of an empty cup."""
    if drive == "motion":
        return {"drive": drive, "shake_acceleration": acceleration}
    return {"drive": drive, "cup_mass": CUP_MASS,
            "shake_force": np.multiply(CUP_MASS, acceleration).tolist()}


@pytest.fixture
def shaken(sweep, tmp_path):
    """Runs the cup with records, each given as its times and values or as a config's curve."""

    def run(records, parameters, *options, more=(), **how):
        curves = dict(records)
        for name, record in records.items():
            if not isinstance(record, dict):
                np.savetxt(tmp_path / f"{name}.csv", np.transpose(record), fmt="%.17g",
                           delimiter=",", header="t,a", comments="")
                curves[name] = {"table": f"{name}.csv"}
        first = {"shake_curve": next(iter(records))}
        return sweep({"model": "cup", "curves": curves,
                      "parameters": {**first, **HAND, **parameters}, **dict(more)}, *options, **how)

    return run


def uneven(start, end, count, seed=0):
    steps = np.cumsum([0, *np.random.default_rng(seed).uniform(0.3, 1.7, count - 1)])
    return start + (end - start) * steps / steps[-1]


def cosine(omega, phase, end, count):
    """It overhangs, since a natural spline is straight at its ends."""
    time = uneven(-0.1 * end, 1.1 * end, count)
    return time, np.cos(omega * time + phase)


def rough(start, end, count, seed):
    """Swings of about 1 over a dozen knots, and as much noise again from knot to knot."""
    noise = np.random.default_rng(seed).normal(size=(2, count))
    slow = np.convolve(noise[0], np.hanning(12), "same") / 2
    return uneven(start, end, count, seed), slow + 0.7 * noise[1]


def spline_of(record):
    return CubicSpline(*record, bc_type="natural")


def integrals(spline, start, end, time):
    """The first and second from `start`, of a spline that is 0 before that and after `end`."""
    once, twice, inside = spline.antiderivative(1), spline.antiderivative(2), time.clip(start, end)
    speed = once(inside) - once(start)
    return speed, (twice(inside) - twice(start) - once(start) * (inside - start)
                   + speed * (time - inside))


MOTIONS = {
    "bounces": {"shake_elevation": 1, "restitution": 0.8, "amplitude": 30, "duration": 0.2},
    "slides": {**FLAT, "shake_elevation": 0.3, "restitution": 0, "amplitude": 5, "duration": 0.3},
    "settles": {"shake_elevation": 0.8, "restitution": 0.2, "amplitude": -7, "duration": 0.3,
                "shake_duration": 0.15},
}


@pytest.mark.parametrize("drive", ["force", "motion"])
@pytest.mark.parametrize("motion", MOTIONS)
def test_a_tabulated_cosine_is_the_built_in_one(shaken, drive, motion):
    parameters = dict(MOTIONS[motion])
    parameters |= {**driven(drive, parameters.pop("amplitude")), "shake_curve": ["none", "wave"],
                   "friction": [0, 0.3], "shake_omega": 25, "shake_phase": 1.2}
    measure = {"from": 0.05, "frames": 77, "results": {
        "height": "mean(position.die_y)", "sway": "rms(velocity.cup_x)", "peak": "max(kinetic)"}}
    path = shaken({"wave": cosine(25, 1.2, 0.3, 3000)}, parameters,
                  more={"measure": measure, "trajectories": {"cases": 4}})
    results, frames = read(path, "cup"), read(path, "cup/trajectories")
    assert (results["status"] == 1).all() and results["energy_error_max"].max() < 1e-9
    for name in ("height", "sway", "peak", "work", "dissipated", "first_impact_time", "rest_time",
                 "impulse_max", "contact_fraction", "slip_fraction", "final_face", "final_cup_x"):
        np.testing.assert_allclose(*results[name], rtol=1e-6, atol=1e-12, err_msg=name)
    np.testing.assert_allclose(*results["energy_spread"], rtol=1e-3)
    for name in ("position", "velocity", "kinetic", "work"):
        built_in, played = frames[name][:2], frames[name][2:]
        scale = np.abs(built_in).max(axis=1, keepdims=True)
        assert (np.abs(played - built_in) <= 1e-6 * scale + 1e-12).all(), name


@pytest.mark.parametrize("drive", ["force", "motion"])
@pytest.mark.parametrize("start, end, stop", [(0, 1, 9), (-0.3, 0.6, 9), (0.25, 2, 0.7),
                                              (0.3, 0.8, 9), (-2, -1, 9), (1.5, 2, 9)])
def test_flight_follows_the_double_integral(shaken, drive, start, end, stop):
    record = rough(start, end, 200, seed=1)
    path = shaken({"record": record}, {
        **driven(drive, -3), "cup_width": 40, "cup_height": 40, "shake_elevation": 0.5,
        "initial_cup_vx": 0.2, "shake_duration": stop, "duration": 1})
    frames = {name: values[0] for name, values in read(path, "cup/trajectories").items()}
    time, along = frames["time"], -3 * np.array([[np.cos(0.5)], [np.sin(0.5)]])
    first = max(start, 0)
    speed, place = integrals(spline_of(record), first, max(min(end, stop), first), time)
    np.testing.assert_allclose(frames["position"].T[:2], along * place + [0.2 * time, 0 * time],
                               atol=1e-12, rtol=0)
    np.testing.assert_allclose(frames["velocity"].T[:2], along * speed + [[0.2], [0]], atol=1e-12,
                               rtol=0)
    np.testing.assert_allclose(frames["position"].T[3:5], [0 * time, -G * time**2 / 2], atol=1e-12,
                               rtol=0)


def test_the_energys_range_includes_its_peaks_between_steps(shaken):
    record = rough(0, 1, 60, seed=2)
    results = read(shaken({"record": record}, {
        **driven("motion"), "gravity": 0, "cup_width": 40, "cup_height": 40, "initial_die_vx": 2,
        "duration": 1}), "cup")
    energy = (2 - spline_of(record).antiderivative()(np.linspace(0, 1, 100_001)))**2
    assert results["energy_spread"] == pytest.approx(np.ptp(energy) / energy.max(), rel=1e-3)


def test_a_periodic_curve_shakes_for_ever(shaken):
    path = shaken({"road": {"iso8608": "C", "length": 8}},
                  {**driven("motion", 10), **FLAT, "duration": 30})
    points, frames = read(path, "cup/curves/road"), read(path, "cup/trajectories")
    x, y = points["x"], points["y"]
    laps = CubicSpline(np.append(x[:-1] + 8 * np.arange(4)[:, None], 32),
                       np.append(np.tile(y[:-1], 4), y[0]), bc_type="periodic")
    speed, place = integrals(laps, 0, 32, frames["time"][0])
    np.testing.assert_allclose(frames["velocity"][0, :, 0], 10 * speed, atol=1e-10, rtol=0)
    np.testing.assert_allclose(frames["position"][0, :, 3], 10 * place, atol=1e-10, rtol=0)
    assert read(path, "cup")["rest_time"] == 0


def bump(at):
    """A long tremor, and in it one bump of a few knots; also the spline's true peak."""
    time = uneven(0, 1.01 * at, 5000)
    record = time, 0.2 * np.sin(800 * time / at) + np.exp(-((time - at) / (at / 2000))**2)
    spline = spline_of(record)
    return record, spline(spline.derivative().roots(extrapolate=False)).max()


@pytest.mark.parametrize("drive, elevation, hold, moving", [
    ("motion", "-pi/2", G, "contact_fraction"), ("force", "-pi/2", G, "contact_fraction"),
    ("motion", 0, 0.3 * G, "slip_fraction")], ids=["lifts", "lifts in a free cup", "slides"])
def test_a_still_die_goes_when_the_record_passes_its_hold(shaken, drive, elevation, hold, moving):
    record, peak = bump(at=20)
    spline, factor = spline_of(record), 1.5 * hold / peak
    release = spline.solve(hold / factor, extrapolate=False)[0]
    end = release + 0.01
    path = shaken({"record": record}, {**FLAT, **driven(drive, factor), "duration": end,
                                       "shake_elevation": elevation})
    results = read(path, "cup")
    still = results[moving] if moving == "contact_fraction" else 1 - results[moving]
    assert still * end == pytest.approx(release, abs=1e-10)
    assert results["steps"] < 30
    gone = factor * integrals(spline, release, end, np.array(end))[1] - hold * 0.01**2 / 2
    axis, sign, start = ("x", -1, 0) if elevation == 0 else ("y", 1, FLAT["initial_die_y"])
    moved = results[f"final_die_{axis}"] - results[f"final_cup_{axis}"] - start
    assert sign * moved == pytest.approx(gone, rel=1e-7)


@pytest.mark.parametrize("at", [1, 3000])
def test_a_threshold_finds_the_least_factor_that_frees_the_die(shaken, at):
    record, peak = bump(at)
    search = {"vary": "shake_acceleration", "from": 0, "to": 5, "precision": 1e-8,
              "where": "dissipated > 0"}
    results = read(shaken({"record": record}, {**FLAT, "duration": 2 * at},
                          more={"threshold": search}), "cup")
    assert results["threshold"] == pytest.approx(0.3 * G / peak, rel=1e-6)


def test_the_jumps_at_a_records_ends_start_and_stop_a_slide(shaken):
    """For 0.05 s the die gains speed at 5 - mu g, and it then loses that at mu g."""
    results = read(shaken({"push": ([0.7, 0.72, 0.75], [5, 5, 5])},
                          {**FLAT, **driven("motion"), "duration": 1e6}), "cup")
    speed = (5 - 0.3 * G) * 0.05
    assert results["rest_time"] == pytest.approx(0.75 + speed / (0.3 * G), abs=1e-9)
    assert results["slip_fraction"] * 1e6 == pytest.approx(results["rest_time"] - 0.7, abs=1e-9)
    assert results["final_cup_vx"] == pytest.approx(0.25, abs=1e-12)


@pytest.mark.parametrize("drive", ["force", "motion"])
@pytest.mark.parametrize("size", [0.005, 0.5])
def test_a_spike_that_grazes_a_wall_is_not_missed(shaken, drive, size):
    """In a quiet second, the cup jerks by a tenth of the die's size and back within 2 ms."""
    time = np.linspace(0, 1, 10_001)
    u = (time - 0.6) / 5e-4
    record = time, 0.1 * size * (4 * u**2 - 2) * np.exp(-u**2) / 5e-4**2
    place = spline_of(record).antiderivative(2)
    turns = place.derivative().roots(extrapolate=False)
    peak = turns[np.nanargmax(place(turns))]
    tilt = 0.3 + 0.5 * peak
    touching = -2 * size + size * (np.cos(tilt) + np.sin(tilt)) / 2 + float(place(peak))
    results = read(shaken({"record": record}, {
        **driven(drive), "gravity": 0, "die_size": size, "cup_width": 4 * size,
        "cup_height": 4 * size, "initial_die_spin": 0.5, "duration": 0.7,
        "initial_die_x": [touching - 1e-6 * size, touching + 1e-6 * size]}), "cup")
    assert results["impacts_left"][0] > 0 and results["impacts"][1] == 0
    assert peak - 3e-6 < results["first_impact_time"][0] < peak


def test_extreme_factors_end_at_once(shaken):
    results = read(shaken({"record": rough(0, 1, 50, seed=6)},
                          {**driven("motion", [0, 1e-300, 1e308]), "gravity": 0}), "cup")
    assert results["status"].tolist() == [1, 1, 5] and (results["impacts"][:2] == 0).all()


def rough_throws(shaken, size, drive, count, seed=0, **changes):
    """Three records over 50 sqrt(size / g), with an RMS of up to 3 g. Each jumps at its ends."""
    unit, mass = (size / G)**0.5, 1200 * size**3
    records = {f"r{i}": rough(start * unit, 50 * unit, knots, seed + i)
               for i, (start, knots) in enumerate([(-3, 40), (0, 300), (5, 1500)])}
    ranges = {"friction": (0.1, 2), "restitution": (0, 0.95), "push": (-2.5 * G, 2.5 * G),
              "shake_elevation": (-3.1, 3.1), "initial_die_angle": (0, 1.5),
              "cup_width": (1.5 * size, 8 * size), "cup_height": (1.5 * size, 8 * size)}
    parameters = {"shake_curve": list(records), "die_size": size, "die_mass": mass, "drive": drive,
                  **({"shake_acceleration": "push", "duration": 2000 * unit} if drive == "motion"
                     else {"cup_mass": 9 * mass, "shake_force": "push * cup_mass",
                           "duration": 60 * unit}), **changes}
    sample = {"method": "random", "count": count, "seed": seed, "ranges": {
        name: {"from": low, "to": high} for name, (low, high) in ranges.items()
        if name not in changes}}
    return read(shaken(records, {}, more={"parameters": parameters, "sample": sample,
                                          "trajectories": {"cases": 0}}), "cup")


@pytest.mark.parametrize("changes", [{}, {"friction": 0}], ids=["friction", "none"])
@pytest.mark.parametrize("drive", ["force", "motion"])
@pytest.mark.parametrize("size", [0.005, 0.04, 0.5])
def test_rough_records(shaken, size, drive, changes):
    results = rough_throws(shaken, size, drive, 15, seed=round(1000 * size), **changes)
    assert (results["status"] == 1).all()
    assert results["energy_error_max"].max() < 1e-7
    assert results["penetration_max"].max() < 1e-8 * size
    assert (results["contact_fraction"] > 0).mean() > 0.3
    if drive == "motion" and not changes:
        assert np.isfinite(results["rest_time"]).all()


def test_the_energy_error_follows_the_tolerance(shaken):
    tolerances = np.array([1e-2, 1e-5, 1e-8])
    results = rough_throws(shaken, 0.016, "force", 8, restitution=0, tolerance=tolerances.tolist())
    errors = results["energy_error_max"]
    usual = np.median(errors, axis=(0, 2))
    assert (errors.max(axis=(0, 2)) < tolerances).all()
    assert (usual[1:] < usual[:-1] / 10).all()


def test_a_finer_record_takes_no_more_steps_and_has_the_same_exponent(shaken):
    records = {"coarse": cosine(25, 0, 1, 500), "fine": cosine(25, 0, 1, 20_000)}
    results = read(shaken(records, {
        **driven("motion", 30), "shake_curve": ["none", *records], "shake_omega": 25,
        "shake_elevation": 1, "restitution": [0, 0.9], "friction": 0.1, "lyapunov": "on",
        "initial_die_angle": {"from": 0.1, "to": 0.7, "count": 24}, "duration": 1}), "cup")
    steps, exponents = (results[name].mean(axis=-1) for name in ("steps", "lyapunov_exponent"))
    assert (steps[1:] < 1.5 * steps[0]).all()
    assert (exponents[:, 0] < -10).all() and exponents[0, 1] > 10
    np.testing.assert_allclose(exponents[1:, 1], exponents[0, 1], rtol=0.1)


def test_a_slide_over_many_knots_has_the_built_in_exponent(shaken):
    results = read(shaken({"wave": cosine(25, 1.5, 2, 20_000)}, {
        **FLAT, **driven("force", 0.5), "shake_curve": ["none", "wave"], "shake_omega": 25,
        "shake_phase": 1.5, "friction": 0, "restitution": 0, "lyapunov": "on"}), "cup")
    built_in, played = results["lyapunov_exponent"]
    assert built_in > 0.5 and played == pytest.approx(built_in, rel=0.01)


def test_same_bits_in_any_company_and_layout(shaken):
    records = {"a": rough(-0.1, 0.4, 90, seed=3), "b": rough(0.1, 2, 700, seed=4),
               "road": {"iso8608": "H", "length": 3}}
    names = ["a", "none", "b", "road"]
    grid = {**driven("motion", [3, 20]), "friction": [0, 0.4], "lyapunov": ["off", "on"],
            "shake_elevation": 1, "duration": 0.6}
    measure = {"measure": {"frames": 40, "results": {"sway": "rms(position.die_x)"}}}

    def run(choice, *options, more=measure, **how):
        # The axis that comes last changes from lane to lane.
        return shaken(records, {}, *options, **how, more={
            "parameters": {**HAND, **grid, "shake_curve": choice}, **more})

    mixed = run(names, "--threads", 1)
    assert_same_bits(mixed, run(names, "--threads", 2, ranks=2))
    together = read(mixed, "cup")
    assert (together["status"] == 1).all()
    for place, name in enumerate(names):
        alone = read(run(name, more=measure if place % 2 else {}), "cup")
        for key, values in alone.items():
            if values.ndim == 3:
                assert values.tobytes() == together[key][..., place].tobytes(), (name, key)


@pytest.mark.parametrize("parameters, message", [
    ({"shake_force": 1, "shake_omega": 3}, "shake_omega needs shake_curve: none"),
    ({"shake_force": 1, "shake_phase": 3}, "shake_phase needs shake_curve: none"),
    ({}, "shake_force must be given"),
    ({"drive": "motion"}, "shake_acceleration must be given")])
def test_a_record_takes_a_factor_and_no_cosine(tmp_path, parameters, message):
    config = write_config(tmp_path / "cup.yaml", {
        "model": "cup", "curves": {"road": {"iso8608": "A", "length": 10}},
        "parameters": {"shake_curve": "road", **parameters}})
    assert message in rollsweep("check", config, expect=2).stderr


def test_the_recorded_hand_throws_fairly(tmp_path, monkeypatch, plot_as_advised):
    config = CONFIGS / "recorded_hand.yaml"
    monkeypatch.chdir(tmp_path)
    rollsweep("run", config, "--set", "shake_acceleration=[0, 1, 1.3]")
    cup, log = read("recorded_hand.h5", "cup"), read("recorded_hand.h5", "cup/curves/hand")
    table = np.loadtxt(CONFIGS / "data" / "hand.csv", delimiter=",", skiprows=1)
    np.testing.assert_array_equal([log["x"], log["y"]], table.T[[0, 2]])
    assert (cup["rest_time_count"] == 1000).all()
    bias = np.abs(cup["final_face_share"] - 0.25).max(axis=-1)
    # Four standard deviations of a fair die's share in 1,000 throws
    assert bias[0] == 0.75 and bias[2] < 0.055
    plot_as_advised(config, tmp_path)


@pytest.mark.parametrize("stop, end", [(0.2, 0.2), (9, 0.4)])
def test_the_case_plot_draws_the_record_and_its_end(shaken, stop, end):
    record = rough(0.1, 0.4, 50, seed=5)
    figure = plot.case(shaken({"hand": record}, {**driven("motion"), "shake_duration": stop}), 0)
    (drawn,) = figure.findobj(lambda part: part.get_gid() == "record")
    np.testing.assert_array_equal(drawn.get_data(), record)
    marks = figure.findobj(lambda part: part.get_gid() == "shaking ends")
    assert {mark.get_xdata()[0] for mark in marks} == {end}
