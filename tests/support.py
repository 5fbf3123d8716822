"""Runs the built program as a user would, and reads what it wrote."""

import json
import os
import subprocess
import tarfile
from pathlib import Path

import h5py
import numpy as np

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("ROLLSWEEP_BUILD", ROOT / "build")).resolve()
BINARY = BUILD / "rollsweep"
CONFIGS = ROOT / "configs"

ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "HWLOC_COMPONENTS": "-gl",
}

# A 16 mm die in a cup that a hand shakes.
THROW = {"drive": "motion", "shake_acceleration": 30, "shake_omega": "8*pi", "shake_elevation": 1,
         "cup_width": 0.07, "cup_height": 0.09, "die_size": 0.016, "die_mass": 0.004,
         "friction": 0.3, "restitution": 0.5, "duration": 2}


def environment(**extra):
    return {**os.environ, **ENVIRONMENT, **extra}


def command(*arguments, ranks=None):
    """The command line, under mpirun if `ranks` is given."""
    launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-np", ranks] if ranks else []
    return [str(word) for word in (*launcher, BINARY, *arguments)]


def rollsweep(*arguments, ranks=None, expect=0, env=None, timeout=300, **options):
    """Runs to the end and asserts the exit status, unless `expect` is None."""
    done = subprocess.run(command(*arguments, ranks=ranks), env=environment(**(env or {})),
                          stdin=subprocess.DEVNULL, capture_output=True, text=True,
                          errors="replace", timeout=timeout, **options)
    assert expect in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}{done.stderr}"
    return done


def write_config(path, config):
    """Writes a dict or text to `path`. A Path is a config already, and is returned as it is."""
    if isinstance(config, Path):
        return config
    path.write_text(config if isinstance(config, str) else json.dumps(config, indent=1))
    return path


def unpack(name, folder):
    """Gives a results file of tests/formats/, with its tables and, as name.yaml, its config."""
    with tarfile.open(ROOT / "tests" / "formats" / f"{name}.tar.xz") as archive:
        for member in archive.getnames():
            (folder / member).write_bytes(archive.extractfile(member).read())
    with h5py.File(folder / f"{name}.h5") as file:
        write_config(folder / f"{name}.yaml", file.attrs["config"])
    return folder / f"{name}.h5"


def reference(name):
    return json.loads((ROOT / "tests" / "reference" / f"{name}.json").read_text())


def read(path, group):
    """The datasets directly in a group, such as "ball" or "ball/trajectories", by name."""
    with h5py.File(path, locking=False) as file:
        return {name: item[()] for name, item in file[group].items()
                if isinstance(item, h5py.Dataset)}


def bits(path):
    """The bytes of every numeric dataset of every sweep, by path."""
    found = {}

    def visit(name, item):
        if "/" in name and isinstance(item, h5py.Dataset) and item.dtype.kind in "fi":
            found[name] = np.asarray(item[()]).tobytes()

    with h5py.File(path, locking=False) as file:
        file.visititems(visit)
    return found


def assert_same_bits(path, other):
    ours, theirs = bits(path), bits(other)
    assert ours.keys() == theirs.keys()
    assert [name for name in ours if ours[name] != theirs[name]] == []
