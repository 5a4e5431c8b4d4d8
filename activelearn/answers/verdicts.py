"""Combine the verdicts on an answer's parts, or on its several readings."""

from activelearn.records import Verdict

CORRECT, UNDECIDED, WRONG = Verdict.CORRECT, Verdict.UNDECIDED, Verdict.WRONG
RANK = [WRONG, UNDECIDED, CORRECT]


def certain(equal: bool) -> Verdict:
    """Give the verdict where there is no room for doubt."""
    return CORRECT if equal else WRONG


def doubted(verdict: Verdict) -> Verdict:
    """Lower `correct` to `undecided`, for a match that rests on a convention."""
    return worst(verdict, UNDECIDED)


def best(*verdicts: Verdict) -> Verdict:
    """One fair reading that matches is enough."""
    return max(verdicts, key=RANK.index)


def worst(*verdicts: Verdict) -> Verdict:
    """Every part must match."""
    return min(verdicts, key=RANK.index)
