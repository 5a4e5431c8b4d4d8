"""Whether a newly trained model may take the place of the current one.

Retraining the selector between rounds was unstable in the paper, so each new model is checked. The measure
is step AUC: selection and best-of-N use only the order of scores, and training on selected labels shifts
their level.
"""

from enum import StrEnum
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy.stats import rankdata

MIN_LABELS = 10
MIN_OF_EACH = 3  # wrong steps, and steps that are not
RESAMPLES = 1000


class Outcome(StrEnum):
    FIRST = "first"
    TOO_FEW = "too_few"
    PASSED = "passed"
    WORSE = "worse"


class Estimate(Struct):
    """A value with its 95% interval."""

    value: float
    low: float
    high: float


class RatedStep(NamedTuple):
    """A step that a person rated, with each model's P(-1) for it."""

    problem: int
    is_wrong: bool
    new: float
    current: float


class Comparison(Struct):
    new: Estimate
    current: Estimate
    gain: Estimate

    @property
    def is_clearly_worse(self) -> bool:
        return self.gain.high < 0


def compare(steps: list[RatedStep], labels: int, seed: int = 0) -> Comparison | None:
    """Compare the two models on the same steps, resampling problems. None if there are too few to tell."""
    wrong_steps = sum(step.is_wrong for step in steps)
    if labels < MIN_LABELS or min(wrong_steps, len(steps) - wrong_steps) < MIN_OF_EACH:
        return None
    problems, is_wrong, *doubts = (np.array(column) for column in zip(*steps, strict=True))
    by_problem = [np.flatnonzero(problems == problem) for problem in np.unique(problems)]
    scores = np.stack(doubts)
    rng = np.random.default_rng(seed)
    draws = (rng.integers(len(by_problem), size=len(by_problem)) for _ in range(RESAMPLES))
    samples = (np.concatenate([by_problem[index] for index in draw]) for draw in draws)
    resampled = [_aucs(is_wrong[rows], scores[:, rows]) for rows in samples if is_wrong[rows].std()]
    lows, highs = np.quantile(resampled, [0.025, 0.975], axis=0)
    columns = zip(_aucs(is_wrong, scores).tolist(), lows.tolist(), highs.tolist(), strict=True)
    return Comparison(*(Estimate(*column) for column in columns))


def _aucs(is_wrong: NDArray[np.bool_], scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """The new model's AUC, the current one's, and their difference."""
    wrong = is_wrong.sum()
    wins = rankdata(scores, axis=1)[:, is_wrong].sum(axis=1) - wrong * (wrong + 1) / 2
    new, current = wins / (wrong * (len(is_wrong) - wrong))
    return np.array([new, current, new - current])
