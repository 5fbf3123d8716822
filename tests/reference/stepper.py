"""Compiles and loads the C half of a time-stepping route."""

import ctypes
import functools
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

import numpy as np


@functools.cache
def stepper(model):
    """MODEL_advance(constants, state, start, step, steps) of MODEL_moreau.c."""
    source = Path(__file__).with_name(f"{model}_moreau.c")
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/{source.stem}.so"
        subprocess.run([*shlex.split(os.environ.get("CC", "cc")), "-O3", "-shared", "-fPIC",
                        source, "-o", library, "-lm"], check=True)
        advance = ctypes.CDLL(library)[f"{model}_advance"]
    doubles = np.ctypeslib.ndpointer(np.float64, flags="C")
    advance.argtypes = [doubles, doubles, ctypes.c_double, ctypes.c_double, ctypes.c_long]
    advance.restype = None
    return advance
