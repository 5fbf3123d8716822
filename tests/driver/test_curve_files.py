"""The key `curves`: files as they come, smoothing, and random roads."""

import hashlib
import os
import platform
import threading

import h5py
import numpy as np
import pytest
from scipy.interpolate import CubicSpline
from scipy.signal import welch

from support import rollsweep, write_config

G = 9.80665
BRIEF = {"model": "ball", "parameters": {"duration": 0.01}, "trajectories": {"cases": 0}}
X, Y = [0, 0.0011, 0.25, 2], [0.0015, -0.00225, 0, 0.007]


def stored(path, group="ball"):
    with h5py.File(path) as file:
        return {name: (curve["x"][()], curve["y"][()])
                for name, curve in file[group]["curves"].items()}


def rows(form, x_scale=1, y_scale=1, mark="."):
    return "".join(form.format(*(f"{number:.10g}".replace(".", mark)
                                 for number in (x * x_scale, y * y_scale))) for x, y in zip(X, Y))


def as_table(x, y):
    return "".join(f"{a!r},{b!r}\n" for a, b in zip(map(float, x), map(float, y)))


@pytest.fixture
def load(sweep, tmp_path):
    """Gives the points of each curve, from its file's content and its other keys."""

    def run(files):
        for name, (content, _) in files.items():
            data = content if isinstance(content, bytes) else content.encode()
            (tmp_path / name).write_bytes(data)
        curves = {name.split(".")[0]: {"table": name, **keys} for name, (_, keys) in files.items()}
        return stored(sweep({**BRIEF, "curves": curves}, "--threads", 1))

    return run


def test_tables_as_they_come(load):
    plain, milli = rows("{},{}\n"), rows("{},{}\n", 1, 1000)
    files = {
        "plain": ("x,y\n" + plain, {}),
        "bare": (plain, {}),
        "bare_spaces": ("A road of 2024\n\n" + rows("  {}   {}\n"), {}),
        "bare_commas": (rows("{};{}\r\n", mark=","), {}),
        "bare_spaced_commas": (rows("{} {}\n", mark=","), {}),
        "numbered": (rows("7\t{1}\t{0}\n"), {"x": 3, "y": 2}),
        "savetxt": ("# A measured road\n# x (m) z (mm)\n" + rows("{} {}\n", 1, 1000), {}),
        "phyphox": ('"Time (s)","Linear Acceleration x (m/s^2)","Linear Acceleration y (m/s^2)"\n'
                    + rows("{},9E0,{}\n"), {"x": "Time (s)", "y": "linear acceleration y"}),
        "only_y": ("t,a,b\n" + rows("{},text,{}\n"), {"y": "b"}),
        "stamped": ("when,note,t,T\n" + rows("2024-01-01 10:00,ok,{},{}\n"), {"x": "t", "y": "T"}),
        "german": (("Strecke;Nord\n;\nWeg [cm];H\u00f6he [\u00b5m]\n"
                    + rows("{};{}\n", 100, 1e6, ",")).encode("latin-1"), {}),
        "quoted_commas": ("x,y\n" + rows('"{}","{}"\n', mark=","), {}),
        "wide": (("t (ms)\ta (gal)\r\n" + rows("{}\t{}\r\n", 1000, 100)).encode("utf-16"), {}),
        "units_below": ("x,y\nm,mm\n" + milli, {}),
        "units_above": ("m,mm\nx,y\n" + milli, {}),
        "remark_below": ("x,y (mm)\n# dry and sunny\n" + milli, {}),
        "suffix": ("time_ns,acc_cm_s2\n" + rows("{},{}\n", 1e9, 100), {}),
        "capitals": ("X (M),HEIGHT (LEFT) (MM)\n" + milli, {}),
        "full_width": ("x,z\uff08mm\uff09\n" + milli, {}),
        "symbols": ("s,h\n" + plain, {}),
        "overridden": ("x,y (left)\n" + milli, {"y_unit": "mm"}),
        "pandas": (",x,y\n" + rows("0,{},{}\n"), {}),
        "r": ('"x" "y"\n' + rows('"1" {} {}\n'), {}),
        "ragged": ("x,y,z\n" + rows("{},{},1\n") + ",,1\n,,\n\n", {}),
        "fortran": ("0 1.5D-03\n.11D-2 -2.25d-3\n0.25 0\n2 7E-3\n", {}),
    }
    for name, (x, y) in load(files).items():
        assert (name, x.tolist(), y.tolist()) == (name, X, Y)


