"""One writer at a time, and any number of readers."""

import errno
import shutil
import signal
from contextlib import ExitStack
from pathlib import Path

import h5py
import pytest
import xarray

from support import assert_same_bits, rollsweep
from system.running import (assert_finished_cases_match, call, finished, progress, runs, start,
                            until)


def test_a_second_writer_is_refused_and_harms_nothing(endless, small, output, tmp_path):
    link = tmp_path / "link.h5"
    link.symlink_to(output)
    with start(endless, output) as run:
        run.await_saved(output, 4)
        before = output.read_bytes()
        for config, path, mode, ranks in [
                (endless, output, "--resume", None), (endless, output, "--resume", 2),
                (small.config, output, "--overwrite", None), (endless, link, "--resume", None),
                (small.config, link, "--overwrite", None)]:
            done = rollsweep("run", config, "-o", path, mode, ranks=ranks, expect=2)
            assert "another" in done.stderr
        assert output.read_bytes() == before
        assert list(output.parent.iterdir()) == [output]
        run.process.send_signal(signal.SIGUSR1)
        run.end(3)
    assert len(runs(output)) == 1


@pytest.mark.parametrize("mode", ["--resume", "--overwrite"])
def test_of_writers_that_start_together_one_wins(endless, output, mode):
    with ExitStack() as stack:
        rivals = [stack.enter_context(start(endless, output, mode)) for _ in range(4)]
        until(lambda: sum(run.running() for run in rivals) <= 1)
        (winner,) = [run for run in rivals if run.running()]
        winner.await_saved(output, 4)
        winner.process.send_signal(signal.SIGUSR1)
        assert sorted(run.end(None) for run in rivals) == [2, 2, 2, 3]
    assert len(runs(output)) == 1


def test_every_reader_gets_into_a_run_in_progress(endless, output):
    with start(endless, output, ranks=2) as run:
        run.await_saved(output, 4)
        assert "ball: 4 of 8 cases done" in rollsweep("status", output).stdout
        assert "1, 1, 1, 1" in call("h5dump", "-d", "/ball/status", output).stdout
        with xarray.open_dataset(output, group="ball") as data:
            assert data.status.sel(duration=0.01).values.tolist() == [1] * 4
        assert run.running()


def test_a_reader_never_sees_a_wrong_case(medium, output):
    with start(medium.config, output) as run:
        until(lambda: output.exists() or not run.running())
        while run.running():
            assert_finished_cases_match(output, medium.complete)
        run.end(0)
    assert_same_bits(output, medium.complete)


def test_an_open_reader_does_not_keep_a_job_from_resuming(small, output):
    shutil.copy(small.complete, output)
    with h5py.File(output, "r+") as file:
        file["cup/status"][...] = 0
    with h5py.File(output):
        rollsweep("run", small.config, "-o", output, "--resume")
    assert_same_bits(output, small.complete)


@pytest.mark.parametrize("setting", ["TRUE", "FALSE"])
def test_the_locking_variable_of_hdf5_changes_nothing(endless, output, setting):
    env = {"HDF5_USE_FILE_LOCKING": setting}
    with start(endless, output, env=env) as run:
        until(lambda: output.exists() or not run.running())
        rollsweep("status", output, env=env)
        rollsweep("run", endless, "-o", output, "--resume", env=env, expect=2)
        assert run.running()


@pytest.mark.parametrize("error", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_works_with_a_warning(small, output, tmp_path, error):
    library = tmp_path / "no_locks.so"
    call("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", Path(__file__).with_name("no_locks.c"),
         "-o", library)
    env = {"LD_PRELOAD": str(library), "LOCK_ERROR": str(error)}
    for mode in ["--resume", "--resume", "--overwrite"]:
        done = rollsweep("run", small.config, "-o", output, mode, env=env)
        assert done.stderr.count("second writer") == 1
        assert_same_bits(output, small.complete)
    rollsweep("status", output, env=env)
    assert progress(output) == (finished(output),) * 2
