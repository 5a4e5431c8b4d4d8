"""Selecting a batch and putting it in the queue."""

import secrets
from typing import Annotated

import msgspec
import numpy as np
from django.db import transaction
from msgspec import Meta, Struct

from activelearn.errors import UserError
from activelearn.records import Split
from activelearn.selection import DEFAULT_STRATEGY, STRATEGIES, Pick, Pool, Reason, Settings, select, uniform
from labeler.models import Batch, Model, Project, Run, Slot, Task
from labeler.queries import pool as pools
from labeler.queries.progress import last_generation

EVALUATION = "evaluation"  # a uniform draw from the test split, which is never trained on
STRATEGY_NAMES = [*STRATEGIES, EVALUATION]
MAX_SIZE = 1_000_000
MAX_SEED = 2**32 - 1


class BatchRequest(Struct, kw_only=True):
    size: Annotated[int, Meta(ge=1, le=MAX_SIZE)]
    strategy: str = DEFAULT_STRATEGY
    seed: Annotated[int, Meta(ge=0, le=MAX_SEED)] = msgspec.field(
        default_factory=lambda: secrets.randbelow(10**6)
    )


class NothingToPick(UserError):
    """The pool has run out."""


@transaction.atomic
def open_batch(project: Project, request: BatchRequest, *, run: Run | None = None) -> Batch:
    """Select with the scores there are, and open the batch beside those already open.

    Locks the project's row, so that two batches never pick the same solution.
    """
    project = Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    model = pools.selecting_model(project) if project.phase == 2 else None
    pool = _pool(project, request.strategy, model)
    settings = Settings()
    picks = select(pool, request.size, STRATEGIES.get(request.strategy, uniform), request.seed, settings)
    if not picks:
        raise NothingToPick(f"No batch was opened: {_shortage(project, request.strategy, 0)}")
    note = _method(picks, request.strategy, model)
    if len(picks) < request.size:
        reason = _shortage(project, request.strategy, len(pool) - len(picks))
        note += f" It has {len(picks)} tasks, not {request.size}: {reason}"
    batch = project.batches.create(
        generation=last_generation(project) + 1,
        strategy=request.strategy,
        settings={"size": request.size, "overlap": project.overlap, **msgspec.to_builtins(settings)},
        seed=request.seed,
        model=model,
        run=run,
        note=note,
    )
    _queue(batch, pool, picks)
    return batch


def _pool(project: Project, strategy: str, model: Model | None) -> Pool:
    splits = [Split.TEST] if strategy == EVALUATION else pools.SELECTABLE
    if project.phase == 1:
        return pools.problem_pool(pools.unqueued_problems(project, splits))
    return pools.solution_pool(pools.unlabeled_solutions(project, splits), model)


def _queue(batch: Batch, pool: Pool, picks: list[Pick]) -> None:
    project = batch.project
    rows = np.searchsorted(pool.ids, [pick.id for pick in picks])  # a pool comes sorted by id
    tasks = [
        Task(
            batch=batch,
            problem_id=int(pool.problems[row]),
            solution_id=pick.id if project.phase == 2 else None,
            reason=pick.reason,
            score=None if np.isnan(pool.scores[row]) else float(pool.scores[row]),
        )
        for pick, row in zip(picks, rows, strict=True)
    ]
    Task.objects.bulk_create(tasks, batch_size=2000)
    slots = [
        Slot(project=project, task=task, position=task.pk) for task in tasks for _ in range(project.overlap)
    ]
    Slot.objects.bulk_create(slots, batch_size=2000)


def _method(picks: list[Pick], strategy: str, model: Model | None) -> str:
    reasons = {pick.reason for pick in picks}
    if strategy == EVALUATION:
        return "Drawn at random from the test split. Its labels are never trained on."
    if model and reasons & {Reason.CONVINCING_WRONG, Reason.CONVINCING}:
        among = "wrong answers first" if Reason.CONVINCING_WRONG in reasons else "as no wrong answer is left"
        return f"The solutions that {model.name} finds most convincing, {among}."
    if Reason.RANDOM_WRONG in reasons:
        cause = f"{model.name} has scored none of what is left" if model else "there is no model yet"
        return f"Drawn at random, mostly from wrong answers, because {cause}."
    return "Drawn at random."


def _shortage(project: Project, strategy: str, unscored: int) -> str:
    if unscored:
        return f"the other {unscored:,} solutions have no score. Score more of the pool."
    things = "problem" if project.phase == 1 else "solution"
    where = "in the test split" if strategy == EVALUATION else "outside the test split"
    return f"no {things} {where} is left that is not labeled or queued. Import or generate more."
