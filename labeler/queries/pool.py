"""What a batch may be drawn from."""

from collections.abc import Iterable

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet

from activelearn.records import FinishReason, Split, Verdict
from activelearn.selection import Pool
from labeler.models import Label, Model, Problem, Project, Score, Solution, Task

SELECTABLE = (Split.TRAIN, Split.VALIDATION)
_COLUMNS = np.dtype(
    [("ids", "i8"), ("problems", "i8"), ("is_wrong", "?"), ("is_validation", "?"), ("scores", "f8")]
)


def unlabeled_solutions(project: Project, splits: Iterable[Split] = SELECTABLE) -> QuerySet[Solution]:
    """Solutions that have never been queued, and that nobody has labeled."""
    labels = (
        Label.objects.current().filter(solution=OuterRef("pk")).exclude(finish_reason=FinishReason.GIVE_UP)
    )
    solutions = project.solutions.filter(problem__split__in=splits, problem__is_retired=False, task=None)
    return solutions.filter(~Exists(labels)).order_by("pk")


def unqueued_problems(project: Project, splits: Iterable[Split] = SELECTABLE) -> QuerySet[Problem]:
    """Problems that have had no phase 1 task."""
    tasks = Task.objects.filter(problem=OuterRef("pk"), solution=None)
    return project.problems.filter(~Exists(tasks), split__in=splits, is_retired=False).order_by("pk")


def solution_pool(solutions: QuerySet[Solution], model: Model | None) -> Pool:
    scores = dict(model.scores.values_list("solution", "value").iterator()) if model else {}
    rows = solutions.values_list("pk", "problem", "verdict", "problem__split").iterator()
    return _pool(
        (pk, problem, verdict == Verdict.WRONG, split == Split.VALIDATION, scores.get(pk, np.nan))
        for pk, problem, verdict, split in rows
    )


def problem_pool(problems: QuerySet[Problem]) -> Pool:
    rows = problems.values_list("pk", "split").iterator()
    return _pool((pk, pk, False, split == Split.VALIDATION, np.nan) for pk, split in rows)


def selecting_model(project: Project) -> Model | None:
    """Whose scores drive a batch: the active model's or, with none, the latest that came with a pool."""
    imported = project.models.filter(Exists(Score.objects.filter(model=OuterRef("pk"))), origin="imported")
    return project.active_model or imported.order_by("pk").last()


def _pool(rows: Iterable[tuple[int, int, bool, bool, float]]) -> Pool:
    table = np.fromiter(rows, _COLUMNS)
    return Pool(**{name: table[name] for name in _COLUMNS.names or ()})
