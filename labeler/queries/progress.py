"""Where a project stands."""

from typing import TypedDict

from django.db.models import Count, IntegerField, Max, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from activelearn.records import Split, Verdict
from labeler.models import Batch, Project, Slot, Task


class Queue(TypedDict):
    open: int
    leased: int


class Status(TypedDict):
    problems: int
    splits: dict[str, int]
    solutions: int
    verdicts: dict[str, int]
    ungraded: int
    labels: int
    generation: int
    model: str | None
    queue: Queue


def project_status(project: Project) -> Status:
    splits = dict(project.problems.values_list("split").annotate(Count("pk")))
    verdicts = dict(project.solutions.values_list("verdict").annotate(n=Count("*")))
    return {
        "problems": sum(splits.values()),
        "splits": {split.value: splits.get(split, 0) for split in Split},
        "solutions": sum(verdicts.values()),
        "verdicts": {verdict.value: verdicts.get(verdict, 0) for verdict in Verdict},
        "ungraded": verdicts.get(None, 0),
        "labels": project.labels.current().count(),
        "generation": last_generation(project),
        "model": project.active_model.name if project.active_model else None,
        "queue": queue_counts(project),
    }


def queue_counts(project: Project) -> Queue:
    """Count the labels still wanted: those that anyone may claim, and those that someone is working on."""
    leased = Q(holder__isnull=False, leased_until__gt=timezone.now())
    counts = project.slots.filter(state=Slot.State.WANTED).aggregate(
        open=Count("pk", filter=~leased), leased=Count("pk", filter=leased)
    )
    return {"open": counts["open"], "leased": counts["leased"]}


def last_generation(project: Project) -> int:
    """The highest generation so far, imported ones included, or 0."""
    highest = (
        rows.aggregate(highest=Max("generation"))["highest"] for rows in (project.batches, project.labels)
    )
    return max(0, *(generation or 0 for generation in highest))


def batches_with_progress(project: Project) -> QuerySet[Batch]:
    """Newest first, each with its `size` in tasks, and its labels `wanted` and `filled`."""
    slots = (
        Slot.objects.filter(task__batch=OuterRef("pk"))
        .exclude(state=Slot.State.DROPPED)
        .values("task__batch")
    )

    def count(rows: QuerySet[Slot, object] | QuerySet[Task, object]) -> Coalesce:
        return Coalesce(Subquery(rows.annotate(n=Count("pk")).values("n"), IntegerField()), 0)

    filled = slots.filter(state=Slot.State.FILLED)
    # Beside an aggregate the subqueries would be in its GROUP BY, and so be run again for every task.
    tasks = Task.objects.filter(batch=OuterRef("pk")).values("batch")
    batches = project.batches.select_related("model").order_by("-generation")
    return batches.annotate(size=count(tasks), wanted=count(slots), filled=count(filled))
