"""The C tests, and the other ways to build the project."""

import json
import shlex
import shutil

import h5py
import pytest

from support import BUILD, ROOT, command, read, unpack, write_config
from system.running import call, needs, progress

SANITIZED = BUILD / "sanitized"
C_TESTS = sorted(path.stem for path in (ROOT / "tests" / "unit").glob("test_*.c"))
needs_sanitized = pytest.mark.skipif(
    not SANITIZED.exists(), reason="needs the build that tests/run.sh makes where ASan works")


@pytest.mark.parametrize("name", C_TESTS)
def test_c(name):
    call(BUILD / name, cwd=BUILD / "tests")


@needs_sanitized
@pytest.mark.parametrize("name", C_TESTS)
def test_c_under_sanitizers(name):
    call(SANITIZED / name, cwd=SANITIZED / "tests")


def sanitized(*arguments, ranks=None):
    """Leaks are not looked for, since Open MPI has its own."""
    launcher = command(ranks=ranks)[:-1]
    call(*launcher, SANITIZED / "rollsweep", *arguments, env={"ASAN_OPTIONS": "detect_leaks=0"})


@needs_sanitized
def test_the_program_under_sanitizers(small, output):
    sanitized("check", small.config)
    sanitized("run", small.config, "-o", output, "--threads", 2, ranks=2)
    with h5py.File(output, "r+") as file:
        file["cup/status"][0] = 0
    sanitized("run", small.config, "-o", output, "--resume")
    sanitized("status", output)
    sanitized("replay", output, "--sweep", "cup", "--worst", "-o", output.with_name("worst.h5"))
    for name in ("ball", "cup"):
        assert (read(output, name)["status"] == read(small.complete, name)["status"]).all()


@needs_sanitized
def test_studies_and_reduced_sweeps_under_sanitizers(tmp_path):
    """The stopped file of format 2 has one of each, and a checkpoint to take up."""
    old, config = unpack("format_2", tmp_path), tmp_path / "format_2.yaml"
    sanitized("run", config, "-o", old, "--resume", ranks=2)
    sanitized("replay", old, "--sweep", "balls", "--worst", "-o", tmp_path / "worst.h5")
    config = write_config(tmp_path / "few.yaml", config.read_text().replace("100000", "100"))
    sanitized("run", config, "-o", tmp_path / "new.h5", "--reuse", old)
    assert progress(old) == (200010, 200010) and progress(tmp_path / "new.h5") == (210, 210)


@needs_sanitized
def test_curves_under_sanitizers(tmp_path, output):
    old = unpack("format_2_curves", tmp_path)
    sanitized("run", old.with_suffix(".yaml"), "-o", output, ranks=2)
    sanitized("replay", output, "--sweep", "ball", "--case", 2, "-o", tmp_path / "one.h5")
    for name in ("ball", "cup"):
        assert (read(output, name)["status"] == read(old, name)["status"]).all()


@needs_sanitized
def test_the_sanitized_build_is_the_one_against_parallel_hdf5():
    if not any(map(shutil.which, ["h5pcc", "h5pcc.openmpi"])):
        pytest.skip("needs parallel HDF5")
    libraries = call("ldd", SANITIZED / "rollsweep").stdout.splitlines()
    hdf5 = next(line.split()[2] for line in libraries if "libhdf5" in line and "_hl" not in line)
    assert "H5Pset_fapl_mpio" in call("nm", "-D", hdf5).stdout


@needs("aarch64-linux-gnu-gcc")
def test_the_models_compile_for_aarch64(tmp_path):
    """With the flags of the baseline build, and this machine's GSL headers, which are portable.
    SLEEF's are not."""
    (tmp_path / "gsl").symlink_to(call("gsl-config", "--prefix").stdout.strip() + "/include/gsl")
    entries = [entry for entry in json.loads((BUILD / "compile_commands.json").read_text())
               if entry["file"].startswith((f"{ROOT}/src/model", f"{ROOT}/src/solve"))
               and "-mavx" not in entry["command"]]
    assert entries
    for entry in entries:
        flags = [word for word in shlex.split(entry["command"])
                 if word.startswith(("-D", "-I", "-W", "-std", "-f")) and "SLEEF" not in word]
        call("aarch64-linux-gnu-gcc", *flags, "-O1", "-I", tmp_path, "-c", entry["file"],
             "-o", tmp_path / "object.o")


@needs("clang")
def test_the_readers_survive_a_short_fuzzing():
    call(ROOT / "tests" / "fuzz" / "run.sh", "--fixed")
