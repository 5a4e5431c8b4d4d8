"""The queue: who gets which task, for how long, and when a task needs no more labels."""

from collections.abc import Collection
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from labeler.models import Assignment, Batch, Project, Slot, User


@transaction.atomic
def next_assignment(project: Project, user: User, holding: Collection[int] = ()) -> Assignment | None:
    """Give the oldest task that the user holds, other than `holding`, or else claim a new one.

    Locks the user's row, so that two tabs asking at once get the same task.
    """
    User.objects.select_for_update(no_key=True).only("pk").get(pk=user.pk)
    wanted = Slot.objects.filter(project=project, state=Slot.State.WANTED)
    held = wanted.filter(holder__user=user).exclude(holder__in=holding).order_by("position")
    slot = held.select_for_update(of=["self"]).first() or _first_free(wanted, user)
    if slot is None:
        return None
    assignment, _ = Assignment.objects.select_related("task__problem", "task__solution").get_or_create(
        project=project, user=user, task_id=slot.task_id
    )
    slot.holder, slot.leased_until = assignment, _lease_end(project)
    slot.save(update_fields=["holder", "leased_until"])
    return assignment


def renew_lease(assignment: Assignment) -> bool:
    """Keep the task for its holder. False if it has gone to someone else; a submit is still kept."""
    return bool(_held_slot(assignment).update(leased_until=_lease_end(assignment.project)))


def release(assignment: Assignment) -> None:
    """End the lease, so that anyone may get the task. Until someone does, its holder can take it up again."""
    _held_slot(assignment).update(leased_until=timezone.now())


def settle_slot(assignment: Assignment, *, labeled: bool) -> None:
    """Count an assignment's label toward its task's overlap or, if it was given up, offer the task again.

    Call it inside the transaction that stores the label.
    """
    # All the task's slots, in one order: a late submit may need another than its own.
    slots = list(Slot.objects.filter(task_id=assignment.task_id).order_by("pk").select_for_update())
    own = next((slot for slot in slots if slot.holder_id == assignment.pk), None)
    if labeled:
        wanted = [slot for slot in slots if slot.state != Slot.State.FILLED]
        # A late label takes a free slot before a leased one. With none left, it is an extra.
        if slot := own or min(wanted, key=lambda slot: slot.leased_until, default=None):
            slot.state, slot.holder = Slot.State.FILLED, assignment
            slot.save(update_fields=["state", "holder"])
    elif own:
        is_open = assignment.task.batch.state == Batch.State.OPEN
        own.state = Slot.State.WANTED if is_open else Slot.State.WITHHELD
        own.holder, own.leased_until = None, timezone.now()
        own.save(update_fields=["state", "holder", "leased_until"])


def _first_free(wanted: QuerySet[Slot], user: User) -> Slot | None:
    labeled_or_held = Assignment.objects.filter(
        Q(submitted_at__isnull=False) | Q(slot__isnull=False), user=user, task=OuterRef("task")
    )
    free = wanted.filter(~Exists(labeled_or_held), leased_until__lte=timezone.now())
    return free.order_by("position").select_for_update(skip_locked=True).first()


def _held_slot(assignment: Assignment) -> QuerySet[Slot]:
    return Slot.objects.filter(holder=assignment, state=Slot.State.WANTED)


def _lease_end(project: Project) -> datetime:
    return timezone.now() + timedelta(seconds=project.lease_seconds)
