"""The first-order equations of a KanesMethod or a LagrangesMethod. Nothing is inverted here."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import sympy
from sympy.physics import mechanics

from ..messages import InputError


@dataclass
class Equations:
    """In the user's symbols. A state with a row in `mass` has its right-hand side as its rate."""

    rates: dict[Any, Any]
    mass: dict[Any, dict[Any, Any]] = field(default_factory=dict)
    time: Any = None
    definitions: dict[Any, Any] = field(default_factory=dict)  # auxiliary speeds, multipliers
    starts: dict[Any, Any] = field(default_factory=dict)  # of dependent speeds, from the others
    constraints: list[Any] = field(default_factory=list)  # each is 0, and becomes an output
    implied: list[Any] = field(default_factory=list)  # derivatives of those, also 0 at the start


def rows(states: list[Any], matrix: Any) -> dict[Any, dict[Any, Any]]:
    return {state: dict(zip(states, matrix.row(row))) for row, state in enumerate(states)}


def _kane(method: Any) -> Equations:
    """SymPy has no public names for the constraints and the kinds of speeds."""
    try:
        matrix, forcing, kinematics = method.mass_matrix, method.forcing, method.kindiffdict()
    except (ValueError, AttributeError):
        raise InputError("this KanesMethod has no equations yet; give it kd_eqs, and call its "
                         "kanes_equations(bodies, loads)") from None
    time, speeds, dependent = mechanics.dynamicsymbols._t, list(method.u), list(method._udep)
    rates = {q: kinematics[q.diff(time)] for q in method.q} | dict(zip(speeds, forcing))
    found = Equations(rates, rows(speeds, matrix), time, dict.fromkeys(method._uaux, 0),
                      constraints=list(method._f_h))
    if dependent:
        free = len(speeds) - len(dependent)
        starts = method._Ars * method.u[:free, :]
        if any(part != 0 for part in method._f_nh):
            starts -= method._k_nh[:, free:].LUsolve(method._f_nh)
        found.starts = dict(zip(dependent, starts))
        found.constraints += list(method._k_nh * method.u + method._f_nh)
    return found


def _lagrange(method: Any) -> Equations:
    """A multiplier is solved for with the accelerations, as the rate of one more state."""
    if method.eom is None:
        raise InputError("this LagrangesMethod has no equations yet; call its "
                         "form_lagranges_equations()")
    time, count = mechanics.dynamicsymbols._t, len(method.q)
    speeds = [q.diff(time) for q in method.q]
    impulses = [sympy.Function(f"{multiplier.name}_impulse")(time) for multiplier in method.lam_vec]
    solved, holonomic = speeds + impulses, list(method._hol_coneqs)
    rates = dict(zip(method.q, speeds)) | dict(zip(solved, method.forcing_full[count:]))
    return Equations(rates, rows(solved, method.mass_matrix_full[count:, count:]), time,
                     dict(zip(method.lam_vec, (impulse.diff(time) for impulse in impulses))),
                     constraints=holonomic + method.coneqs[len(holonomic):],
                     implied=method.coneqs[:len(holonomic)])


def equations_of(method: Any) -> Equations:
    method = getattr(method, "eom_method", method)  # of a System
    if isinstance(method, mechanics.KanesMethod):
        return _kane(method)
    if isinstance(method, mechanics.LagrangesMethod):
        return _lagrange(method)
    raise InputError("give a KanesMethod or a LagrangesMethod whose equations have been formed, "
                     f"not this {type(method).__name__}")
