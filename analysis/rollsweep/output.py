"""Writes an output whole or not at all, and never over an input or a user's own page."""

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import h5py

from .messages import InputError, listing
from .pages import web

EXPORT_START = "sweep,case,"
HEAD_BYTES = 1000  # a page of ours states its security policy within these


def _refuse_inputs(path: Path, config_text: str) -> None:
    if not path.is_file():
        raise InputError(f"cannot write {path}: it exists and is not a file")
    if h5py.is_hdf5(path):
        raise InputError(f"will not overwrite {path}: it is a results file")
    config = config_text.encode(errors="replace")
    with path.open("rb") as file:
        start = file.read(max(len(config) + 4, HEAD_BYTES))
    if config and start.removeprefix(b"\xef\xbb\xbf") == config.removeprefix(b"\xef\xbb\xbf"):
        raise InputError(f"will not overwrite {path}: it is the config")
    if path.suffix.lower() == ".csv" and start and not start.startswith(EXPORT_START.encode()):
        raise InputError(f"will not overwrite {path}: it is no earlier export, and may be a "
                         "table of cases")
    if re.search(rb"\btable\W*:\s*(.*[\s/'\"])?%b(?![\w.-])" % re.escape(os.fsencode(path.name)),
                 config):
        raise InputError(f"will not overwrite {path}: the config reads a table of that name")
    if path.suffix.lower() in (".html", ".htm") and start and web.POLICY.encode() not in start:
        raise InputError(f"will not overwrite {path}: it is not a page that rollsweep wrote; "
                         "choose another name with -o")


@contextmanager
def writing(path: Path, endings: Sequence[str], config: str) -> Iterator[Path]:
    """Gives a temporary path with the same ending, which becomes `path` if all goes well."""
    if path.suffix.lower() not in endings:
        raise InputError(f"cannot write {path}: the name must end in one of: {listing(endings)}")
    try:
        if path.exists():
            _refuse_inputs(path, config)
        with tempfile.TemporaryDirectory(prefix=".rollsweep-", dir=path.parent) as folder:
            draft = Path(folder) / f"draft{path.suffix.lower()}"
            yield draft
            os.replace(draft, path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
