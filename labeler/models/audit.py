"""The audit log. Rows are only ever added."""

from enum import StrEnum

from django.db import models
from django.utils import timezone

from labeler.models.accounts import User
from labeler.models.projects import Project


class System(StrEnum):
    """Who makes a change when no signed-in person does."""

    COMMAND_LINE = "command line"
    AUTOMATIC = "automatic"


Actor = User | System


class AuditEntry(models.Model):
    created_at = models.DateTimeField(default=timezone.now)
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    system = models.CharField(max_length=20, blank=True, help_text="Who it was, if there is no actor.")
    event = models.CharField(max_length=40, help_text='Such as "role_changed".')
    person = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", help_text="Done to whom.")
    detail = models.TextField(blank=True)
    projects = models.ManyToManyField(Project, related_name="audit_entries", help_text="Whose logs show it.")
