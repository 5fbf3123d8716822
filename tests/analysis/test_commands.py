"""Every command on awkward files, mistakes, and installing."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import pytest
from PIL import Image

from rollsweep import messages
from support import ROOT, read

QUICK = {"map": ["--dpi", 30], "energy": ["--dpi", 30], "case": ["--dpi", 30, "--frames", 9],
         "animate": ["--dpi", 30, "--frames", 2], "report": [], "export": []}


@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
@pytest.mark.parametrize("name", ["cup", "six", "partial", "unstarted", "failed"])
@pytest.mark.parametrize("command", QUICK)
def test_every_command_takes_every_kind_of_file(files, plot, name, command):
    written = Path(plot(command, files(name), *QUICK[command]).out.strip())
    assert os.listdir() == [written.name] and written.name.startswith(name)
    if written.suffix in (".png", ".gif"):
        with Image.open(written) as image:
            assert len(image.convert("L").getcolors()) > 20
    else:
        assert ("cup" if name == "cup" else "ball") in written.read_text()[:9999]


@pytest.mark.filterwarnings("error::UserWarning")
def test_walls_without_impacts_do_not_collapse_the_layout(files, draw):
    picture = draw("case", files("settling"))
    picture.figure.draw_without_rendering()
    assert len(picture.curves("impulse (N s)")["top"]) == 0
    assert min(axes.get_position().width for axes in picture.panels) > 0.2


@pytest.mark.parametrize("ending, start", [("pdf", b"%PDF"), ("SVG", b"<?xml")])
def test_the_ending_picks_the_format(files, plot, ending, start):
    plot("map", files("sampled"), "-o", f"a b.{ending}")
    assert Path(f"a b.{ending}").read_bytes().startswith(start)


def test_the_sweep_that_has_the_result_is_taken(files, draw):
    assert draw("map", files("failed"), "-r", "impacts").title.startswith("cup: impacts")


@pytest.mark.parametrize("arguments, said", [
    ("map -r energy_eror_max", "did you mean energy_error_max?); choose from: "),
    ("map -x gravity", "street_amplitude, street_frequency, ball_radius, kinematics"),
    ("map --sweep cup", "choose from: ball"),
    ("map -s street_amplitude=0.15", "choose from: 0, 0.1, 0.2, 0.3, 0.4, 0.5"),
    ("map -s street_amplitude=1/0", "choose from: 0, 0.1"),
    ("map -s kinematics=fast", "choose from: exact, arc_length"),
    ("map -s gravity=1", "choose from: 9.8"),
    ("map -s kinematics", "NAME=VALUE"),
    ("map -s ball_radius=1 -s ball_radius=2", "no case has"),
    ("map -x ball_radius -y ball_radius", "twice"),
    ("map --panels street_amplitude,street_frequency,ball_radius", "60 panels"),
    ("map --reduce sum", "median"),
    ("map --reduce share", "--where"),
    ("map --where big", "finite"),
    ("map --limits 0 1", "above 0"),
    ("map --dpi 0", "from 20 to 1200"),
    ("map --colour red", "--panels"),
    ("map -o a.yaml", ".png, .pdf, .svg"),
    ("map -o missing/a.png", "No such file"),
    ("energy --against tolerance", "choose from: radius_ratio, kinematics"),
    ("case --case 120", "0 to 119"),
    ("case --case 116", "radius_too_large"),
    ("case --case 1 --worst", "--case"),
    ("case -s ball_radius=1", "street_amplitude, street_frequency, kinematics"),
    ("animate --fps nan", "not a number"),
    ("export -r speed", "final_u1"),
    ("draw", "report"),
])
def test_a_mistake_gets_one_line_with_the_valid_names(files, refused, arguments, said):
    command, *options = arguments.split()
    assert said in refused(command, files("grid"), *options)


def test_unreadable_files_get_one_line(files, refused):
    whole = files("grid").read_bytes()
    Path("cut.h5").write_bytes(whole[:len(whole) // 2])
    Path("text.h5").write_text("model: ball\n")
    h5py.File("foreign.h5", "w").close()
    with h5py.File(shutil.copy(files("grid"), "newer.h5"), "r+") as file:
        file.attrs["format_version"] = 3
    messages_for = {"cut.h5": "truncated", "text.h5": "not HDF5", "foreign.h5": "not a rollsweep",
                    "newer.h5": "version 3", "none.h5": "No such file", ".": "directory"}
    for name, said in messages_for.items():
        assert said in refused("report", name)


def test_inputs_are_never_overwritten(files, refused):
    shutil.copy(files("table"), "results.html")
    shutil.copy(files("table").with_suffix(".yaml"), "config.html")
    shutil.copy(files("table").parent / "cases.csv", "cases.csv")
    os.symlink("results.html", "link.png")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for command, output in [("report", "results.html"), ("report", "config.html"),
                            ("export", "cases.csv"), ("map", "link.png")]:
        assert "will not overwrite" in refused(command, "results.html", "-o", output)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_only_a_page_of_rollsweep_is_replaced(files, plot, refused):
    page = Path(plot("report", files("cup")).out.strip())
    plot("report", files("cup"))
    page.write_text("<!doctype html>my own page")
    assert "will not overwrite" in refused("report", files("cup"))
    assert "will not overwrite" in refused("animate", files("cup"), "-o", page)
    assert page.read_text() == "<!doctype html>my own page"


def test_an_export_that_became_the_table_of_cases_is_kept(files, plot, refused):
    plot("export", files("cup"), "-o", "cases.csv")
    assert "reads a table" in refused("export", files("table"), "-o", "cases.csv")
    for _ in range(2):
        plot("export", files("table"), "-o", "ases.csv")


def test_an_earlier_output_is_replaced_only_by_a_whole_one(files, plot, refused):
    plot("export", files("cup"), "-o", "a.csv")
    plot("export", files("ball"), "-o", "a.csv")
    assert Path("a.csv").read_text().splitlines()[1].startswith("ball,0,ok")
    Path("a.png").write_text("earlier")
    refused("map", files("ball"), "-r", "nothing", "-o", "a.png")
    assert Path("a.png").read_text() == "earlier"


def test_without_the_program_a_case_is_refused_but_a_report_is_written(files, plot, refused,
                                                                       monkeypatch):
    path = files("grid")
    monkeypatch.setenv("ROLLSWEEP", "no-such-program")
    assert "no-such-program" in refused("case", path, "--case", 1)
    assert "The worst case is not drawn" in Path(plot("report", path).out.strip()).read_text()


def test_long_work_shows_progress(files, plot, monkeypatch):
    assert plot("export", files("grid")).err == ""
    monkeypatch.setattr(messages, "LOG_SECONDS", 0)
    assert "exporting ball: 100%" in plot("export", files("grid")).err


def run(*command, **environment):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True,
                          env={**os.environ, "PYTHONPATH": "", **environment})
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_report_runs_uninstalled_and_again(files):
    for _ in range(2):
        assert run(sys.executable, "-m", "rollsweep", "report", files("ball"), "-o", "a b.html",
                   PYTHONPATH=str(ROOT / "analysis")) == "a b.html\n"


def test_the_program_is_found_in_the_checkout(tmp_path):
    shutil.copytree(ROOT / "analysis" / "rollsweep", tmp_path / "analysis" / "rollsweep",
                    ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "build").mkdir()
    (tmp_path / "build" / "rollsweep").touch(0o755)
    found = run(sys.executable, "-c", "from rollsweep.program import find_program as find; "
                "print(find())", PYTHONPATH=str(tmp_path / "analysis"), ROLLSWEEP="", PATH="")
    assert found == f"{tmp_path / 'build' / 'rollsweep'}\n"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_plots_a_file(files, tmp_path, source):
    leftovers = shutil.ignore_patterns("build", "*.egg-info", "__pycache__", ".*")
    copy = shutil.copytree(ROOT / "analysis", tmp_path / "clone" / "analysis", ignore=leftovers)
    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", "dist", copy)
        (target,) = Path("dist").glob("*.whl")
    else:
        for words in ("init", "add .", "commit --no-verify --no-gpg-sign -m test"):
            run("git", "-C", copy.parent, "-c", "user.name=test", "-c", "user.email=test@localhost",
                *words.split())
        target = f"git+{copy.parent.as_uri()}#subdirectory=analysis"
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "env")
    # Debian registers its h5py under another name, so pip would not see it.
    run("env/bin/python", "-m", "pip", "install", "--no-index", "--no-build-isolation", "--no-deps",
        target)
    shutil.rmtree(copy.parent)
    run("env/bin/rollsweep-plot", "map", files("ball"), "-o", "a.svg")
    error = read(files("ball"), "ball")["energy_error_max"]
    assert f"{error:.4g}" in Path("a.svg").read_text()
    run("env/bin/rollsweep-plot", "report", files("ball"), "-o", "a.html")
    for name in ("map.js", "report.css"):
        asset = ROOT / "analysis" / "rollsweep" / "pages" / name
        assert asset.read_text() in Path("a.html").read_text()
    for model in ("ball", "cup"):
        run("env/bin/rollsweep-plot", "animate", files(model), "-o", "a.html")
        script = ROOT / "analysis" / "rollsweep" / "models" / model / "scene.js"
        assert script.read_text() in Path("a.html").read_text()
    assert list(Path("env").glob("lib/*/site-packages/rollsweep/py.typed"))
