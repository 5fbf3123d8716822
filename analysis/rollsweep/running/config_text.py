"""A config that is given as Python values, as YAML."""

from __future__ import annotations

import json
import math
import numbers
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ..messages import InputError

DEEPEST = 32  # as in the program
LONGEST_LIST = 8 << 20  # more values than fit into a config
NAME = "config"  # what the program's messages call it
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def _quoted(text: str, where: str) -> str:
    if re.search("[\ud800-\udfff]", text):
        raise InputError(f"{where}: {text!r} cannot be written as UTF-8")
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}",
                            json.dumps(text, ensure_ascii=False))


def _key(key: Any, where: str) -> str:
    if not isinstance(key, str):
        raise InputError(f"{where}: the key {key!r} is not a string")
    return str(key) if re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", key) else _quoted(key, where)


def flow(value: Any, where: str, depth: int = 0) -> str:
    """On one line. A float has the digits that give back its bits, and text is always quoted."""
    if depth > DEEPEST:
        raise InputError(f"{where[:60]} is nested over {DEEPEST} deep, or contains itself")
    if isinstance(value, os.PathLike):
        value = os.fsdecode(value)
    if isinstance(value, str):
        return _quoted(value, where)
    if isinstance(value, (bool, np.bool_)):
        return "true" if value else "false"
    if isinstance(value, numbers.Integral) and not isinstance(value, np.timedelta64):
        return str(int(value))
    if isinstance(value, numbers.Real) and not isinstance(value, np.timedelta64):
        if not math.isfinite(value):  # its text would be read as a name
            raise InputError(f"{where}: {value} is not a finite number")
        return repr(float(value))
    if isinstance(value, Mapping):
        return "{" + ", ".join(
            f"{_key(key, where)}: {flow(item, f'{where}[{key!r}]', depth + 1)}"
            for key, item in value.items()) + "}"
    if hasattr(value, "__array__") and np.asarray(value).dtype.kind in "biufUO":
        return flow(np.asanyarray(value).tolist(), where, depth + 1)
    if isinstance(value, Sequence) and not isinstance(value, (bytes, bytearray)):
        if len(value[:LONGEST_LIST + 1]) > LONGEST_LIST:
            raise InputError(f"{where} has too many values; give a range as from, to and count")
        return "[" + ", ".join(flow(item, where, depth + 1) for item in value) + "]"
    kind = "None" if value is None else f"of type {type(value).__name__}"
    raise InputError(f"{where} is {kind}; give a number, text, a path, a bool, a dict, or a list, "
                     "tuple, range or array of these")


def _lines(config: Mapping[str, Any], where: str, depth: int) -> Iterator[tuple[str, str]]:
    for key, value in config.items():
        start, here = f"{'  ' * depth}{_key(key, where)}:", f"{where}[{key!r}]"
        if isinstance(value, Mapping) and value and depth < DEEPEST:
            yield start, here
            yield from _lines(value, here, depth + 1)
        else:
            yield f"{start} {flow(value, here, depth)}", here


class ConfigText:
    """Has a line for each key, so that a line number tells which entry a message is about."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        lines = list(_lines(config, NAME, 0))
        self.text = "".join(f"{line}\n" for line, _ in lines)
        self._entries = {str(number): entry for number, (_, entry) in enumerate(lines, 1)}

    def with_entries(self, message: str) -> str:
        """Such as "config['parameters']['gravity']: ..." for "config:3: ..."."""
        return re.sub(rf"^{NAME}:(\d+)(?:: column \d+)?(?=:)",
                      lambda match: self._entries.get(match[1], NAME), message)
