"""Puts the `Model`s and the points of a dict into files, where the program can read them."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..symbolic.model import Model
from . import tables


class ModelFiles:
    """`config` has a path for each Model and curve of arrays. The files last as the stack does."""

    def __init__(self, config: Mapping[str, Any], stack: ExitStack) -> None:
        self._stack = stack
        self._names: dict[str, str] = {}  # by path
        self.config = self._with_paths(config)
        if isinstance(sweeps := config.get("sweeps"), Mapping):
            self.config["sweeps"] = {name: self._with_paths(sweep) if isinstance(sweep, Mapping)
                                     else sweep for name, sweep in sweeps.items()}

    def _folder(self) -> str:
        return self._stack.enter_context(tempfile.TemporaryDirectory(prefix="rollsweep-"))

    def _with_table(self, name: str, curve: Mapping[str, Any]) -> dict[str, Any]:
        found = tables.write_points(name, curve, self._folder())
        self._names[str(found["table"])] = f"the points of {name}"
        return found

    def _with_paths(self, sweep: Mapping[str, Any]) -> dict[str, Any]:
        found = dict(sweep)
        if isinstance(model := sweep.get("model"), Model):
            found["model"] = str(model.save(Path(self._folder()) / f"{model.name}.yaml"))
            self._names[found["model"]] = f"Model {model.name}"
        if isinstance(curves := sweep.get("curves"), Mapping):
            found["curves"] = {name: self._with_table(name, curve) if tables.has_points(curve)
                               else curve for name, curve in curves.items()}
        return found

    def with_names(self, message: str) -> str:
        """A line of a file that is gone would tell nothing."""
        for path, name in self._names.items():
            message = re.sub(re.escape(path) + r"(:\d+(: column \d+)?)?", lambda _: name, message)
        return message
