"""Each way to get the project leads to the quick start's results and report."""

import os
import sys
import tarfile
from pathlib import Path

import h5py
import pytest

from support import BINARY, BUILD, ROOT, assert_same_bits
from system.running import call, needs, progress

OWN_MEANS = {"ROLLSWEEP": "", "ROLLSWEEP_BUILD": "", "ROLLSWEEP_APT": "no", "PYTHONPATH": "",
             "PYTHON": sys.executable}


def assert_quick_start_works(script, program, folder, **env):
    said = call(script, cwd=folder, env={**OWN_MEANS, **env}).stdout
    results, report = folder / "quickstart.h5", folder / "quickstart.html"
    done, total = progress(results)
    assert done == total > 0
    with h5py.File(results) as file:
        assert str(program) in file.attrs["command_line"]
    assert said.splitlines()[-1] == f"report: {report}"
    assert "<title>rollsweep report: quickstart.h5</title>" in report.read_text()


def assert_works(prefix, small, folder):
    program = prefix / "bin" / "rollsweep"
    call(program, "run", small.config, "-o", "out.h5", cwd=folder)
    assert_same_bits(folder / "out.h5", small.complete)
    assert (prefix / "share/doc/rollsweep/docs/clusters.md").exists()
    assert (prefix / "share/rollsweep/configs/quickstart.yaml").exists()
    assert os.access(prefix / "share/rollsweep/jobs/local.sh", os.X_OK)


def test_an_installed_copy_runs_wherever_it_is_moved(small, tmp_path):
    call("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "second place")
    assert_works(prefix, small, tmp_path)
    assert_quick_start_works(prefix / "share/rollsweep/jobs/local.sh", prefix / "bin/rollsweep",
                             tmp_path)


def pack(generator, folder):
    call("cpack", "-G", generator, "--config", BUILD / "CPackConfig.cmake", "-B", folder)


@pytest.mark.xdist_group("cpack")
def test_the_archive(small, tmp_path):
    pack("TGZ", tmp_path)
    (archive,) = tmp_path.glob("*.tar.gz")
    with tarfile.open(archive) as contents:
        assert not [name for name in contents.getnames() if "__pycache__" in name]
    call("tar", "xf", archive, cwd=tmp_path)
    assert_works(archive.with_suffix("").with_suffix(""), small, tmp_path)


@pytest.mark.xdist_group("cpack")
@needs("dpkg-shlibdeps", "file")
def test_the_debian_package(small, tmp_path):
    pack("DEB", tmp_path)
    (package,) = tmp_path.glob("*.deb")
    depends = call("dpkg-deb", "--field", package, "Depends").stdout
    assert all(name in depends for name in ["libgsl", "libyaml", "openmpi-bin"])
    assert ("libhdf5" in depends) == ("libhdf5" in call("ldd", BINARY).stdout)
    call("dpkg-deb", "--extract", package, tmp_path / "root")
    prefix = tmp_path / "root" / "usr"
    licence = prefix / "share/doc/rollsweep/HDF5-licence"
    assert "libhdf5" in depends or "The HDF Group" in licence.read_text()
    assert_works(prefix, small, tmp_path)
    assert_quick_start_works(prefix / "share/rollsweep/jobs/local.sh", prefix / "bin/rollsweep",
                             tmp_path)


def publish(repository):
    """Commits the working tree, as .gitignore lets it through, to a new repository."""
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost",
           f"--git-dir={repository}", f"--work-tree={ROOT}"]
    call("git", "init", "--bare", repository)
    call(*git, "add", "CMakeLists.txt", "README.md", "analysis", "configs", "docs", "jobs", "src",
         cwd=ROOT)
    call(*git, "commit", "--no-verify", "--no-gpg-sign", "-m", "test")
    return call(*git, "rev-parse", "--short=12", "HEAD").stdout.strip()


def sources(root):
    return {path.relative_to(root): path.read_bytes() for path in root.glob("src/**/*.[ch]")}


@needs("git")
def test_a_clone_of_a_git_url(tmp_path):
    """The clone configures, generates and links for itself. Its sources are shown to be this
    build's, whose objects it then takes to save minutes."""
    revision, clone = publish(tmp_path / "origin.git"), tmp_path / "rollsweep"
    call("git", "clone", (tmp_path / "origin.git").as_uri(), clone)
    assert sources(clone) == sources(ROOT)
    assert_quick_start_works(
        "jobs/local.sh", clone / "build" / "rollsweep", clone,
        CMAKE_C_COMPILER_LAUNCHER=str(Path(__file__).with_name("borrow-object.sh")),
        BORROWER=str(clone), LENDER=str(BUILD))
    with h5py.File(clone / "quickstart.h5") as file:
        assert file.attrs["git_revision"] == revision
