"""The queue: who gets which task, for how long, and what their label then counts for."""

import random
from collections.abc import Collection
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from activelearn.records import FinishReason
from labeler.actions import standing as standings
from labeler.actions.slots import fill_slots, vacate
from labeler.models import Assignment, Gold, Label, Project, Role, Slot, Standing, User
from labeler.queries.gold_answers import counted_assignments, passing_for, unseen_gold

Purpose = Assignment.Purpose
State = Standing.State

_WITH_TASK = Assignment.objects.select_related("task__problem", "task__solution")


@transaction.atomic
def next_assignment(project: Project, user: User, holding: Collection[int] = ()) -> Assignment | None:
    """Give the oldest task that the user holds, other than `holding`, or else claim a new one.

    Locks the user's standing, so that two tabs asking at once get the same task.
    """
    standing = standings.locked_standing(project, user)
    if standing.state in (State.NEW, State.SCREENING):
        standings.settle_screening(standing)
    if standing.state == State.SCREENING:
        return _next_in_screening(standing, holding)
    if standing.state in (State.PAUSED, State.FAILED):
        return None
    assignment = _next_in_queue(project, user, holding)
    if assignment and standing.state == State.NEW:
        standings.begin_unscreened(standing)
    return assignment


def renew_lease(assignment: Assignment) -> bool:
    """Keep the task for its holder. False if it has gone to someone else; a submit is still kept."""
    if assignment.is_screening:
        return assignment.submitted_at is None
    return bool(_held_slot(assignment).update(leased_until=_lease_end(assignment.project)))


def release(assignment: Assignment) -> None:
    """End the lease, so that anyone may get the task. Until someone does, its holder can take it up again."""
    _held_slot(assignment).update(leased_until=timezone.now())


def count_label(assignment: Assignment, label: Label) -> None:
    """Fill the task's slot or offer the task again; for gold, see what it says of its labeler.

    Call it inside the transaction that stores the label.
    """
    if assignment.purpose != Purpose.ORDINARY:
        # The standing is locked before the slot, as in next_assignment.
        standings.judge(standings.locked_standing(assignment.project, assignment.user))
        vacate(Slot.objects.filter(holder=assignment))
    elif label.finish_reason == FinishReason.GIVE_UP or label.set_aside_id:
        vacate(Slot.objects.filter(holder=assignment))
    else:
        fill_slots([assignment])


def _next_in_queue(project: Project, user: User, holding: Collection[int]) -> Assignment | None:
    wanted = Slot.objects.filter(project=project, state=Slot.State.WANTED)
    held = wanted.filter(holder__user=user).exclude(holder__in=holding).order_by("holder")
    if slot := held.select_for_update(of=["self"]).first():
        assignment = _WITH_TASK.get(slot=slot)
    elif slot := _first_free(wanted, user):
        assignment = _gold_in_place_of(slot, project, user) or _own_assignment(slot, project, user)
    else:
        return None
    slot.holder, slot.leased_until = assignment, _lease_end(project)
    slot.save(update_fields=["holder", "leased_until"])
    return assignment


def _first_free(wanted: QuerySet[Slot], user: User) -> Slot | None:
    had = Q(submitted_at__isnull=False) | Q(slot__isnull=False) | ~Q(purpose=Purpose.ORDINARY)
    labeled_or_held = Assignment.objects.filter(had, user=user, task=OuterRef("task"))
    # Gold holds another task's slot. If only gold could be lost to its own holder, that would give it away.
    own_holder = Assignment.objects.filter(pk=OuterRef("holder"), user=user)
    free = wanted.filter(~Exists(labeled_or_held), ~Exists(own_holder), leased_until__lte=timezone.now())
    return free.order_by("position").select_for_update(skip_locked=True).first()


def _own_assignment(slot: Slot, project: Project, user: User) -> Assignment:
    return _WITH_TASK.get_or_create(project=project, user=user, task_id=slot.task_id)[0]


def _gold_in_place_of(slot: Slot, project: Project, user: User) -> Assignment | None:
    """Each draw stands alone, so that counting tasks tells nothing."""
    if random.random() >= project.gold_rate or not (unseen := unseen_gold(project, user)).exists():
        return None
    task = _draw(passing_for(unseen, slot.task))
    if task is None or project.role_of(user) != Role.LABELER:  # leads can read the gold
        return None
    return Assignment.objects.create(
        project=project, user=user, task_id=task, purpose=Purpose.QUALITY_CONTROL, mixed_into=slot.task.batch
    )


def _next_in_screening(standing: Standing, holding: Collection[int]) -> Assignment | None:
    project, user = standing.project, standing.user
    given = counted_assignments(standing, Purpose.SCREENING)
    if held := given.filter(submitted_at=None).exclude(pk__in=holding).order_by("pk").first():
        return held
    if given.count() >= project.screening_size or (task := _draw(unseen_gold(project, user))) is None:
        return None
    return Assignment.objects.create(project=project, user=user, task_id=task, purpose=Purpose.SCREENING)


def _draw(gold: QuerySet[Gold]) -> int | None:
    tasks = list(gold.order_by("pk").values_list("task", flat=True))
    return random.choice(tasks) if tasks else None


def _held_slot(assignment: Assignment) -> QuerySet[Slot]:
    return Slot.objects.filter(holder=assignment, state=Slot.State.WANTED)


def _lease_end(project: Project) -> datetime:
    return timezone.now() + timedelta(seconds=project.lease_seconds)
