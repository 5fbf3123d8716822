"""Scrambled Sobol points and Saltelli designs."""

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import stats

from support import assert_same_bits, read, rollsweep, write_config

UNIT = {"from": 0, "to": 1}
RANGES = {"initial_x": UNIT, "observer_mass": {"from": 0.01, "to": 1, "scale": "log"},
          "street_harmonics": {"from": 1, "to": 4}}
SOBOL, SALTELLI = {"method": "sobol", "scramble": "on"}, {"method": "saltelli"}
RELEASED = [[0.6271190218776385, 0.2341612903292466, 2.0],
            [0.34684558437763846, 0.0365489140463332, 3.0]]


def design(method, count, ranges=RANGES, **parameters):
    return {"model": "ball", "parameters": {"duration": 0.01, **parameters},
            "sample": {**method, "count": count, "ranges": ranges}}


def points(path, names=RANGES):
    found = read(path, "ball")
    return np.stack([found[name] for name in names], axis=-1)


def test_every_elementary_interval_has_its_share(sweep):
    x, mass, harmonics = points(sweep(design(SOBOL, 1024))).T
    for across in range(11):
        counts = np.histogram2d(x, np.log10(mass) / 2 + 1, (2**across, 2**(10 - across)),
                                [(0, 1), (0, 1)])[0]
        assert (counts == 1).all()
    assert np.bincount(harmonics.astype(int)).tolist() == [0, 256, 256, 256, 256]
    for digits in (10, 30):  # a shift would put each point at the same place in its interval
        assert stats.kstest(x * 2**digits % 1, "uniform").pvalue > 0.01


def test_unscrambled_points_are_the_released_ones(sweep):
    for method in ({"method": "sobol"}, {"method": "sobol", "scramble": "off"}):
        assert points(sweep(design(method, 1000)))[[0, 999]].tolist() == RELEASED


def test_a_saltelli_row_mixes_two_points(sweep):
    path = sweep(design(SALTELLI, 64, ball_radius=[1, 2]))
    rows = points(path).reshape(64, 5, 3)
    a, b = rows[:, :1], rows[:, -1:]
    assert_array_equal(rows[:, 1:-1], np.where(np.eye(3), b, a))
    assert (a != b)[..., :2].all()
    for side in (a, b):
        assert sorted(np.floor(side[:, 0, 0] * 64)) == list(range(64))
    with h5py.File(path) as file:
        assert file["ball/status"].shape == (2, 320)
        assert np.asarray(file["ball/sample"].attrs["ranges"], str) == " ".join(RANGES)


@pytest.mark.parametrize("method", [SOBOL, SALTELLI])
def test_points_depend_on_the_seed_and_their_index_alone(sweep, forget, method):
    whole, resumed = sweep(design(method, 100)), sweep(design(method, 100), ranks=2)
    forget(resumed, "ball", seed=1)
    rollsweep("run", resumed.with_suffix(".yaml"), "-o", resumed, "--resume", "--threads", 3)
    assert_same_bits(whole, resumed)
    fewer = points(sweep(design(method, 33)))
    assert_array_equal(fewer, points(whole)[:len(fewer)])
    assert (points(sweep(design({**method, "seed": 2}, 33))) != fewer)[:, :2].all()


@pytest.mark.parametrize("before, after, cause", [
    (design(SOBOL, 8), design({"method": "sobol"}, 8), "scramble is off in the config, but on"),
    (design({"method": "sobol"}, 8), design(SOBOL, 8), "scramble is on in the config, but off"),
    (design(SALTELLI, 8), design(SALTELLI, 16), "count is 16 in the config, but 8"),
    (design(SALTELLI, 8), design(SALTELLI, 8, {"initial_x": UNIT}), "ranges is initial_x in"),
])
def test_a_resume_notices_another_design(sweep, before, after, cause):
    path = sweep(before)
    config = write_config(path.with_suffix(".yaml"), after)
    assert cause in rollsweep("run", config, "-o", path, "--resume", expect=2).stderr


def test_a_range_that_is_switched_off_leaves_each_row(sweep):
    kept = ["initial_x", "initial_z"]
    config = design(SALTELLI, 4, dict.fromkeys([kept[0], "friction", kept[1]], UNIT),
                    contact="free", gravity=[9, 10])
    config["trajectories"] = {"cases": [1, 2, 8, 39]}
    glued = sweep(config, "--set", "contact=glued")
    assert_array_equal(points(glued, kept).reshape(4, 4, 2),
                       points(sweep(config), kept).reshape(4, 5, 2)[:, [0, 1, 3, 4]])
    assert read(glued, "ball/trajectories")["case"].tolist() == [0, 1, 6, 31]
    alone = design(SALTELLI, 4, {"friction": UNIT}, contact="free")
    assert read(sweep(alone, "--set", "contact=glued"), "ball")["status"].shape == ()


@pytest.mark.parametrize("config, cause", [
    (design({"method": "latin", "scramble": "on"}, 4), "remove it, since latin is random already"),
    (design({**SALTELLI, "scramble": "off"}, 4), "saltelli is always scrambled"),
    (design({**SOBOL, "scramble": "owen"}, 4), "off, on"),
    (design(SOBOL, 2**30 + 1), "from 1 to"),
    (design(SALTELLI, 2**29), "at most 429496729, since method saltelli makes count * 5 points"),
    (design(SALTELLI, 2**28, gravity=[1, 2]), "2684354560 cases"),
])
def test_a_bad_design(refusal, config, cause):
    assert cause in refusal(config)


def test_a_saltelli_design_has_at_most_twenty_ranges(refusal):
    names = """street_amplitude street_frequency street_bowl ball_radius ball_mass observer_mass
        observer_x observer_y observer_z gravity shake_acceleration shake_omega shake_phase
        shake_elevation initial_x initial_z initial_u1 initial_u2 initial_u3 friction restitution"""
    ranges = dict.fromkeys(names.split(), {"from": 0.1, "to": 0.2})
    assert "at most 20 ranges, and here are 21" in refusal(design(SALTELLI, 4, ranges))


def test_check_describes_the_design(tmp_path):
    def check(*arguments):
        return rollsweep("check", write_config(tmp_path / "c.yaml", design(*arguments))).stdout

    assert "100 points (sobol, scrambled) of" in check(SOBOL, 100)
    assert "power of two, such as 8 or 16" in check(SALTELLI, 10)
    even = check(SALTELLI, 16)
    assert "80 points (saltelli, 16 rows of 5) of" in even and "power of two" not in even
