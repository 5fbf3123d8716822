"""What a choice switches off: refused in a config, passed by with --set, and never stored."""

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from support import CONFIGS, assert_same_bits, read, rollsweep

FREE_PARAMETERS = {"friction", "restitution", "initial_height"}
FREE_RESULTS = {"flight_fraction", "slip_fraction", "slip_time", "bounces", "jams",
                "clearance_max", "impulse_max", "penetration_max"}
FREE_TRAJECTORY = {"clearance", "slip", "mode", "impact", "impact_time", "impact_x", "impact_z",
                   "impact_speed", "impact_impulse", "impact_dissipated"}
RANGE = {"from": 0.1, "to": 0.9}


def ball(sample=None, trajectories=None, **parameters):
    return {"model": "ball", "parameters": {"duration": 1, **parameters},
            "trajectories": {"frames": 3, **(trajectories or {})},
            **({"sample": sample} if sample else {})}


def attributes(path, group="ball"):
    with h5py.File(path) as file:
        return dict(file[group].attrs)


def assert_same_sweep(path, other):
    assert_same_bits(path, other)
    assert attributes(path) == attributes(other)


@pytest.fixture
def table(tmp_path):
    def write(text, **keys):
        (tmp_path / "cases.csv").write_text(text)
        return {"table": "cases.csv", **keys}

    return write


@pytest.fixture
def replay(tmp_path):
    def run(path, case, *options, **how):
        output = tmp_path / "replay.h5"
        rollsweep("replay", path, "--case", case, "-o", output, "--overwrite", *options, **how)
        return output

    return run


@pytest.mark.parametrize("name, text", [
    ("friction", "parameters: {friction: 0.5}"),
    ("restitution", "parameters: {contact: [glued], restitution: [0, 1]}"),
    ("initial_vy", "sample: {method: random, count: 2, ranges: {initial_vy: {from: 0, to: 1}}}"),
    ("contacts", "trajectories: {contacts: 5}")])
def test_a_config_is_refused_with_the_setting_that_it_needs(refusal, sweep, name, text):
    config = f"model: ball\n{text}\n"
    assert f"bad.yaml:2: {name} needs contact: free" in refusal(config)
    assert f"{name} needs" in refusal(config, "--set", "contact=glued")
    sweep(config, "--set", "contact=free", "--set", "duration=0.1")


def test_only_what_some_case_can_have_is_stored(sweep):
    glued, mixed = sweep(ball()), sweep(ball(contact=["glued", "free"]), ranks=2)
    assert attributes(mixed).keys() - attributes(glued).keys() == FREE_PARAMETERS
    assert read(mixed, "ball").keys() - read(glued, "ball").keys() == {"contact", *FREE_RESULTS}
    assert (read(mixed, "ball/trajectories").keys() - read(glued, "ball/trajectories").keys()
            == FREE_TRAJECTORY)
    for stop_at, stored in [("duration", False), (["duration"], False), ("liftoff", True)]:
        assert ("final_time" in read(sweep(ball(stop_at=stop_at)), "ball")) == stored


def test_set_passes_a_sweep_by(sweep, refusal):
    short = (CONFIGS / "combined.yaml", "--set", "duration=0.1", "--set", "shake_omega=2")
    plain, changed = sweep(*short), sweep(*short, "--set", "restitution=[0.5,1]")
    assert attributes(changed, "cup")["axes"] == "shake_force restitution"
    assert attributes(changed) == attributes(plain) and "restitution" not in attributes(plain)
    assert_array_equal(read(changed, "ball")["final_x"], read(plain, "ball")["final_x"])
    assert "--set initial_height=1: initial_height needs contact: free" in refusal(
        *short, "--set", "initial_height=1")


def test_sets_work_in_either_order_and_their_axes_keep_it(sweep):
    values = {"contact": ["glued", "free"], "friction": [0.1, 0.2]}
    for names in (["contact", "friction"], ["friction", "contact"]):
        sets = [word for name in names for word in ("--set", f"{name}={values[name]}")]
        assert_same_sweep(sweep(ball(), *sets), sweep(ball(**{n: values[n] for n in names})))


def test_gluing_a_free_sweep_merges_the_cases_that_become_equal(sweep):
    free = ball(contact="free", initial_u1=[1, 2, 3], friction=[0.1, 0.2], initial_u2=[4, 5],
                restitution=0.1, trajectories={"cases": [2, 9, 11], "contacts": 5})
    glued = ball(initial_u1=[1, 2, 3], initial_u2=[4, 5], trajectories={"cases": [0, 5]})
    assert_same_sweep(sweep(free, "--set", "contact=glued"), sweep(glued))
    sample = {"method": "sobol", "count": 20, "ranges": {"friction": RANGE}}
    assert_same_sweep(sweep(ball(sample, contact="free"), "--set", "contact=glued"), sweep(ball()))


