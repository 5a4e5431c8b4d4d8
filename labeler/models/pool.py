"""What there is to label: problems, their solutions, and candidates for single steps."""

from django.db import models
from django.utils import timezone

from activelearn.records import Split, Verdict
from labeler.models.choices import choices_of
from labeler.models.projects import Project


class Problem(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="problems", db_index=False)
    digest = models.CharField(max_length=32, help_text="activelearn.identity.problem_digest")
    text = models.TextField()
    reference_answer = models.TextField(null=True)
    reference_solution = models.TextField(null=True)
    split = models.CharField(max_length=10, choices=choices_of(Split))
    tags = models.JSONField(default=dict, help_text='Such as {"subject": "Algebra", "level": "2"}.')
    is_retired = models.BooleanField(default=False, help_text="Never selected or trained on.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="one_problem_per_text")]


class Solution(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="solutions", db_index=False)
    problem = models.ForeignKey(Problem, models.PROTECT, related_name="solutions", db_index=False)
    digest = models.CharField(max_length=32, help_text="activelearn.identity.steps_digest")
    steps = models.JSONField()
    answer = models.TextField(null=True)
    verdict = models.CharField(
        max_length=12, choices=choices_of(Verdict), null=True, help_text="Null until graded."
    )
    verdict_is_manual = models.BooleanField(default=False, help_text="Set by a lead: regrading leaves it.")
    generator = models.CharField(max_length=500, blank=True)
    is_cut_off = models.BooleanField(default=False, help_text="The generator ran out of tokens.")
    times_sampled = models.PositiveIntegerField(default=1)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["problem", "digest"], name="one_solution_per_steps")]
        indexes = [
            models.Index(fields=["project", "verdict"], name="solutions_by_verdict"),
            # Pages a project's solutions, and serves selection and statistics without reading the steps.
            models.Index(fields=["project", "id", "verdict", "problem"], name="solutions_in_order"),
        ]


class Candidate(models.Model):
    """A possible next step after a prefix: an alternative in phase 2, a choice in phase 1."""

    problem = models.ForeignKey(Problem, models.PROTECT, related_name="candidates", db_index=False)
    prefix_digest = models.CharField(max_length=32, help_text="steps_digest of the steps before it")
    digest = models.CharField(max_length=32, help_text="steps_digest of [text]")
    text = models.TextField()
    generator = models.CharField(max_length=500, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["problem", "prefix_digest", "digest"], name="one_candidate_per_text"
            )
        ]
