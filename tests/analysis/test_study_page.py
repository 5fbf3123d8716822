"""docs/study.md, docs/python.md and docs/from-sympy.md, run as they stand."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.special import ellipk

import rollsweep
from support import BUILD, ROOT, environment


def follow(page):
    """Does what a reader would, block by block. Gives the page and Python's names."""
    text, names = (ROOT / "docs" / page).read_text(), {}
    env = environment(PATH=f"{BUILD}:{os.environ['PATH']}", PYTHONPATH=str(ROOT / "analysis"),
                      PYTHON=sys.executable)
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", text, re.S | re.M):
        if language == "yaml":
            Path(block.split()[1]).write_text(block)
        elif language == "sh":
            subprocess.run(["bash", "-ec", 'rollsweep-plot() { "$PYTHON" -m rollsweep "$@"; }\n'
                            + block], env=env, check=True)
        else:
            exec(block, names)
    return text, names


def test_the_study_gives_the_numbers_that_it_states():
    text, names = follow("study.md")
    swing = rollsweep.open("bowl.h5")["ball"].swing
    total = names["indices"].total.sel(parameter=["hertz", "degrees", "ball_radius"])
    found = [swing.idxmax(), swing.max(), np.sqrt(9.81 / (1.4 * 3.5)) / (2 * np.pi),
             names["upright"], names["liftoff"].threshold.isnull().sum(), *total]
    stated = re.findall(r"\*\*([\d.]+)\*\*", text)
    assert stated == [f"{float(value):.{len(number.partition('.')[2])}f}"
                      for value, number in zip(found, stated, strict=True)]
    assert names["upright"] == pytest.approx(9.81 / (2 * np.pi)**2, rel=1e-3)
    assert abs(names["least"]) < 0.01 * names["path"].normal_force.mean()
    assert Path("swing.png").exists() and Path("liftoff.png").exists()


def test_the_examples_of_the_python_page_run():
    _, names = follow("python.md")
    assert names["path"].sizes["time"] == 1000 and Path("distance.pdf").exists()


def test_the_pendulum_from_sympy_has_its_period():
    _, names = follow("from-sympy.md")
    pendulum = names["pendulum"]
    quarter = np.sqrt(0.5 / 9.81) * ellipk(np.sin(pendulum.initial_q.values / 2)**2)
    assert pendulum.bottom_time.values == pytest.approx(quarter, rel=1e-7)
    assert Path("pendulum.yaml").exists() and "sin(t)" in names["oscillator"].text
