"""The one table of models. Outside this folder, nothing names a model or its own results."""

from ..reading.cases import Case
from ..reading.sweep import Sweep
from .ball import Ball
from .cup import Cup
from .own import Own
from .views import AnimatedView, Doubt, Limit, Scene, View

__all__ = ["AnimatedView", "Doubt", "Limit", "Scene", "for_case", "view"]

VIEWS: dict[str, View] = {"ball": Ball(), "cup": Cup()}
OWN, PLAIN = Own(), View()


def view(sweep: Sweep) -> View:
    return OWN if sweep.study.is_own else VIEWS.get(sweep.model, PLAIN)


def for_case(case: Case) -> View:
    """The plain view also takes a trajectory that lacks what its model's pictures need."""
    own = view(case.sweep)
    return own if own.can_draw(case) else PLAIN
