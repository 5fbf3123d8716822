"""Puts the `Model`s of a dict into files, where the program can read them."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..symbolic.model import Model


class ModelFiles:
    """`config` has a path in the place of each Model. The files last as long as the stack."""

    def __init__(self, config: Mapping[str, Any], stack: ExitStack) -> None:
        self._stack = stack
        self._names: dict[str, str] = {}  # by path
        self.config = self._with_path(config)
        if isinstance(sweeps := config.get("sweeps"), Mapping):
            self.config["sweeps"] = {name: self._with_path(sweep) if isinstance(sweep, Mapping)
                                     else sweep for name, sweep in sweeps.items()}

    def _with_path(self, sweep: Mapping[str, Any]) -> dict[str, Any]:
        if not isinstance(model := sweep.get("model"), Model):
            return dict(sweep)
        folder = self._stack.enter_context(tempfile.TemporaryDirectory(prefix="rollsweep-"))
        path = str(model.save(Path(folder) / f"{model.name}.yaml"))
        self._names[path] = model.name
        return {**sweep, "model": path}

    def with_names(self, message: str) -> str:
        """A line of a file that is gone would tell nothing."""
        for path, name in self._names.items():
            message = re.sub(re.escape(path) + r"(:\d+(: column \d+)?)?", f"Model {name}", message)
        return message
