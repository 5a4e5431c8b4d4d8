"""Storing what a labeler submits."""

from django.db import transaction
from django.utils import timezone
from msgspec import Struct

from activelearn import records
from activelearn.errors import UserError
from activelearn.records import FinishReason, Rating
from labeler.actions.assignments import settle_slot
from labeler.errors import Conflict
from labeler.models import Assignment, Label


class Submission(Struct):
    ratings: list[Rating]
    finish_reason: FinishReason
    total_time: int
    note: str = ""
    base_revision: int = 0


@transaction.atomic
def submit_label(assignment: Assignment, submission: Submission) -> Label:
    """Store a label, or a correction of one. Repeating a submit stores nothing more.

    Locks the assignment, so that a retry waits for the submit that it repeats.
    """
    Assignment.objects.select_for_update(no_key=True).only("pk").get(pk=assignment.pk)
    label = _build(assignment, submission)
    revisions = list(assignment.labels.order_by("revision"))
    for stored in revisions[max(0, submission.base_revision - 1) :]:
        is_repeat = stored.is_current or stored.revision == submission.base_revision + 1
        if is_repeat and (stored.body, stored.note) == (label.body, label.note):
            return stored
    if submission.base_revision != len(revisions):
        raise Conflict(
            f"This label is at revision {len(revisions)}, not {submission.base_revision}. "
            "Open it again to see what it says now."
        )
    if revisions:
        assignment.labels.update(is_current=False)
    label.revision = len(revisions) + 1
    label.save()
    Assignment.objects.filter(pk=assignment.pk).update(submitted_at=timezone.now(), draft=None)
    settle_slot(assignment, labeled=submission.finish_reason != FinishReason.GIVE_UP)
    return label


def _build(assignment: Assignment, submission: Submission) -> Label:
    task = assignment.task
    steps = task.solution.steps if task.solution else []
    _check_rules(len(steps), submission.ratings, submission.finish_reason)
    label = Label(
        project_id=assignment.project_id,
        problem_id=task.problem_id,
        solution_id=task.solution_id,
        assignment=assignment,
        source=Label.Source.PERSON,
        user=assignment.user,
        labeler=str(assignment.user.uuid),
        generation=task.batch.generation,
        score=task.score,
        note=submission.note,
    )
    label.content = records.Label.from_ratings(
        steps, submission.ratings, submission.finish_reason, submission.total_time
    )
    return label


def _check_rules(steps: int, ratings: list[Rating], reason: FinishReason) -> None:
    if len(ratings) > steps:
        raise UserError(f"There are {len(ratings)} ratings, but the solution has {steps} steps.")
    if -1 in ratings[:-1]:
        raise UserError(f"Step {ratings.index(-1) + 1} is rated -1, so no later step may be rated.")
    if -1 in ratings and reason != FinishReason.FOUND_ERROR:
        raise UserError("A label that ends in -1 must finish with found_error.")
    if -1 not in ratings and reason == FinishReason.FOUND_ERROR:
        raise UserError("found_error needs a last rating of -1.")
    if reason == FinishReason.SOLUTION and len(ratings) < steps:
        raise UserError(f"solution needs all {steps} steps rated, but there are {len(ratings)} ratings.")
