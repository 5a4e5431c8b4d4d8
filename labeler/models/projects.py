"""Projects, their settings, and who works on them."""

import msgspec
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from activelearn.selection import Settings
from activelearn.training_settings import TrainingSettings
from labeler.models.accounts import User

DEFAULT_BASE_MODEL = "HuggingFaceTB/SmolLM2-135M"


def between(low: float, high: float) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


class Role(models.TextChoices):
    """In rising order: each may do all that the one before it may."""

    LABELER = "labeler"
    LEAD = "lead"
    ADMIN = "admin"

    def covers(self, needed: "Role") -> bool:
        return Role.values.index(self) >= Role.values.index(needed)


class Project(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100, help_text="The title on the project's pages.")
    created_at = models.DateTimeField(default=timezone.now)
    active_model = models.ForeignKey("Model", models.SET_NULL, null=True, blank=True, related_name="+")

    overlap = models.PositiveSmallIntegerField(
        default=1, validators=between(1, 50), help_text="How many people label each task of a new batch."
    )
    lease_seconds = models.PositiveIntegerField(
        default=1800,
        validators=between(1, 30 * 86400),
        help_text="How long a task waits for a silent labeler before it goes to someone else.",
    )
    overlap_share = models.FloatField(
        default=1.0,
        validators=between(0, 1),
        help_text="The share of a new batch that gets the overlap. The rest is labeled once.",
    )
    screening = models.BooleanField(
        default=False, help_text="Newcomers must pass gold tasks before they get real ones."
    )
    screening_size = models.PositiveSmallIntegerField(
        default=30, validators=between(1, 500), help_text="How many gold tasks a newcomer gets."
    )
    pass_mark = models.FloatField(
        default=0.75,
        validators=between(0.1, 0.99),
        help_text="The agreement with gold that admits a newcomer, and below which a labeler is paused.",
    )
    gold_rate = models.FloatField(
        default=0.05,
        validators=between(0, 0.5),
        help_text="The share of tasks that are gold, once there is some.",
    )
    phase = models.PositiveSmallIntegerField(
        default=2,
        choices=[(1, "1"), (2, "2")],
        help_text="2: rate a whole solution. 1: build one from candidates, step by step.",
    )
    show_all_steps = models.BooleanField(
        default=False, help_text="Show the whole solution at once instead of one step at a time."
    )
    alternatives = models.PositiveSmallIntegerField(
        default=0,
        validators=between(0, 4),
        help_text="How many alternatives to rate for the first wrong step.",
    )
    base_model = models.CharField(
        max_length=500,
        default=DEFAULT_BASE_MODEL,
        help_text="The causal language model that reward models start from: a hub name or a folder.",
    )
    epochs = models.PositiveIntegerField(
        null=True, blank=True, validators=between(1, 1000), help_text="Empty: 2 for a PRM, 1 for an ORM."
    )
    learning_rate = models.FloatField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1e-12)],
        help_text="Empty: one that suits the model.",
    )
    lora_rank = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=between(1, 1024),
        help_text="Train a LoRA of this rank. Empty: no LoRA.",
    )
    gradient_checkpointing = models.BooleanField(default=False, help_text="Train slower, in less memory.")
    control_share = models.FloatField(
        default=0.1, validators=between(0, 1), help_text="The share of a batch that is drawn uniformly."
    )
    wrong_share = models.FloatField(
        default=0.8, validators=between(0, 1), help_text="Of the rest, the share with a wrong final answer."
    )
    per_problem = models.PositiveIntegerField(
        default=2,
        null=True,
        blank=True,
        validators=between(1, 10_000),
        help_text="The most solutions of one problem in a batch, while others are left. Empty: any number.",
    )
    top = models.CharField(
        max_length=20,
        default="over_all",
        choices=[("over_all", "over_all"), ("per_problem", "per_problem")],
        help_text="Take the best picks of the whole pool, or each problem's best in turn.",
    )
    per_minute = models.BooleanField(default=False, help_text="Rank picks per expected minute of labeling.")
    uncertainty_share = models.FloatField(
        default=0.5, validators=between(0, 1), help_text="In a mix, the share that is picked by uncertainty."
    )
    generator_model = models.CharField(
        max_length=500,
        blank=True,
        help_text="The model that samples solutions: a hub name, a folder, or its name at the generator URL.",
    )
    generator_url = models.CharField(
        max_length=500,
        blank=True,
        help_text="An OpenAI-compatible server, such as http://localhost:8001/v1. Empty: the worker samples.",
    )
    generator_prompt = models.TextField(
        blank=True, help_text="What the generator is asked, with {problem} in it. Empty: the default."
    )
    generator_chat = models.BooleanField(default=True, help_text="Use the chat format. Off for a base model.")

    @property
    def training_settings(self) -> TrainingSettings:
        return TrainingSettings(
            epochs=self.epochs,
            learning_rate=self.learning_rate,
            lora_rank=self.lora_rank,
            gradient_checkpointing=self.gradient_checkpointing,
        )

    @property
    def selection_settings(self) -> Settings:
        mix = {"convincing_wrong": 1 - self.uncertainty_share, "uncertainty": self.uncertainty_share}
        names = ("control_share", "wrong_share", "per_problem", "top", "per_minute")
        return msgspec.convert({name: getattr(self, name) for name in names} | {"mix": mix}, Settings)

    def role_of(self, user: User) -> Role | None:
        if user.is_admin:
            return Role.ADMIN
        role = self.memberships.filter(user=user).values_list("role", flat=True).first()
        return Role(role) if role else None


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(
        max_length=10, choices=[(role.value, role.value) for role in (Role.LABELER, Role.LEAD)]
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_per_project")]
