"""The die in a level, moved cup by Siconos: Moreau-Jean time-stepping with Coulomb friction."""

import contextlib
import functools
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from siconos import kernel, numerics

from timed import BUILD

Place = NDArray[np.float64]  # the die's x, y and angle in the cup
CONTACTS = 4


@functools.cache
def plugin() -> str:
    """Its path without the suffix, as Siconos names plugins."""
    stem = BUILD.resolve() / "throw_plugin"
    subprocess.run([*shlex.split(os.environ.get("CC", "cc")), "-O3", "-march=native", "-shared",
                    "-fPIC", str(Path(__file__).with_name("throw_plugin.c")), "-o", f"{stem}.so",
                    "-lm"], check=True)
    return str(stem)


@contextlib.contextmanager
def without_banners() -> Iterator[None]:
    sys.stdout.flush()
    saved = os.dup(1)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


def die_of(p: dict[str, Any]) -> Any:
    def relative(*names: str) -> list[float]:
        return [float(p[f"initial_die_{name}"] - p[f"initial_cup_{name}"]) for name in names]

    mass, size = p["die_mass"], p["die_size"]
    shake = mass * p["shake_acceleration"]
    die = kernel.LagrangianLinearTIDS(relative("x", "y", "angle"), relative("vx", "vy", "spin"),
                                      mass * np.diag([1, 1, p["die_inertia"] * size**2]))
    die.setzPtr(np.array([p["cup_width"] / 2, p["cup_height"] / 2, size / 2, mass * p["gravity"],
                          shake * np.cos(p["shake_elevation"]),
                          shake * np.sin(p["shake_elevation"]), p["shake_omega"],
                          p["shake_phase"]]))
    die.setComputeFExtFunction(f"{plugin()}.so", "force")
    return die


def throw(p: dict[str, Any], steps: int, tolerance: float | None = None) -> tuple[Place, float]:
    """Where the die ends, and the CPU time of the time loop alone. The tolerance is that of
    the contact solver."""
    if (p["drive"] != "motion" or p["restitution"] != 0 or p["initial_cup_angle"] != 0
            or p["shake_duration"] < p["duration"]):
        raise ValueError("the peer needs restitution 0 and a level cup that is moved to the end")
    die, step = die_of(p), p["duration"] / steps
    system = kernel.NonSmoothDynamicalSystem(0, p["duration"])
    system.insertDynamicalSystem(die)
    law = kernel.NewtonImpactFrictionNSL(0, 0, float(p["friction"]), 2)
    for index in range(CONTACTS):
        relation = kernel.LagrangianScleronomousR(f"{plugin()}:gap_{index}",
                                                  f"{plugin()}:jacobian_{index}")
        system.link(kernel.Interaction(law, relation), die)
    contacts = kernel.FrictionContact(2)
    if tolerance is not None:
        contacts.numericsSolverOptions().dparam[numerics.SICONOS_DPARAM_TOL] = tolerance
    simulation = kernel.TimeStepping(system, kernel.TimeDiscretisation(0, step),
                                     kernel.MoreauJeanOSI(0.5), contacts)
    simulation.setNewtonOptions(kernel.SICONOS_TS_LINEAR)
    with without_banners():
        start = time.process_time()
        simulation.run()
        seconds = time.process_time() - start
    if abs(simulation.startingTime() - p["duration"]) > 1.5 * step:
        raise RuntimeError(f"Siconos stopped at {simulation.startingTime()} s")
    # Round-off in its clock can cost or add the last step.
    late = simulation.startingTime() - p["duration"]
    return np.array(die.q()) - late * np.array(die.velocity()), seconds
