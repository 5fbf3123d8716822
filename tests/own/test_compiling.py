"""The compiler, the cache and the loading of users' models."""

import os
import platform
import re
import shutil
import signal
from pathlib import Path

import h5py
import pytest

from own.compiling import CONFIG, Site, assert_decayed
from support import BINARY, BUILD, ROOT, assert_same_bits, command, read, write_config
from system.running import Background, call, descendants, is_alive, needs, until

NONE = {"CC": "/no/such/cc"}
STIFF = ("--set", "integrator=[native, msbdf]")
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs several kernels")


@pytest.fixture
def site(tmp_path, model_cache):
    return Site(tmp_path, model_cache.with_name("compiled"))


def attribute(path, name):
    with h5py.File(path) as file:
        value = file.attrs[name]
    return value.decode() if isinstance(value, bytes) else value


def test_only_what_is_missing_is_compiled(site):
    site.rollsweep("describe", site.model)
    assert site.calls() == []
    assert "compiled for" in site.rollsweep("check", site.config).stdout
    assert site.run() == site.run("--set", "duration=10", "--set", "tolerance=1e-11") == []
    assert ["NARROW" in line for line in site.calls()] == [False]
    assert site.run(*STIFF) == []
    assert ["NARROW" in line for line in site.calls()] == [False, True]
    assert {entry.stat().st_mode & 0o777 for entry in site.entries()} == {0o600}
    assert site.cache.stat().st_mode & 0o777 == 0o700

    site.run(LOGCC_VERSION="2")
    site.run(CC=f" {site.compiler}  -g0")
    assert len(site.calls()) == 4 and site.calls()[-1].startswith("-g0 ")
    shutil.rmtree(site.cache)
    site.rollsweep("status", site.output)
    assert len(site.calls()) == 4 and not list(site.temporary.iterdir())


def test_sweeps_of_one_model_share_its_builds_which_are_made_side_by_side(site):
    (site.folder / "cases.csv").write_text("rate,integrator\n0.5,native\n1,rk8pd\n2,native\n")
    write_config(site.config, {"sweeps": {
        "decay": CONFIG, "ball": {"model": "ball", "parameters": {"duration": 0.1}},
        "table": {"model": "decay.yaml", "sample": {"table": "cases.csv"}},
        "measured": {**CONFIG, "measure": {"results": {"least": "min(x)"}}}}})
    site.run(LOGCC_FIRST='for _ in {1..2400}; do (($(wc -l <"$here/calls") > 1)) && break; '
                         'sleep 0.05; done; (($(wc -l <"$here/calls") > 1)) || exit')
    assert len(site.calls()) == 2
    assert_decayed(site.output, "table")
    assert_decayed(site.output, "measured")


@pytest.mark.parametrize("env, cause", [
    (NONE, "'/no/such/cc' cannot be run: it was not found"),
    ({"CC": "", "PATH": "/no/such"}, "'cc' cannot be run: it was not found"),
    ({"CC": "/etc"}, "Permission denied"),
    ({"CC": "false"}, "--version gave exit status 1"),
    ({"CC": "true"}, "wrote no library"),
    ({"CC": "cc; touch ran"}, "not found"),
    ({"LOGCC_FIRST": "echo note; echo 'a.c: error: no %s.h' >&2; exit 4"},
     "failed with exit status 4, a.c: error: no %s.h;"),
    ({"LOGCC_FIRST": "kill -KILL $$"}, "failed with signal 9"),
    ({"LOGCC_FIRST": 'echo text >"$library"; exit'}, "cannot be loaded")])
def test_without_a_working_compiler_there_is_one_line_and_no_change(site, env, cause):
    site.config.write_text("parameters: {rate: 2}\n\nmodel: decay.yaml")
    site.output.write_text("precious")
    for words in [("check",), ("run", "--overwrite"), ("run", "-o", "new.h5")]:
        (line,) = site.rollsweep(*words, "study.yaml", expect=2, **env).stderr.splitlines()
        assert line.startswith("rollsweep: study.yaml:3: the model cannot be compiled")
        assert cause in line and "name one in CC" in line
    assert site.output.read_text() == "precious"
    assert sorted(os.listdir(site.folder)) == [
        "cache", "decay.yaml", "study.h5", "study.yaml", "tmp", "tools"]
    assert site.entries() == list(site.temporary.iterdir()) == []