@pytest.mark.parametrize("method", ["sobol", "latin", "random", "table"])
def test_gluing_a_sample_keeps_its_other_coordinates(sweep, table, method):
    names = ["friction", "initial_x", "restitution", "initial_z"]
    sample = (table(",".join(names) + "\n0.1,0.2,0.3,0.4\n0.5,0.6,0.7,0.8\n") if method == "table"
              else {"method": method, "count": 9, "ranges": dict.fromkeys(names, RANGE)})
    config = ball(sample, contact="free")
    glued = read(sweep(config, "--set", "contact=glued", ranks=2), "ball")
    both = read(sweep(config, "--set", "contact=[glued,free]"), "ball")
    assert not {"friction", "restitution"} & glued.keys()
    assert_array_equal([glued["initial_x"], glued["initial_z"], glued["final_x"]],
                       [both["initial_x"], both["initial_z"], both["final_x"][0]])


def test_a_column_of_values_needs_its_choice(sweep, refusal, table):
    text = "initial_x,friction\n1,0.1\n2,0.2\n"
    assert "column friction needs contact: free" in refusal(ball(table(text)))
    assert "friction" not in read(sweep(ball(table(text, ignore="friction"))), "ball")


@pytest.mark.parametrize("text", ["initial_x,contact,friction\n1,glued,0.1\n2,glued,0.2\n",
                                  "initial_x,restitution\n1,\n2,\n",
                                  "friction,initial_x,height\nhigh,1,tall\nlow,2,short\n"])
def test_a_column_that_the_table_itself_has_no_use_for_is_skipped(sweep, table, text):
    path = sweep(ball(table(text)))
    assert not (FREE_PARAMETERS | FREE_RESULTS) & read(path, "ball").keys()
    assert_array_equal(read(path, "ball")["final_x"],
                       read(sweep(ball(initial_x=[1, 2])), "ball")["final_x"])
    assert "skipped the table's column" in rollsweep("check", path.with_suffix(".yaml")).stderr


def test_only_a_row_that_switches_a_parameter_off_may_leave_it_empty(sweep, refusal, table):
    mixed = sweep(ball(table("friction,initial_vx,contact\n,,glued\n0.1,2,free\n")))
    alone = [sweep(ball()), sweep(ball(contact="free", friction=0.1, initial_vx=2))]
    assert_array_equal(read(mixed, "ball")["final_x"], [read(p, "ball")["final_x"] for p in alone])
    rollsweep("run", mixed.with_suffix(".yaml"), "-o", mixed, "--resume")
    assert "row 3: friction" in refusal(ball(table("friction,contact\n,glued\n,free\n")))


def test_replay_follows_the_case_and_then_the_sets(sweep, replay):
    mixed = sweep(ball(contact=["glued", "free"], friction=[0.1, 0.2],
                       trajectories={"contacts": 7}))
    glued = sweep(ball())
    free = sweep(ball(contact="free", friction=0.2, trajectories={"contacts": 7}))
    assert_same_sweep(sweep(attributes(replay(mixed, 1), "/")["config"]), glued)
    for case, sets, expected in [(1, [], glued), (3, [], free),
                                 (1, ["--set", "contact=free"], free),
                                 (1, ["--set", "contact=glued"], glued),
                                 (3, ["--set", "contact=glued"], glued)]:
        assert_same_sweep(replay(mixed, case, *sets), expected)
    assert_same_sweep(replay(glued, 0, "--set", "friction=0.2", "--set", "contact=free"),
                      sweep(ball(contact="free", friction=0.2)))
    replay(mixed, 1, "--set", "friction=0.3", expect=2)


def test_resume_compares_only_what_is_switched_on(sweep, forget):
    config = ball(contact="free", friction=0.1, initial_x=[1, 2, 3, 4])
    path, whole = (sweep(config, "--set", "contact=glued") for _ in range(2))
    assert forget(path, "ball", 1)
    resume = ("run", path.with_suffix(".yaml"), "-o", path, "--resume")
    assert "contact is free in the config, but glued" in rollsweep(*resume, expect=2).stderr
    assert "warning" not in rollsweep(*resume, "--set", "contact=glued", "--threads", 1).stderr
    assert_same_bits(path, whole)


@pytest.mark.parametrize("stop_at", ["duration", "liftoff"])
@pytest.mark.parametrize("layout", ["glued", "free", "first axis", "last axis", "table"])
def test_the_summary_counts_glued_and_free_balls_apart(sweep, table, layout, stop_at):
    spins, kinds = {"initial_u3": [0, 0.1, 8]}, {"contact": ["free", "glued"]}
    rows = "contact,initial_u3\nglued,8\nfree,0\nfree,8\nglued,9\nglued,0\n"
    varied = {"first axis": {**kinds, **spins}, "last axis": {**spins, **kinds},
              "table": {"sample": table(rows)}}.get(layout, {"contact": layout, **spins})
    path = sweep(ball(initial_u1=0, initial_u2=0, stop_at=stop_at, **varied))
    results = read(path, "ball")
    lifted = np.isfinite(results["liftoff_time"])
    words = results["contact"].astype(str) if "contact" in results else np.array(layout)
    words = np.broadcast_to(words[:, None] if layout == "first axis" else words, lifted.shape)
    expected = []
    for kind, ending in [("glued", "would lift off; contact: free lets them"),
                         ("free", "leave the street")]:
        if (among := words == kind).any():
            assert 0 < lifted[among].sum() < among.sum()
            which = "" if among.all() else f"with contact: {kind} "
            expected.append(f"  {lifted[among].sum()} of {among.sum()} ok cases {which}{ending}")
    lines = rollsweep("status", path).stdout.splitlines()
    assert [line for line in lines if " ok cases " in line] == expected
