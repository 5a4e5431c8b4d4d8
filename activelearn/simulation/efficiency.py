"""How many times as far an arm's labels go as uniform ones, and other figures over paired seeds."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from activelearn.metrics.drawing import Floats
from activelearn.metrics.intervals import Estimate

RESAMPLES = 2000
TAIL = 0.025


def efficiency(baseline: ArrayLike, arm: ArrayLike) -> Estimate | None:
    """Give the cost at which the baseline reaches a quality, as a multiple of the arm's.

    Each curve is indexed by seed, then by point, and holds (cost, quality). Two parallel lines are fitted
    against log cost, and this is the horizontal shift between them. It is None where quality does not
    clearly rise with cost, for then any shift fits.
    """
    curves = np.array([baseline, arm], float)
    return _over_seeds(lambda seeds: _shift(curves[:, seeds].reshape(2, -1, 2)), curves.shape[1])


def mean_difference(one: ArrayLike, other: ArrayLike) -> Estimate | None:
    """Compare two figures that were each measured once a seed."""
    differences = np.subtract(one, other)
    return _over_seeds(lambda seeds: float(differences[seeds].mean()), len(differences))


def _shift(curves: Floats) -> float:
    costs, qualities = np.log(curves[..., 0]), curves[..., 1]
    spread = costs - costs.mean(1, keepdims=True)
    slope = (spread * qualities).sum() / max((spread**2).sum(), 1e-12)
    if slope < 1e-3:
        return math.nan
    return math.exp(np.diff(qualities.mean(1)).item() / slope - np.diff(costs.mean(1)).item())


def _over_seeds(statistic: Callable[[NDArray[np.int64]], float], seeds: int) -> Estimate | None:
    """Bootstrap whole seeds, so that the points of one run and the runs of one seed stay together."""
    if seeds < 2:
        return None
    value = statistic(np.arange(seeds))
    resampled = [
        statistic(drawn) for drawn in np.random.default_rng(0).integers(seeds, size=(RESAMPLES, seeds))
    ]
    if math.isnan(value) or np.isnan(resampled).mean() > TAIL:
        return None
    low, high = np.nanquantile(resampled, [TAIL, 1 - TAIL])
    return Estimate(value, float(low), float(high))
