"""A model from a user's model file, whatever it is called."""

from collections.abc import Mapping
from typing import Any

from ...labels import words
from ...reading.cases import Case
from ...reading.sweep import Sweep
from ..views import View


class Own(View):
    def drive_omegas(self, sweep: Sweep) -> list[str]:
        return [name for name in (*sweep.varied, *sweep.fixed)
                if sweep.study.parameter_unit(name) in ("rad/s", "1/s")]

    def missing_meanings(self, sweep: Sweep) -> Mapping[str, str]:
        events = {f"{name}_time": f"{words(name)} never fires" for name in sweep.study.events}
        return {**super().missing_meanings(sweep), **events}

    def case_figure(self, case: Case) -> Any:
        from . import figures

        return figures.case_figure(case)
