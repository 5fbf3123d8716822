"""Starts runs in the background, watches them and checks what they leave."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

from support import BINARY, THROW, command, environment, read, rollsweep


def study(size):
    """Both models, several statuses and trajectories; the cost grows with `size`."""
    return {"sweeps": {
        "ball": {"model": "ball", "trajectories": {"cases": 6, "frames": 20}, "parameters": {
            "shake_acceleration": {"from": 0, "to": 1, "count": size},
            "ball_radius": [1, 2, 500], "integrator": ["native", "rk8pd"]}},
        "cup": {"model": "cup", "trajectories": {"cases": 3, "frames": 20}, "parameters": {
            "shake_force": {"from": 0, "to": 100, "count": size}, "shake_omega": [3, 5]}}}}


SMALL = study(3)
MEDIUM = study(300)  # a second or two on one core
THROWS = {"model": "cup", "trajectories": {"cases": 12, "frames": 20}, "parameters": {
    **THROW, "shake_duration": 1, "lyapunov": "on", "friction": [0.3, 1.5],
    "initial_die_angle": {"from": 0, "to": 0.7, "count": 1500}}}  # as long


def ensembles(size):
    """One point of many members, and many points of few."""
    def sample(name, count):
        return {"method": "random", "count": count, "reduce": "on",
                "ranges": {name: {"from": 0, "to": 1}}}

    return {"sweeps": {
        "one": {"model": "cup", "trajectories": {"cases": 3, "frames": 20},
                "sample": sample("initial_die_angle", 200 * size)},
        "many": {"model": "ball", "trajectories": {"cases": 3, "frames": 20}, "keep": "final_x",
                 "parameters": {"ball_radius": [1, 500], "initial_u1": list(range(10))},
                 "sample": sample("shake_acceleration", size)}}}


# Four quick cases, then four that would take days.
ENDLESS = {"model": "ball", "trajectories": {"cases": 0}, "parameters": {
    "duration": [0.01, 1e9], "initial_u1": [1, 2, 3, 4], "max_steps": 1e12, "tolerance": 1e-13}}

PATIENCE = 120  # seconds; only a hang takes that long
# A limit counts from the program's start, so a short one can pass before the work begins.
TIME_LIMITS = (0.3, 1, 3, 10, 30, PATIENCE)


def needs(*tools):
    missing = [tool for tool in tools if not shutil.which(tool)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


def call(*words, expect=0, env=None, **options):
    """Runs any command to its end; `stdout` of the result holds both streams."""
    done = subprocess.run([str(word) for word in words], env=environment(**(env or {})),
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, errors="replace", **options)
    assert expect in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}"
    return done


def until(condition, interval=0.02):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(interval)
    return value


def progress(path):
    """The numbers of finished cases and of all cases."""
    return tuple(map(int, rollsweep("status", path, "--count").stdout.split()))


def finished(path):
    """The number of finished cases, read as an ordinary h5py user would."""
    if not path.exists():
        return 0
    with h5py.File(path) as file:
        return sum(np.count_nonzero(group["status"][()]) for group in sweeps(file))


def sweeps(file):
    return [group for group in file.values() if isinstance(group, h5py.Group)]


def runs(path):
    with h5py.File(path) as file:
        return [json.loads(line) for line in file["runs"][()].splitlines()]


def members(group):
    """The cases of a grid point, in a complete sweep."""
    return int(sum(np.ravel(data)[0] for name, data in group.items()
                   if name.startswith("members_"))) or 1


def assert_finished_cases_match(path, complete):
    """Every case with a status has the bits that it has in `complete`, trajectories included."""
    with h5py.File(path) as file, h5py.File(complete) as whole:
        for expected in sweeps(whole):
            group = file[expected.name]
            done = group["status"][()] != 0
            for name, data in expected.items():
                if isinstance(data, h5py.Dataset) and data.shape == done.shape:
                    assert group[name][()][done].tobytes() == data[()][done].tobytes(), data.name
            rows = done.ravel()[expected["trajectories/case"][()] // members(expected)]
            for data in expected["trajectories"].values():
                if data.ndim > 1:
                    stored = file[data.name][()]
                    assert stored[rows].tobytes() == data[()][rows].tobytes(), data.name


def under_way(interrupter, number, output, complete):
    """The environment in which a run gets a signal as it stores an early trajectory that is still
    pending. If it has one thread, it has by then finished some cases and not handed out the last.
    """
    with h5py.File(complete) as whole:
        group = sweeps(whole)[0]
        name, cases = group.name, group["trajectories/case"][()]
        marks = group["trajectories/kinetic"][:, 1]
    wanted = (cases >= 64) & (marks > 0)
    if output.exists():
        wanted &= read(output, name)["status"].ravel()[cases] == 0
    if not wanted.any():
        return {}
    return {"LD_PRELOAD": str(interrupter), "INTERRUPT_SIGNAL": str(int(number)),
            "INTERRUPT_AT": marks[wanted][0].hex()}


def is_alive(pid):
    """Until its last thread has ended, a process keeps its files and locks."""
    try:
        state = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
        return state != "Z" or len(os.listdir(f"/proc/{pid}/task")) > 1
    except OSError:
        return False


def children(pid):
    found = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            found += map(int, listing.read_text().split())
    return found


def descendants(pid):
    return [each for child in children(pid) for each in (child, *descendants(child))]


class Background:
    """A command that runs while the test goes on, and never outlives its `with` block."""

    def __init__(self, words, env=None, **options):
        self.known = set()
        self.log = tempfile.TemporaryFile("a+")
        options = {"stdin": subprocess.DEVNULL, "stdout": self.log, "stderr": self.log, **options}
        self.process = subprocess.Popen([str(word) for word in words], start_new_session=True,
                                        env=environment(**(env or {})), **options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.running():
            for pid in [*descendants(self.process.pid), self.process.pid]:
                self.known.add(pid)
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        self.process.wait()
        until(lambda: not any(map(is_alive, self.known)))
        self.log.close()

    def running(self):
        return self.process.poll() is None

    def ranks(self):
        """The process ids of the ranks that have started, by rank."""
        found = {}
        for pid in [self.process.pid, *descendants(self.process.pid)]:
            with contextlib.suppress(OSError):
                if os.path.samefile(f"/proc/{pid}/exe", BINARY):
                    entries = Path(f"/proc/{pid}/environ").read_bytes().split(b"\0")
                    variables = dict(entry.partition(b"=")[::2] for entry in entries)
                    found[int(variables.get(b"OMPI_COMM_WORLD_RANK", 0))] = pid
        self.known.update(found.values())
        return found

    def await_saved(self, path, count=1):
        until(lambda: finished(path) >= count or not self.running())
        assert self.running(), self.text()

    def text(self):
        """Leaves the file's position alone, which the command shares."""
        return os.pread(self.log.fileno(), 1 << 24, 0).decode(errors="replace")

    def end(self, expect):
        status = self.process.wait(PATIENCE)
        assert expect in (None, status), f"exit {status}\n{self.text()}"
        return status


def start(config, output, *options, ranks=None, threads=1, **how):
    words = command("run", config, "-o", output, "--threads", threads, *options, ranks=ranks)
    return Background(words, **how)


def stop_when(condition, config, output, **how):
    """Runs a sweep that cannot finish, until the condition holds."""
    with start(config, output, **how) as run:
        until(lambda: not run.running() or output.exists() and condition())
        run.process.send_signal(signal.SIGUSR1)
        run.end(3)
