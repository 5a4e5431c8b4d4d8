"""How each model did on the test split."""

from django.db import models
from django.utils import timezone

from labeler.models.reward_models import Model


class Evaluation(models.Model):
    """A model's latest evaluation: a new one takes its place."""

    model = models.OneToOneField(Model, models.CASCADE, related_name="evaluation")
    report = models.JSONField(help_text="labeler.actions.evaluation.Report")
    created_at = models.DateTimeField(default=timezone.now)
