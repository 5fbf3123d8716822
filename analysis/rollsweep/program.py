"""Finds the program rollsweep and the launcher for its ranks."""

import os
import shutil
import subprocess
from pathlib import Path

from .messages import InputError


def find_program(purpose: str = "a sweep must be computed") -> str:
    if named := os.environ.get("ROLLSWEEP"):
        if found := shutil.which(named):
            return found
        raise InputError(f"ROLLSWEEP is {named!r}, which is not a program")
    in_checkout = Path(__file__).resolve().parents[2] / "build" / "rollsweep"
    if found := shutil.which("rollsweep") or shutil.which(str(in_checkout)):
        return found
    raise InputError(f"{purpose}, but the program rollsweep was not found: put it on PATH or "
                     "name it in ROLLSWEEP")


def launcher(ranks: int) -> tuple[list[str], dict[str, str]]:
    """The words that start so many ranks on this machine, as jobs/local.sh does, and defaults for
    the environment. Left to itself, mpirun would bind all threads of a rank to one core."""
    # Within one machine, looking for network hardware and displays only costs time.
    defaults = {"HWLOC_COMPONENTS": "-gl", "OMPI_MCA_pml": "ob1"}
    if ranks == 1:
        return [], defaults
    mpirun = shutil.which("mpirun")
    version = b"" if mpirun is None else subprocess.run(
        [mpirun, "--version"], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT, check=False).stdout
    if b"HYDRA" in version:
        here = ["-launcher", "fork", "-hosts", "localhost"]
    elif b"Open MPI" in version or b"OpenRTE" in version:
        here = ["--host", "localhost", "--oversubscribe"]
        defaults |= {"OMPI_MCA_oob_tcp_if_include": "lo", "OMPI_MCA_orte_execute_quiet": "1",
                     "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    else:
        raise InputError(f"ranks={ranks} needs the mpirun of Open MPI or MPICH on PATH, but found "
                         f"{mpirun or 'none'}; one rank can use all cores as threads")
    return [str(mpirun), *here, "--bind-to", "none", "-np", str(ranks)], defaults
