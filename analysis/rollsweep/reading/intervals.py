"""95% intervals of shares and means, for independent cases."""

import math
from statistics import NormalDist

import numpy as np

from .variables import Array

NORMAL = NormalDist().inv_cdf(0.975)


def wilson_interval(share: Array, count: Array) -> tuple[Array, Array]:
    """The ends of the 95% interval of a share of `count` independent cases. Unlike the share plus
    or minus its standard errors, it stays within 0 to 1 and keeps a width there."""
    with np.errstate(divide="ignore", invalid="ignore"):
        weight = NORMAL**2 / count
        centre = (share + weight / 2) / (1 + weight)
        half = np.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return np.clip(centre - half, 0, share), np.clip(centre + half, share, 1)


def student(freedom: Array) -> Array:
    """The 97.5% point of Student's t, NaN without a degree of freedom. From three on it is the
    Cornish-Fisher series, which errs by 0.12% there and by under 1e-5 from ten on."""
    z, n = NORMAL, np.maximum(freedom, 1.0)
    terms = ((z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96,
             (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
             (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160)
    series = z + sum(term / n**power for power, term in enumerate(terms, 1))
    return np.select([freedom < 1, freedom == 1, freedom == 2],
                     [np.nan, math.tan(0.475 * math.pi), 0.95 * (2 / (1 - 0.95**2))**0.5], series)


def mean_interval(count: Array, mean: Array, deviation: Array) -> tuple[Array, Array]:
    """Student's, from a standard deviation that divides by `count`."""
    half = student(count - 1) * deviation / np.sqrt(np.maximum(count - 1, 1))
    return mean - half, mean + half
