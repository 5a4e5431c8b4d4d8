"""How good a reward model is. Plain data in, plain data out; see docs/evaluation.md."""

from activelearn.metrics.rules import Rule, solution_score, step_score

__all__ = ["Rule", "solution_score", "step_score"]
