"""Whether a newly trained model may take the place of the current one.

Retraining the selector between rounds was unstable in the paper, so each new model is checked. The measure
is step AUC: selection and best-of-N use only the order of scores, and training on selected labels shifts
their level.
"""

from enum import StrEnum
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from activelearn.metrics.intervals import Estimate, bootstrap
from activelearn.metrics.steps import weighted_auc

MIN_LABELS = 10
MIN_OF_EACH = 3  # wrong steps, and steps that are not


class Outcome(StrEnum):
    FIRST = "first"
    TOO_FEW = "too_few"
    PASSED = "passed"
    WORSE = "worse"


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


def compare(steps: list[RatedStep], labels: int) -> Comparison | None:
    """Compare the two models on the same steps, resampling problems. None if there are too few to tell."""
    wrong_steps = sum(step.is_wrong for step in steps)
    if labels < MIN_LABELS or min(wrong_steps, len(steps) - wrong_steps) < MIN_OF_EACH:
        return None
    problems, is_wrong, *doubts = zip(*steps, strict=True)
    new, current = (weighted_auc(-np.array(column), 1.0 - np.array(is_wrong)) for column in doubts)
    statistics = new, current, lambda weights: new(weights) - current(weights)
    return Comparison(*(bootstrap(statistic, problems) for statistic in statistics))
