"""The examples and links in the README and the docs."""

import re
import subprocess
import sys

import pytest

from support import CONFIGS, ROOT, read, rollsweep

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def test_the_readmes_h5py_and_h5dump_lines_read_the_quickstart(tmp_path):
    rollsweep("run", CONFIGS / "quickstart.yaml", cwd=tmp_path)
    largest = read(tmp_path / "quickstart.h5", "ball/statistics")["energy_error_max"]
    final_x = read(tmp_path / "quickstart.h5", "ball")["final_x"][2, 0, 4, 3]

    (python,) = blocks(PAGES[0], "python")
    printed = subprocess.check_output([sys.executable, "-c", python], cwd=tmp_path, text=True)
    assert float(printed.split()[-1]) == largest

    (shell,) = [block for block in blocks(PAGES[0], "sh") if block.startswith("h5dump")]
    dumped = subprocess.check_output(["sh", "-ec", shell], cwd=tmp_path, text=True)
    assert f"{largest:g}" in dumped and f"{final_x:g}" in dumped and "model: ball" in dumped


def save_named_blocks(page, folder):
    for block in blocks(page, "yaml"):
        if name := re.match(r"# (\w+\.yaml)\n", block):
            (folder / name[1]).write_text(block)


def test_the_readmes_own_model_runs_as_it_stands(tmp_path):
    save_named_blocks(PAGES[0], tmp_path)
    rollsweep("run", "study.yaml", cwd=tmp_path)
    results = read(tmp_path / "study.h5", "duffing")
    assert (results["status"] == 1).all()
    # Without a force it rests in a well, where an offset decays at half the damping.
    assert results["lyapunov_exponent"][0] == pytest.approx(-0.125, abs=0.002)
    assert results["lyapunov_exponent"].max() > 0.05


def test_the_example_configs_load(tmp_path):
    save_named_blocks(PAGES[0], tmp_path)
    (tmp_path / "cases.csv").write_text(blocks(ROOT / "docs" / "tables.md", "csv")[0])
    examples = [block for page in PAGES for block in blocks(page, "yaml") if "model:" in block]
    assert len(examples) >= 5
    for example in examples:
        (tmp_path / "example.yaml").write_text(example)
        assert "core-hours" in rollsweep("check", tmp_path / "example.yaml").stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_named_files_exist(page):
    text = page.read_text()
    links = re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]+)', text)
    files = re.findall(r"(?<![\w/])(?:jobs|configs|tests|src)/[\w/]+\.[a-z]+\b", text)
    missing = [link for link in links if not (page.parent / link).exists()]
    missing += [name for name in files if not (ROOT / name).exists() and "NAME" not in name]
    assert missing == []