def test_late_times_are_noticed_and_can_be_moved(load, tmp_path):
    log = "time,gFx\n" + "".join(f"{1700000000 + t},{t}\n" for t in (0.25, 0.5, 1))
    x, y = load({"late": (log, {"start": 2, "y_unit": "g"})})["late"]
    assert x.tolist() == [2, 2.25, 2.75] and y.tolist() == [G / 4, G / 2, G]
    config = write_config(tmp_path / "late.yaml", {**BRIEF, "curves": {"a": {"table": "late"}}})
    assert "'start: 0'" in rollsweep("check", config).stderr


def record(size="NPTS=    6, DT=   .0050 SEC", what="ACCELERATION TIME SERIES IN UNITS OF G",
           values="  .1234E-02-.2000E+00  1.2D-03\r\n -4.-.5 +6"):
    return f"PEER NGA STRONG MOTION DATABASE RECORD\r\nMade up, 1/2/2000, 90\r\n{what}\r\n" \
           f"{size}\r\n{values}"


def test_peer_records(load):
    curves = load({
        "west.AT2": (record(), {}),
        "old.at2": (record("   6    0.00500    NPTS, DT"), {}),
        "renamed.txt": (record(what="ACCELERATION IN UNITS OF G. FILTER POINTS: HP=0.1 Hz"), {}),
        "padded.AT2": (record(what="") + " .0000E+00 .0000E+00\r\n\r\n", {}),
        "metric.AT2": (record(what="ACCELERATION TIME HISTORY IN UNITS OF CM/SEC/SEC"), {}),
        "speed.VT2": (record(what="VELOCITY TIME SERIES IN UNITS OF CM/S"), {"y_unit": "cm/s"}),
    })
    for name, (x, y) in curves.items():
        unit = 0.01 if name in ("metric", "speed") else G
        np.testing.assert_allclose(x, 0.005 * np.arange(6), rtol=1e-15)
        np.testing.assert_allclose(y / unit, [0.001234, -0.2, 0.0012, -4, -0.5, 6], rtol=1e-15)


HOLE = as_table([*range(20), *range(40, 60)], [0] * 40)


