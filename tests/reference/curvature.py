"""The street's minimum osculating radius, by a search of the plane for the largest eigenvalue of
the shape operator. The program searches only the diagonal x = z; this does not assume it."""

import mpmath
import numpy as np
import sympy
from scipy import ndimage, optimize

from ball_setup import street_height, unit_normal, with_defaults

POINTS_PER_WAVE = 48
POLISHED_PEAKS = 24


def min_osculating_radius(parameters):
    p = with_defaults(parameters)
    x, z = sympy.symbols("x z")
    shape = -unit_normal(street_height(p, x, z), x, z)[::2, :].jacobian([x, z])
    mean = shape.trace() / 2
    gauss = shape[0, 0] * shape[1, 1] - shape[0, 1] * shape[1, 0]
    largest = mean + sympy.sqrt(sympy.Abs(mean**2 - gauss, evaluate=False))
    rough, precise = (sympy.lambdify([x, z], largest, module) for module in ("numpy", "mpmath"))

    # Past the last place where a bump can cancel the bowl's slope, the street only gets steeper.
    k, harmonics = p.street_frequency, max(p.street_harmonics, 1)
    level = 2 * abs(p.street_amplitude) * harmonics / (p.street_bowl * k) if p.street_bowl else 0
    reach, spacing = level + 2 * np.pi / k, 2 * np.pi / (k * harmonics * POINTS_PER_WAVE)
    line = np.arange(-reach, reach + spacing, spacing)
    grid = rough(line[:, None], line[None, :])
    peaks = np.argwhere(grid == ndimage.maximum_filter(grid, 3))
    highest = peaks[np.argsort(-grid[tuple(peaks.T)])[:POLISHED_PEAKS]]

    def polished(start):
        # Where both curvatures are nearly equal, the root above loses half of the digits.
        with mpmath.workdps(40):
            found = optimize.minimize(
                lambda place: -float(precise(*map(mpmath.mpf, place))), start, method="Nelder-Mead",
                options={"initial_simplex": start + spacing / 2 * np.array([[0, 0], *np.eye(2)]),
                         "xatol": 1e-7 * spacing, "fatol": 1e-15 * grid.max(), "maxiter": 2000})
        if not found.success:
            raise ArithmeticError(found.message)
        return -found.fun

    return 1 / max(polished(line[peak]) for peak in highest)
