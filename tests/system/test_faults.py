"""Full disks, missing rights and damaged files get a clear message and lose nothing."""

import errno
import os
import random
import shutil
import signal

import h5py
import pytest

from support import BINARY, assert_same_bits, command, rollsweep
from system.running import assert_finished_cases_match, call, finished, needs, under_way

# Root obeys file modes once it has lost these rights.
AS_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []


def assert_explains(text, output, *causes):
    assert output.name in text and "HDF5-DIAG" not in text, text
    assert any(cause in text.replace(str(output), "").lower() for cause in causes), text


@pytest.fixture
def small_disk(output):
    """Makes the output's folder a file system of 4 MB."""
    if call("mount", "-t", "tmpfs", "-o", "size=4m", "test", output.parent, expect=None).returncode:
        pytest.skip("mounting a small file system needs root")
    yield
    call("umount", "--lazy", output.parent)


def fill(folder):
    with pytest.raises(OSError) as full, open(folder / "filler", "wb") as filler:
        filler.write(bytes(8 << 20))
    assert full.value.errno == errno.ENOSPC


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_sweep_larger_than_the_disk_is_refused(small, output, small_disk, ranks):
    done = rollsweep("run", small.config, "-o", output, "--set",
                     "gravity={from: 9, to: 10, count: 5000}", ranks=ranks, expect=2)
    assert_explains(done.stderr, output, "space", "free")
    assert list(output.parent.iterdir()) == []


def test_overwriting_on_a_full_disk_keeps_the_old_file(small, output, small_disk):
    shutil.copy(small.complete, output)
    fill(output.parent)
    done = rollsweep("run", small.config, "-o", output, "--overwrite", expect=2)
    assert_explains(done.stderr, output, "space", "free")
    assert output.read_bytes() == small.complete.read_bytes()


def test_a_started_sweep_needs_no_more_space(medium, output, small_disk, interrupter):
    rollsweep("run", medium.config, "-o", output, "--threads", 1, expect=-signal.SIGKILL,
              env=under_way(interrupter, signal.SIGKILL, output, medium.complete))
    assert finished(output) < finished(medium.complete)
    fill(output.parent)
    rollsweep("run", medium.config, "-o", output, "--resume")
    assert_same_bits(output, medium.complete)


def test_any_number_of_resumes_needs_no_more_space(small, output, small_disk):
    rollsweep("run", small.config, "-o", output)
    fill(output.parent)
    for _ in range(16):  # their lines in `runs` reach into another page
        rollsweep("run", small.config, "-o", output, "--resume")
    assert_same_bits(output, small.complete)


@needs("strace")
@pytest.mark.parametrize("fault, cause", [
    ("pwrite64:error=ENOSPC:when=5+", "no space"), ("pwrite64:error=EDQUOT:when=5", "quota"),
    ("fsync,fdatasync:error=EIO", "input/output")])
@pytest.mark.parametrize("resuming", [False, True])
def test_a_failing_write_is_reported(small, output, tmp_path, fault, cause, resuming):
    """Copy-on-write and network file systems can fail even where space was reserved."""
    if resuming:
        shutil.copy(small.complete, output)
        with h5py.File(output, "r+") as file:
            file["ball/status"][...], file["ball/work"][...] = 0, 12345
    done = call("strace", "-f", "-o", tmp_path / "calls", "-e", f"inject={fault}", BINARY, "run",
                small.config, "-o", output, "--resume", expect=None)
    if "ptrace" in done.stdout.lower():
        pytest.skip("strace may not trace here")
    assert done.returncode in ((1,) if resuming else (1, 2)), done.stdout
    assert_explains(done.stdout, output, cause)
    assert list(output.parent.iterdir()) in ([], [output])
    if output.exists():
        assert_finished_cases_match(output, small.complete)
    rollsweep("run", small.config, "-o", output, "--resume")
    assert_same_bits(output, small.complete)


@pytest.mark.parametrize("mode", ["--resume", "--overwrite"])
def test_a_file_size_limit(small, output, mode):
    if mode == "--overwrite":
        shutil.copy(small.complete, output)
    before = {path: path.read_bytes() for path in output.parent.iterdir()}
    done = call("prlimit", "--fsize=100000", BINARY, "run", small.config, "-o", output, mode,
                expect=2)
    assert_explains(done.stdout, output, "limit", "too large")
    assert {path: path.read_bytes() for path in output.parent.iterdir()} == before


@pytest.mark.parametrize("ranks", [None, 2])
def test_an_unwritable_folder(small, output, ranks):
    output.parent.chmod(0o555)
    done = call(*AS_USER, *command("run", small.config, "-o", output, ranks=ranks), expect=2)
    assert_explains(done.stdout, output, "permission")


@pytest.mark.parametrize("mode", ["--resume", "--overwrite"])
def test_a_write_protected_file_is_kept(small, output, mode):
    shutil.copy(small.complete, output)
    output.chmod(0o444)
    done = call(*AS_USER, BINARY, "run", small.config, "-o", output, mode, expect=2)
    assert_explains(done.stdout, output, "permission")
    assert output.read_bytes() == small.complete.read_bytes()
    call(*AS_USER, BINARY, "status", output)


def test_a_missing_folder_and_a_folder_as_output(small, output):
    lost = output.parent / "missing" / output.name
    assert_explains(rollsweep("run", small.config, "-o", lost, expect=2).stderr, lost, "no such")
    output.mkdir()
    done = rollsweep("run", small.config, "-o", output, "--overwrite", expect=2)
    assert_explains(done.stderr, output, "folder", "directory", "regular")


def test_a_pipe_as_output_is_not_replaced(small, output):
    os.mkfifo(output)
    rollsweep("run", small.config, "-o", output, "--overwrite", expect=2)
    assert output.is_fifo()


def edited(change):
    def damage(path):
        with h5py.File(path, "r+") as file:
            change(file)
    return damage


def shrink_a_result(file):
    del file["ball/work"]
    file["ball/work"] = [1.0, 2.0]


NOT_OURS = ("not a rollsweep", "not an hdf5", "not a results")
DAMAGE = {
    "half": (lambda path: os.truncate(path, path.stat().st_size // 2), ("truncated",)),
    "a byte short": (lambda path: os.truncate(path, path.stat().st_size - 1), ("truncated",)),
    "empty": (lambda path: os.truncate(path, 0), ("empty", "truncated", *NOT_OURS)),
    "text": (lambda path: path.write_text("my thesis\n" * 500), NOT_OURS),
    "noise": (lambda path: path.write_bytes(random.Random(1).randbytes(9000)), NOT_OURS),
    "other HDF5": (lambda path: h5py.File(path, "w").close(), NOT_OURS),
    "newer": (edited(lambda file: file.attrs.modify("format_version", 3)), ("newer",)),
    "no status": (edited(lambda file: file["ball"].pop("status")), ("status", "damaged")),
    "reshaped": (edited(shrink_a_result), ("work", "damaged")),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_or_foreign_file_is_left_alone(small, output, kind):
    damage, causes = DAMAGE[kind]
    shutil.copy(small.complete, output)
    damage(output)
    before = output.read_bytes()
    done = rollsweep("run", small.config, "-o", output, "--resume", expect=2)
    assert_explains(done.stderr, output, *causes)
    if kind != "reshaped":  # `status` has no need of that result
        assert_explains(rollsweep("status", output, expect=2).stderr, output, *causes)
    assert output.read_bytes() == before
    assert list(output.parent.iterdir()) == [output]
