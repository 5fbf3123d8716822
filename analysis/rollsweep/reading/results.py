"""Opens a results file, and says what is wrong with one that cannot be read."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py

from ..messages import InputError
from .hdf5 import attributes_of, open_file, plain
from .sweep import Sweep

FORMAT_VERSION = 2  # the newest; version 1 has no `study`


class ResultsFile:
    """Opens the file anew for each read, so that it holds no handle and no stale cache."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        if not isinstance(path, (str, os.PathLike)):
            raise InputError(f"give the path of a results file, not this {type(path).__name__}")
        self.name = os.fspath(path)
        self.path = Path(path).absolute()
        self._identity: tuple[int, Any] | None = None
        with self.opened() as file:
            self.attributes = attributes_of(file)
            version = self.attributes.get("format_version")
            if not isinstance(version, int) or "config" not in self.attributes:
                raise InputError(f"{self.name} is not a rollsweep results file")
            if not 1 <= version <= FORMAT_VERSION:
                raise InputError(f"{self.name} has format version {version}, and this rollsweep "
                                 f"reads 1 to {FORMAT_VERSION}: update it")
            self.sweeps = {name: Sweep(self, name, group) for name, group in file.items()
                           if isinstance(group, h5py.Group)}
        if not self.sweeps:
            raise InputError(f"{self.name} holds no sweep")

    @contextmanager
    def opened(self) -> Iterator[Any]:
        try:
            with open_file(self.path) as file:
                identity = (self.path.stat().st_ino, plain(file.attrs.get("start_time")))
                if self._identity is not None and self._identity != identity:
                    raise InputError(f"{self.name} was replaced by another run: open it again")
                self._identity = identity
                yield file
        except (OSError, KeyError, RuntimeError) as error:
            raise InputError(self._diagnose(error)) from error

    def _diagnose(self, error: Exception) -> str:
        if isinstance(error, OSError) and error.errno:
            return f"cannot read {self.name}: {os.strerror(error.errno)}"
        if not h5py.is_hdf5(self.path):
            return f"{self.name} is not a rollsweep results file (it is not HDF5)"
        return f"{self.name} is truncated or damaged"
