"""The paper's four ways to turn a PRM's step probabilities into one score for a solution."""

import math
from collections.abc import Iterable, Sequence
from enum import StrEnum

# P(-1), P(0), P(+1) of one step: a rating's probability is at index `rating + 1`.
StepProbabilities = Sequence[float]


class Rule(StrEnum):
    """How steps are combined. A strict rule counts a neutral step as wrong."""

    PRODUCT = "product"
    MINIMUM = "minimum"
    STRICT_PRODUCT = "strict_product"
    STRICT_MINIMUM = "strict_minimum"


def step_score(step: StepProbabilities) -> float:
    """Give the probability that a step is not wrong."""
    return step[1] + step[2]


def solution_score(steps: Iterable[StepProbabilities], rule: Rule = Rule.PRODUCT) -> float:
    """Score a solution. One without steps solves nothing, and scores 0."""
    strict = rule in (Rule.STRICT_PRODUCT, Rule.STRICT_MINIMUM)
    scores = [step[2] if strict else step_score(step) for step in steps]
    if not scores:
        return 0.0
    return math.prod(scores) if rule in (Rule.PRODUCT, Rule.STRICT_PRODUCT) else min(scores)
