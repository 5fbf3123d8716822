"""Tells a name that `keep` or `reduce` left out of a file from one that is misspelt."""

import re
import subprocess
from collections.abc import Iterable, Sequence

from ..messages import InputError, choose, listing
from ..program import find_program
from .study import Study

REPLAY = "rollsweep replay gives every result of a case"
OF_LEDGER = ("energy_error_max", "energy_error_rms", "energy_error_final", "energy_initial",
             "energy_spread", "work", "dissipated")


def no_ledger(model: str) -> str:
    return f"the model {model} has no `energy`, so its cases have no energy error"


def _own_results(study: Study) -> list[str]:
    """They follow from the model's names, as docs/model-files.md says."""
    return [*OF_LEDGER * study.has_ledger, "steps", "lyapunov_exponent", "predictable_time",
            *(f"final_{name}" for name in ("time", *study.states)),
            *(f"{name}_{end}" for name in study.outputs for end in ("min", "max")),
            *(f"{name}_{end}" for name in study.events for end in ("count", "time"))]


def _model_results(model: str) -> list[str] | None:
    """A file names only those that it kept, so the program is asked. None if it cannot tell."""
    try:
        said = subprocess.run([find_program(), "describe", model], stdin=subprocess.DEVNULL,
                              capture_output=True, text=True, errors="replace", check=False).stdout
    except (InputError, OSError, ValueError):
        return None
    table = re.search(r"^  Result .*\n((?:.+\n)+)", said, re.M)
    return re.findall(r"^  (\w+)", table[1], re.M) if table else None


def choose_stored(word: str, valid: Iterable[str], kind: str,
                  sources: Sequence[tuple[str, Study]]) -> str:
    """As `choose`, among the names of sweeps with these models and studies."""
    names, doubt = list(valid), ""
    if word in names:
        return word
    if word.startswith("energy_error") and not any(study.has_ledger for _, study in sources):
        raise InputError(f"no {kind} {word}: {no_ledger(sources[0][0])}")
    for model, study in sources:
        if study.varies_by_member(word):
            raise InputError(f"{word} differs from member to member, and a reduced sweep stores "
                             "no members; run it with `reduce: off`, or put that on the grid")
        if study.kept is None:
            continue
        name = re.sub(r"_(count|mean|std|min|max|share)$", "", word) if study.is_reduced else word
        known = _own_results(study) if study.is_own else _model_results(model)
        for result in (word, name):
            if (result in (*study.own_results, *(known or ())) and result not in study.kept
                    and result not in names and f"{result}_count" not in names):
                raise InputError(f"{result} was not kept (`keep` has: {listing(study.kept)}); "
                                 f"{REPLAY}, or run the sweep with a wider `keep`")
        if known is None:
            doubt = f"; if it was not kept, {REPLAY}"
    try:
        return choose(word, names, kind)
    except InputError as error:
        raise InputError(f"{error}{doubt}") from None