@pytest.mark.parametrize("content, keys, message", [
    ("x,y\n0,0\n1,1\n1.0,2\n3,3\n", {}, "row 4: column 'x': 1.0 repeats the x of row 3"),
    ("0,0\n2,1\n# a note\n1,2\n", {}, "row 4: column 1: 1 falls below the x of row 2"),
    ("x,y\n0,0\n1,\n2,2\n3,3\n", {}, "row 3: column 'y' is empty"),
    ("0,\n1,1\n2,2\n3,3\n", {}, "row 1: column 2 is empty"),
    ("0m,0m\n1,1\n2,2\n3,3\n", {}, "row 1: column 1: '0m' is not a finite number"),
    (",0\n1,1\n2,2\n3,3\n", {}, "row 1: column 1 is empty"),
    ("0 NaN\n1 1\n2 2\n3 3\n", {}, "row 1: column 2: 'NaN'"),
    ("x;y\n0;0\n;\n2;2\n3;3\n", {}, "row 3: x and y are empty"),
    (HOLE, {}, "row 21: x jumps by 21"),
    (as_table([*range(20), 40, 41, *range(70, 90)], [0] * 42), {}, "row 21: x jumps by 21"),
    (as_table([0, *range(40, 60)], [0] * 21), {}, "row 2: x jumps by 40"),
    (as_table([*range(20), 40], [0] * 21), {}, "row 21: x jumps by 21"),
    ("# units: mm\n0 0\n", {}, "row 1: this row mentions the unit mm"),
    ("0;1.234\n1;2\n2;3\n", {"decimal": "comma"}, "row 1: '1.234' is ambiguous"),
    ("0,0\n0.1,0\n0.3,0\n0.4,0\n", {"max_step": 0.1}, "row 3: x jumps by 0.2"),
    ("x,y\n0,0\n1,1\n", {}, "row 3: too few points"),
    ("", {}, "row 1: there are no points"),
    ("x\n0\n1\n2\n", {}, "row 1: y: the table has 1 column"),
    ("x,y\n0,0,1,5\n", {}, "a decimal comma"),
    ("x;y\n0;0,5\n1;0,25\n2;0.5\n", {}, "row 4: column 'y': '0.5' has another decimal mark"),
    ("x;y\n0;1.234\n1;2\n2;3\n", {}, "row 2: '1.234' is ambiguous"),
    ("x,y (furlong)\n0,0\n", {}, "row 1: column 'y (furlong)': unknown unit 'furlong'"),
    ("x,y (mm)\nm,cm\n0,0\n", {}, "row 2: column 'y (mm)': this row gives another unit"),
    ("x,z_min\n0,0\n", {}, "'min' may be a unit or a word"),
    ("# all heights are in mm\n0 0\n", {}, "row 1: this row mentions the unit mm"),
    ("x,height\n0,0\n", {"y": "hieght"}, "y: there is no column 'hieght'; did you mean 'height'"),
    ("x,a,a\n0,0,0\n", {"y": "a"}, "several columns are called 'a'"),
    ("z,x\n0,0\n", {"y": "z"}, "column 'z' is both x and y"),
    (record(values="1 2 3\n4 5\n"), {}, "row 6: the record ends after 5 values, but NPTS = 6"),
    (record(values="1 2 3\n4 5 6 7\n"), {}, "row 6: there are more values than NPTS"),
    (record(values="0.1E-020.1E-02"), {}, "row 5: '0.1E-020.1E-02' is not a finite number"),
    (record("NPTS= 6, DT= 0 SEC"), {}, "row 4: DT is 0"),
    (record("NPTS= 6, DT= 5 MSEC"), {}, "row 4: a PEER record has four lines"),
    (record(what="VELOCITY TIME SERIES IN UNITS OF CM/S"), {}, "row 3: this record holds no acc"),
    (record(), {"y": "a"}, "this is a PEER record"),
    (record(), {"smooth": 1}, "smooth: 1 does not suit the curve 'c'"),
], ids=lambda value: "")
def test_faulty_files(refusal, tmp_path, content, keys, message):
    (tmp_path / "f").write_text(content)
    assert message in refusal({**BRIEF, "curves": {"c": {"table": "f", **keys}}})


def test_long_steps_that_are_meant(load):
    sketch = [-100, *np.linspace(0, 1, 10), 100]
    curves = load({"bridged": (HOLE, {"max_step": 21}), "sketch": (as_table(sketch, sketch), {})})
    assert curves["bridged"][0].size == 40 and curves["sketch"][0].tolist() == sketch


def test_a_named_decimal_mark_settles_three_decimals(load):
    curves = load({"comma": ("0\t12,000\n1\t12,111\n2\t12,220\n", {"decimal": "comma"}),
                   "point": ("0;12.000\n1;12.111\n2;12.220\n", {"decimal": "point"})})
    assert curves["comma"][1].tolist() == curves["point"][1].tolist() == [12, 12.111, 12.22]


@pytest.mark.parametrize("x, keys, warning", [
    (np.repeat(np.arange(50) / 50, 2) + np.tile([0, 1e-5], 50), {}, "too uneven for a spline"),
    (np.repeat(np.arange(50) / 50, 2) + np.tile([0, 1e-5], 50), {"smooth": 0.2}, ""),
    (np.linspace(1, 2, 100), {}, "plays from 1 to 2 s, which is outside the run"),
    (np.linspace(-2, 0, 100), {}, "outside the run"), (np.linspace(1, 2, 100), {"start": 0}, "")])
def test_records_that_would_mislead_get_a_warning(tmp_path, x, keys, warning):
    (tmp_path / "f").write_text(as_table(x, np.sin(7 * x) + 0.05 * (-1) ** np.arange(100)))
    config = {"model": "ball", "curves": {"c": {"table": "f", **keys}},
              "parameters": {"duration": 0.01, "shake_curve": "c", "shake_acceleration": 1}}
    said = rollsweep("run", write_config(tmp_path / "c.yaml", config), cwd=tmp_path).stderr
    assert warning in said if warning else said == ""


