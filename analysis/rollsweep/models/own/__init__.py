"""A model from a user's model file, whatever it is called."""

from typing import Any

from ...reading.cases import Case
from ..views import View


class Own(View):
    def case_figure(self, case: Case) -> Any:
        from . import figures

        return figures.case_figure(case)