@pytest.mark.parametrize("name, number, status", [
    ("run", signal.SIGUSR1, 3), ("run", signal.SIGINT, 3), ("check", signal.SIGHUP, -signal.SIGHUP),
    ("check", signal.SIGINT, -signal.SIGINT)])
def test_a_stop_during_a_long_compile_leaves_nothing(site, name, number, status):
    env = {**site.env, "LOGCC_FIRST": 'trap "" TERM INT; sleep 600 & mktemp >>"$here/slow"; wait'}
    with Background(command(name, site.config), env=env, cwd=site.folder,
                    preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as run:
        until(lambda: (site.tools / "slow").exists() and (site.tools / "slow").read_text())
        started = descendants(run.process.pid)
        run.process.send_signal(number)
        run.end(status)
        assert status < 0 or "before the model was compiled" in run.text()
    until(lambda: not any(map(is_alive, started)))
    assert len(started) >= 2 and not list(site.folder.glob("study.h5*"))
    assert site.entries() == list(site.temporary.iterdir()) == []


def test_the_compiler_of_a_killed_run_does_not_hold_its_lock(site):
    site.run()
    shutil.rmtree(site.cache)
    env = {**site.env, "LOGCC_FIRST": 'echo $$ >"$here/slow"; exec sleep 600'}
    with Background(command("run", site.config, "--resume"), env=env, cwd=site.folder) as run:
        orphan = int(until(lambda: (site.tools / "slow").exists()
                           and (site.tools / "slow").read_text()))
        run.process.kill()
        run.end(-signal.SIGKILL)
    try:
        site.rollsweep("run", site.config, "--resume")
    finally:
        os.kill(orphan, signal.SIGKILL)


def test_a_damaged_entry_is_made_anew(site):
    site.run(*STIFF)
    other, entry = sorted(site.entries(), key=lambda path: b"NARROW" not in path.read_bytes())
    whole = entry.read_bytes()

    def flipped(place):
        return whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1:]

    damages = [b"", whole[:9], whole[:-1], whole[:len(whole) // 2], whole + b"\0", flipped(0),
               flipped(len(whole) - 9000), flipped(len(whole) - 1), other.read_bytes(),
               whole[whole.index(b"\x7fELF"):-8], bytes(len(whole))]
    for count, damaged in enumerate(damages, 3):
        entry.write_bytes(damaged)
        site.rollsweep("check", site.config, expect=2, **NONE)
        assert site.run() == []
        assert len(site.calls()) == count and entry.read_bytes() == whole
    for replace in (os.mkfifo, lambda path: path.symlink_to(other)):
        entry.unlink()
        replace(entry)
        site.run()
        assert not entry.is_symlink() and entry.read_bytes() == whole


@pytest.mark.parametrize("what, mode", [
    ("folder", 0o777), ("folder", 0o770), ("folder", 0o1777), ("parent", 0o777), ("entry", 0o666),
    ("entry", 0o620), ("folder", None), ("entry", None)])
def test_what_others_could_have_written_is_not_loaded(site, what, mode):
    if mode is None and os.geteuid() != 0:
        pytest.skip("giving a file away needs root")
    site.run(*STIFF)
    for path in {"folder": [site.cache], "parent": [site.cache.parent]}.get(what, site.entries()):
        path.chmod(mode) if mode else os.chown(path, 12345, -1)
    before = [entry.stat().st_ino for entry in site.entries()]
    site.rollsweep("check", site.config, expect=2, **NONE)
    (warning,) = site.run(*STIFF)
    assert "not trusted" in warning and str(site.cache) in warning
    assert len(site.calls()) == 4
    if what == "folder" and mode == 0o777:
        assert site.rollsweep("check", site.config, "--isa", "baseline").stderr.count("\n") == 1
    assert (before == [entry.stat().st_ino for entry in site.entries()]) == (what != "entry")


def test_the_cache_is_under_home_or_nowhere(site):
    home = site.folder / "home"
    assert site.run(XDG_CACHE_HOME="-relative", HOME=str(home)) == []
    assert len(list((home / ".cache" / "rollsweep").iterdir())) == 1
    for env in [{"XDG_CACHE_HOME": "", "HOME": ""}, {"XDG_CACHE_HOME": str(site.model)}]:
        assert site.run(TMPDIR="/no/such", **env) == []
        assert "not kept" in site.rollsweep("check", site.config, **env).stderr


@pytest.mark.parametrize("options", ["ro", "size=4k"])
def test_a_cache_that_is_read_only_or_full(site, options):
    if os.geteuid() != 0 or call("unshare", "-m", "true", expect=None).returncode:
        pytest.skip("mounting needs root")
    site.cache.mkdir(parents=True)
    script = f'mount -t tmpfs -o {options},mode=700 none "$0" && "$@" && ls -A "$0"'
    assert call("unshare", "-m", "sh", "-c", script, site.cache, BINARY, "run", site.config,
                "--quiet", env=site.env, cwd=site.folder).stdout == ""
    assert_decayed(site.output)


def test_jobs_fill_the_cache_at_once(site):
    site.run()
    shutil.rmtree(site.cache.parent)
    script = 'for i in 1 2 3 4 5 6; do "$@" -o $i.h5 & done; wait'
    assert call("sh", "-c", script, "sh", *command("run", site.config, "--quiet"), env=site.env,
                cwd=site.folder).stdout == ""
    for number in range(1, 7):
        assert_same_bits(site.folder / f"{number}.h5", site.output)
    assert len(site.entries()) == 1 and site.run(**NONE) == []


@on_x86
def test_check_prepares_for_nodes_without_a_compiler(site):
    site.rollsweep("check", site.config, ROLLSWEEP_ISA="baseline")
    if "baseline on this CPU" not in site.rollsweep("--version").stdout:
        (warning,) = site.run(**NONE)
        assert "cached baseline code" in warning
        told = site.rollsweep("check", site.config, expect=2, ROLLSWEEP_ISA="avx2", **NONE).stderr
        assert "--isa avx2" in told
        assert attribute(site.output, "instruction_set") == "baseline"

    printed = site.rollsweep("check", site.config, "--isa", "all", ROLLSWEEP_ISA="baseline").stdout
    assert re.findall(r"compiled for (\w+) by logcc 1", printed) == ["baseline", "avx2", "avx512"]
    assert site.run(**NONE) == [] and len(site.calls()) == 3
    assert attribute(site.output, "model_compiler").startswith("logcc 1, functions ")
    (warning,) = site.run(LOGCC_VERSION="2", LOGCC_FIRST="exit 1")
    assert "cached code of another" in warning
    assert "'avx2'" in site.rollsweep("check", site.config, "--isa", "avx3", expect=2).stderr


def test_replay_and_resume_need_no_model_file_and_warn_of_another_compiler(site):
    site.run()
    whole = Path(shutil.copy(site.output, site.folder / "whole.h5"))
    assert b"\x7fELF" not in whole.read_bytes() and b"loaded_solve" not in whole.read_bytes()
    site.model.unlink()
    shutil.rmtree(site.cache)
    for version in "12":
        with h5py.File(site.output, "r+") as file:
            file["decay/status"][1] = file["decay/final_x"][1] = 0
        for words in [("run", site.config, "--resume"),
                      ("replay", whole, "--case", 1, "-o", "one.h5", "--overwrite")]:
            told = site.rollsweep(*words, "--quiet", LOGCC_VERSION=version).stderr
            assert "another compiler" in told if version == "2" else told == ""
        assert_same_bits(site.output, whole)
        replayed = read(site.folder / "one.h5", "decay")
        assert replayed["final_x"] == read(whole, "decay")["final_x"][1]


def test_names_units_help_and_paths_stay_text(tmp_path, model_cache):
    text = 'ZQX */ "; system("touch ran"); %n%s \\ $(touch ran) `touch ran` \' ??/ #include <x>'
    site = Site(tmp_path / "-a 'b' \"c\" $(touch ran) %n", model_cache.with_name("compiled"))
    write_config(site.model, {
        "name": "decay", "summary": text,
        "parameters": {"rate": {"default": 1, "unit": text, "help": text}, "zqx": 1, "int": 1},
        "states": {"x": {"initial": 1, "unit": text, "help": text}},
        "let": {"exit": "zqx * int * rate", "LINE__zqx": "exp(-t)"},
        "rates": {"x": "-exit * LINE__zqx * x"},
        "outputs": {"while": {"formula": "2 * x", "unit": text, "help": text}}})
    site.temporary.rename(site.folder / "-o tmp")
    assert site.run(TMPDIR="-o tmp") == []
    (line,) = site.calls()
    assert f"{site.folder}/-o tmp/" in line and len(site.entries()) == 1
    seen = line.replace(str(site.folder), "") + (site.tools / "sources").read_text()
    assert not re.search("zqx|touch|decay", seen, re.I) and not list(tmp_path.rglob("ran"))
    with h5py.File(site.output) as file:
        for name in ("rate", "final_x", "while_max"):
            units = file["decay"][name].attrs["units"]
            assert (units.decode() if isinstance(units, bytes) else units) == text


def test_other_ranks_need_no_compiler_and_no_files(site):
    site.run(*STIFF)
    whole = site.output.rename(site.folder / "whole.h5")
    preload = site.tools / "no_memfd.so"
    call("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", ROOT / "tests/system/no_memfd.c", "-o", preload)

    def launch(*env, expect):
        words = ("run", site.config, *STIFF, "--threads", 1, "--quiet")
        bare = ("env", "CC=/no/cc", "XDG_CACHE_HOME=/no/cache", "PATH=/no")
        return call(*command(*words, ranks=1), ":", "-np", 1, *bare, BINARY, *words,
                    ":", "-np", 1, *bare, f"LD_PRELOAD={preload}", *env, BINARY, *words,
                    env=site.env, cwd=site.folder, expect=expect).stdout

    (line,) = re.findall("^rollsweep: .*", launch("NO_FOLDERS=1", expect=2), re.M)
    assert re.match("rollsweep: rank 2 on .* cannot load the compiled model: .*Read-only", line)
    assert not list(site.folder.glob("study.h5*"))
    launch(expect=0)
    assert_same_bits(site.output, whole)
    assert not list(site.temporary.glob("rollsweep-*"))


def test_a_killed_run_resumes_and_local_sh_reports_it(site):
    write_config(site.config, {"model": "decay.yaml", "trajectories": {"cases": 2}, "parameters": {
        "step_max": [1, 2e-5], "rate": {"from": 0, "to": 1, "count": 24}}})
    site.rollsweep("run", site.config, "-o", "whole.h5")
    with Background(command("run", site.config, "--threads", 1), cwd=site.folder,
                    env=site.env) as run:
        until(lambda: site.output.exists() or not run.running(), 0.001)
    call(ROOT / "jobs" / "local.sh", site.config, cwd=site.folder,
         env={**site.env, "ROLLSWEEP": str(BINARY), "ROLLSWEEP_APT": "no", "ROLLSWEEP_RANKS": "2"})
    assert_same_bits(site.output, site.folder / "whole.h5")
    assert "<summary>Model file" in (site.folder / "study.html").read_text()


def test_an_installed_copy_reads_no_header_but_its_own_and_the_c_librarys(site):
    call("cmake", "--install", BUILD, "--prefix", site.folder / "installed")
    call(site.folder / "installed/bin/rollsweep", "run", site.config, *STIFF, cwd=site.folder,
         env={**site.env, "LOGCC_FIRST": 'cc -M "${@:1:$#-3}" >>"$here/headers" || exit'})
    assert_decayed(site.output)
    headers = [word for word in (site.tools / "headers").read_text().split() if word[-2:] == ".h"]
    foreign = [path for path in headers if not path.startswith(str(site.temporary))]
    assert len(foreign) < len(headers) and "/gsl.h" in "".join(headers)
    assert not re.findall(f"gsl|mpi|sleef|hdf5|{re.escape(str(ROOT))}", " ".join(foreign))


@needs("clang")
def test_clang_gives_the_bits_of_cc_whatever_its_flags(site):
    site.run()
    whole = site.output.rename(site.folder / "whole.h5")
    site.run(CC="clang -Ofast")
    assert "clang" in attribute(site.output, "model_compiler")
    assert_same_bits(site.output, whole)


@pytest.mark.skipif(not (BUILD / "sanitized").exists(), reason="needs the sanitized build")
def test_the_sanitized_program_compiles_and_loads(site):
    for _ in ("compiled", "cached"):
        call(*command(ranks=2)[:-1], BUILD / "sanitized" / "rollsweep", "run", site.config, *STIFF,
             "--overwrite", cwd=site.folder, env={**site.env, "ASAN_OPTIONS": "detect_leaks=0"})
        assert_decayed(site.output)
    assert len(site.calls()) == 2