ROAD = "{iso8608: A, length: 10}"


@pytest.mark.parametrize("text, message", [
    ("curves: {table: a.csv}", "2: 'curves' must map names to curves"),
    ("curves: {a: a.csv}", "2: the curve 'a' needs 'table' or 'iso8608'"),
    ("curves:\n  a:\n    tabel: a",
     "4: unknown key 'tabel' in the curve 'a'; did you mean 'table'"),
    ("curves: {a: {table: a, iso8608: A}}", "2: 'iso8608' does not go with 'table'"),
    ("curves: {a: {iso8608: [A, B]}}", "2: 'iso8608' in the curve 'a' must be a single value"),
    ("curves: {a: {iso8608: I}}", "2: iso8608: unknown choice 'I'"),
    ("curves: {a: {iso8608: A, length: 1e9}}", "2: length: 1e9 is out of range"),
    ("curves: {a: {table: gone.csv}}", "2: cannot read the table"),
    (f"curves: {{road: {ROAD}}}\nparameters: {{shake_curve: raod}}",
     "3: shake_curve: unknown curve 'raod'; did you mean 'road'? allowed: none, road; define"),
    (f"curves: {{Off: {ROAD}}}", "2: curves: 'Off' already means"),
    (f"curves: {{sin: {ROAD}}}", "2: curves: 'sin' is already a function"),
    (f"curves: {{gravity: {ROAD}}}", "2: curves: 'gravity' is already a parameter"),
    (f"curves: {{impacts: {ROAD}}}", "2: curves: 'impacts' is already a result"),
    (f"curves:\n  a: {ROAD}\n  A: {ROAD}", "4: curves: 'A' is already the curve 'a' of line 3"),
], ids=lambda value: "")
def test_faulty_definitions(refusal, text, message):
    assert f"bad.yaml:{message}" in refusal(f"model: cup\n{text}")


def test_a_table_is_not_overwritten(tmp_path):
    table = write_config(tmp_path / "a.csv", HOLE)
    config = write_config(tmp_path / "a.yaml", {**BRIEF, "curves": {"a": {"table": "a.csv"}}})
    assert "is the table" in rollsweep("run", config, "-o", table, "--overwrite", expect=2).stderr
    assert table.read_text() == HOLE


def test_sweeps_share_curves_and_read_a_file_once(sweep, tmp_path):
    os.mkfifo(tmp_path / "pipe")  # a second reading would never end
    threading.Thread(target=(tmp_path / "pipe").write_text, args=[rows("{},{}\n")],
                     daemon=True).start()
    path = sweep({"curves": {"common": {"table": "pipe"}},
                  "sweeps": {"a": BRIEF, "b": {**BRIEF, "curves": {"own": {"table": "pipe"}}}}})
    assert list(stored(path, "a")) == ["common"]
    assert [y.tolist() for _, y in stored(path, "b").values()] == [Y, Y]


@pytest.mark.parametrize("size", [1e-3, 1, 50])
def test_smoothing(load, size):
    """Lengths are in units of `smooth`. The errors count right up to the ends."""
    rng = np.random.default_rng(round(1000 * size))
    even, scattered = np.linspace(0, 41.3, 2003), np.sort(rng.uniform(0, 41.3, 4001))
    phase, noise = rng.uniform(0, 7), rng.normal(0, 0.01, 4001)

    def wave(length):
        return lambda u: np.cos(2 * np.pi * u / length + phase) + 0.3 * u + 100

    cases = {  # places, what is kept, what is removed, the error allowed
        "line": (scattered, lambda u: 3 * u - 7, 0, 1e-10),
        "shortest": (even, wave(1), 0, 1e-3),
        "longer": (scattered, wave(5), 0, 1e-4),
        "longest": (even, wave(100), 0, 1e-6),
        "ripple": (even, wave(5), np.sin(2 * np.pi * even / 0.66), 1e-4),
        "aliased": (even, wave(5), np.sin(2 * np.pi * even / 0.11), 1e-3),
        # The filter passes 5% of the noise's power: a deviation of 0.0023, or 0.0053 at the ends.
        "noisy": (even, wave(3), noise[:2003], 4 * 0.0053),
        "crowded": (scattered, wave(3), noise, 0.03),
    }
    curves = load({name: (as_table(size * (u + 3), size * (kept(u) + removed)), {"smooth": size})
                   for name, (u, kept, removed, _) in cases.items()})
    for name, (u, kept, _, allowed) in cases.items():
        x, y = curves[name]
        assert (x[0], x[-1]) == (size * (u[0] + 3), size * (u[-1] + 3)) and x.size <= 416
        spline = CubicSpline(x / size - 3, y / size, bc_type="natural")
        fine = np.linspace(u[0], u[-1], 20001)
        assert np.abs(spline(fine) - kept(fine)).max() < allowed, name
        if name == "noisy":
            assert np.std(spline(fine) - kept(fine)) == pytest.approx(0.0023, rel=0.25)
        if name in ("longer", "ripple"):
            assert np.abs(spline(fine, 2)).max() == pytest.approx((2 * np.pi / 5)**2, rel=0.03)


