"""The one table of models. Outside this folder, nothing names a model or its own results."""

from collections.abc import Mapping
from dataclasses import replace

from ..reading.cases import Case
from ..reading.study import THRESHOLD
from ..reading.sweep import Sweep
from .ball import Ball
from .cup import Cup
from .own import Own
from .views import AnimatedView, Doubt, Limit, Scene, View

__all__ = ["AnimatedView", "Doubt", "Limit", "Scene", "for_case", "labelled", "view"]

VIEWS: dict[str, View] = {"ball": Ball(), "cup": Cup()}
OWN, PLAIN = Own(), View()


def view(sweep: Sweep) -> View:
    return OWN if sweep.study.is_own else VIEWS.get(sweep.model, PLAIN)


def _drop_units_of_factors(sweep: Sweep) -> None:
    for name, choice in view(sweep).factors.items():
        curves = (sweep.read(choice).ravel().tolist() if choice in sweep.varied
                  else [sweep.fixed.get(choice)])
        if not all(curve in sweep.study.curves for curve in curves):
            continue
        if name in sweep.varied:
            sweep.varied[name] = replace(sweep.varied[name], units="1")
        if sweep.study.search and sweep.study.search.vary == name:
            for variables in (sweep.results, sweep.pooled):
                if THRESHOLD in variables:
                    variables[THRESHOLD] = replace(variables[THRESHOLD], units="1")


def labelled(sweeps: Mapping[str, Sweep]) -> Mapping[str, Sweep]:
    """Gives these sweeps the units that their pictures should show."""
    for sweep in sweeps.values():
        _drop_units_of_factors(sweep)
    return sweeps


def for_case(case: Case) -> View:
    """The plain view also takes a trajectory that lacks what its model's pictures need."""
    own = view(case.sweep)
    return own if own.can_draw(case) else PLAIN
