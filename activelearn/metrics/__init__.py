"""How good a reward model is. Plain data in, plain data out; see docs/evaluation.md."""

from activelearn.metrics.drawing import best_of_n, pass_at_n, vote_at_n
from activelearn.metrics.first_error import first_error_f1, predict_first_error, tune_threshold
from activelearn.metrics.intervals import Estimate, mean_interval, pair_accuracy
from activelearn.metrics.pools import Pool, PoolReport, evaluate_pools
from activelearn.metrics.rules import Rule, solution_score, step_score
from activelearn.metrics.steps import Judged, StepReport, evaluate_steps

__all__ = [
    "Estimate",
    "Judged",
    "Pool",
    "PoolReport",
    "Rule",
    "StepReport",
    "best_of_n",
    "evaluate_pools",
    "evaluate_steps",
    "first_error_f1",
    "mean_interval",
    "pair_accuracy",
    "pass_at_n",
    "predict_first_error",
    "solution_score",
    "step_score",
    "tune_threshold",
    "vote_at_n",
]