def test_a_kerb_near_an_end_is_not_blown_up(load):
    x = np.linspace(0, 30, 1501)
    curves = load({f"k{i}": (as_table(x, x < i / 20), {"smooth": 1}) for i in range(1, 20)})
    for _, y in curves.values():
        assert -0.2 < y.min() and y.max() < 1.25 and np.abs(y[-50:]).max() < 1e-5


def heights(points, count):
    x, y = points
    return CubicSpline(x, y, bc_type="periodic")(np.arange(count) * x[-1] / count)


def test_roads_have_their_spectrum_and_height(sweep):
    roads = {f"r{grade}": {"iso8608": grade, "length": length, "seed": length % 7}
             for grade, length in zip("ABCH", (2000, 200, 333, 60))}
    for name, points in stored(sweep({**BRIEF, "curves": roads})).items():
        length, g0 = roads[name]["length"], 16e-6 * 4**"ABCDEFGH".index(name[1])
        assert (points[0][0], points[0][-1]) == (0, length) and points[0].size < 18.2 * length
        z = heights(points, 50 * length)
        assert z.std() == pytest.approx(3.81e-3 * np.sqrt(g0 / 16e-6), rel=2e-3)
        n, density = np.fft.rfftfreq(z.size, 0.02), 2 * length * np.abs(np.fft.rfft(z) / z.size)**2
        band = (n > 0.011 - 1e-9) & (n < 2.83 + 1e-9)
        np.testing.assert_allclose(density[band][1:], g0 * (n[band][1:] / 0.1)**-2, rtol=5e-3)
        assert density[~band].sum() < 1e-8 * density.sum()
        if length == 2000:  # as an engineer would measure it; it shows that the phases are random
            n, density = welch(z, fs=50, nperseg=2500)
            ratio = (density * (n / 0.1)**2 / g0)[(n > 0.15) & (n < 2.7)]
            assert ratio.mean() == pytest.approx(1, abs=0.03) and np.abs(ratio - 1).max() < 0.4
            assert np.abs(z).max() < 5 * z.std()


def test_a_road_depends_on_its_seed_alone(sweep):
    road = {"iso8608": "B", "length": 200, "seed": 1}
    elsewhere = {"GSL_RNG_SEED": "5", "GSL_RNG_TYPE": "taus",
                 "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-AVX2"}
    curves = stored(sweep({**BRIEF, "curves": {
        "other": {**road, "seed": 0}, "b": road, "d": {**road, "iso8608": "d"},
        "soft": {**road, "smooth": 3}}}, env=elsewhere))
    b = curves["b"][1]
    assert (4 * b == curves["d"][1]).all()
    assert abs(np.corrcoef(np.diff(b), np.diff(curves["other"][1]))[0, 1]) < 0.1
    # Results files compare these bits on --resume, on whatever machine.
    if platform.machine() == "x86_64":
        assert hashlib.sha256(b.tobytes()).hexdigest()[:16] == "835cc113f27d99aa"
    whole, soft = (np.fft.rfft(heights(curves[name], 10000)) for name in ("b", "soft"))
    np.testing.assert_allclose(soft[3:67], whole[3:67], rtol=1e-3)
    assert np.abs(soft[100:]).max() < 1e-4 * np.abs(whole).max() and curves["soft"][0].size < 700
