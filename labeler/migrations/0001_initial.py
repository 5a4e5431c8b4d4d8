import uuid

import django.contrib.auth.validators
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                (
                    "username",
                    models.CharField(
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                    ),
                ),
                (
                    "uuid",
                    models.UUIDField(
                        default=uuid.uuid4, help_text="Stands for the person in exports.", unique=True
                    ),
                ),
                ("is_admin", models.BooleanField(default=False)),
                ("is_active", models.BooleanField(default=True)),
                (
                    "opened_by_lead",
                    models.BooleanField(
                        default=False,
                        help_text="Its password came through a lead's link, which the lead could have used.",
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Batch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("paused", "Paused"), ("closed", "Closed")],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("generation", models.IntegerField()),
                ("strategy", models.CharField(max_length=40)),
                ("settings", models.JSONField(default=dict)),
                ("seed", models.BigIntegerField()),
                (
                    "note",
                    models.TextField(blank=True, help_text="How it was drawn, and why it is short if it is."),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Problem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(help_text="activelearn.identity.problem_digest", max_length=32)),
                ("text", models.TextField()),
                ("reference_answer", models.TextField(null=True)),
                ("reference_solution", models.TextField(null=True)),
                (
                    "split",
                    models.CharField(
                        choices=[("train", "train"), ("validation", "validation"), ("test", "test")],
                        max_length=10,
                    ),
                ),
                (
                    "tags",
                    models.JSONField(default=dict, help_text='Such as {"subject": "Algebra", "level": "2"}.'),
                ),
                ("is_retired", models.BooleanField(default=False, help_text="Never selected or trained on.")),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=300, unique=True)),
                ("queue", models.CharField(max_length=20)),
                ("heartbeat_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.CharField(blank=True, max_length=100)),
                (
                    "issued_by",
                    models.ForeignKey(
                        help_text="Null: the command line.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("ordinary", "Ordinary"),
                            ("quality_control", "Quality Control"),
                            ("screening", "Screening"),
                        ],
                        default="ordinary",
                        max_length=15,
                    ),
                ),
                ("draft", models.JSONField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("submitted_at", models.DateTimeField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="assignments",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "mixed_into",
                    models.ForeignKey(
                        db_index=False,
                        help_text="For quality control.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="labeler.batch",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Label",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("revision", models.PositiveIntegerField(default=1)),
                ("is_current", models.BooleanField(default=True)),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("person", "Person"),
                            ("import", "Import"),
                            ("model", "Model"),
                            ("review", "Review"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "model_name",
                    models.CharField(blank=True, help_text="Which model, if one made it.", max_length=500),
                ),
                ("labeler", models.CharField(help_text="The UUID that exports show.", max_length=200)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("generation", models.IntegerField(null=True)),
                ("score", models.FloatField(help_text="The solution's score when it was picked.", null=True)),
                ("is_quality_control", models.BooleanField(default=False)),
                ("is_screening", models.BooleanField(default=False)),
                ("guide_version", models.PositiveIntegerField(null=True)),
                (
                    "body",
                    models.TextField(help_text="PRM800K's label object, as JSON. Set it through `content`."),
                ),
                (
                    "original",
                    models.TextField(help_text="An imported PRM800K record, as it came.", null=True),
                ),
                (
                    "digest",
                    models.CharField(
                        help_text="The identity of an imported label.", max_length=32, null=True
                    ),
                ),
                (
                    "finish_reason",
                    models.CharField(
                        choices=[
                            ("solution", "solution"),
                            ("found_error", "found_error"),
                            ("bad_problem", "bad_problem"),
                            ("give_up", "give_up"),
                        ],
                        max_length=12,
                    ),
                ),
                ("first_error", models.PositiveIntegerField(help_text="From 0.", null=True)),
                ("total_time", models.BigIntegerField(help_text="Milliseconds.")),
                ("good_steps", models.PositiveIntegerField(help_text="Steps taken that are rated +1.")),
                ("neutral_steps", models.PositiveIntegerField(help_text="Steps taken that are rated 0.")),
                (
                    "alternatives",
                    models.PositiveIntegerField(default=0, help_text="Rated candidates that were not taken."),
                ),
                ("is_flagged", models.BooleanField(help_text="The labeler was unsure of a step.")),
                (
                    "note",
                    models.TextField(blank=True, help_text="Why the task was left, or what the error is."),
                ),
                (
                    "doubts_reference",
                    models.BooleanField(default=False, help_text="The reference answer looks wrong."),
                ),
                ("step_times", models.JSONField(default=list, help_text="Milliseconds spent on each step.")),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="labels",
                        to="labeler.assignment",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="labels",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "problem",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="labels",
                        to="labeler.problem",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Model",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "kind",
                    models.CharField(
                        choices=[("prm", "Prm"), ("orm", "Orm"), ("language", "Language")], max_length=10
                    ),
                ),
                (
                    "origin",
                    models.CharField(
                        choices=[("trained", "Trained"), ("brought", "Brought"), ("imported", "Imported")],
                        max_length=10,
                    ),
                ),
                ("base", models.CharField(blank=True, max_length=500)),
                (
                    "folder",
                    models.CharField(
                        blank=True, help_text="The checkpoint, under STEPMARK_HOME.", max_length=200
                    ),
                ),
                ("options", models.JSONField(default=dict)),
                ("metrics", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "labels",
                    models.ManyToManyField(
                        help_text="What it was trained on.", related_name="models", to="labeler.label"
                    ),
                ),
                (
                    "problems",
                    models.ManyToManyField(
                        help_text="What it was trained on.", related_name="models", to="labeler.problem"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("report", models.JSONField(help_text="labeler.actions.evaluation.Report")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "model",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="evaluation",
                        to="labeler.model",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Contradiction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("step", models.PositiveIntegerField(help_text="From 0.")),
                (
                    "probability",
                    models.FloatField(help_text="What the model gives to the opposite of the rating."),
                ),
                (
                    "label",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="contradiction",
                        to="labeler.label",
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="contradictions",
                        to="labeler.model",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Check",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("first", "first"),
                            ("too_few", "too_few"),
                            ("passed", "passed"),
                            ("worse", "worse"),
                        ],
                        max_length=10,
                    ),
                ),
                ("note", models.TextField()),
                ("control_labels", models.PositiveIntegerField()),
                ("comparison", models.JSONField(help_text="activelearn.promotion.Comparison", null=True)),
                (
                    "labels_spent",
                    models.PositiveIntegerField(help_text="The labels that the model was trained on."),
                ),
                ("hours_spent", models.FloatField(help_text="What those labels cost.")),
                (
                    "against",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="labeler.model",
                    ),
                ),
                (
                    "model",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="promotion_check",
                        to="labeler.model",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="batch",
            name="model",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="batches",
                to="labeler.model",
            ),
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(unique=True)),
                ("name", models.CharField(help_text="The title on the project's pages.", max_length=100)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "overlap",
                    models.PositiveSmallIntegerField(
                        default=1,
                        help_text="How many people label each task of a new batch.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(50),
                        ],
                    ),
                ),
                (
                    "lease_seconds",
                    models.PositiveIntegerField(
                        default=1800,
                        help_text="How long a task waits for a silent labeler before it goes to someone else.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(2592000),
                        ],
                    ),
                ),
                (
                    "overlap_share",
                    models.FloatField(
                        default=1.0,
                        help_text="The share of a new batch that gets the overlap. The rest is labeled once.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                    ),
                ),
                (
                    "screening",
                    models.BooleanField(
                        default=False, help_text="Newcomers must pass gold tasks before they get real ones."
                    ),
                ),
                (
                    "screening_size",
                    models.PositiveSmallIntegerField(
                        default=30,
                        help_text="How many gold tasks a newcomer gets.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(500),
                        ],
                    ),
                ),
                (
                    "pass_mark",
                    models.FloatField(
                        default=0.75,
                        help_text="The agreement with gold that admits a newcomer, and below which a labeler is paused.",
                        validators=[
                            django.core.validators.MinValueValidator(0.1),
                            django.core.validators.MaxValueValidator(0.99),
                        ],
                    ),
                ),
                (
                    "gold_rate",
                    models.FloatField(
                        default=0.05,
                        help_text="The share of tasks that are gold, once there is some.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(0.5),
                        ],
                    ),
                ),
                (
                    "phase",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "1"), (2, "2")],
                        default=2,
                        help_text="2: rate a whole solution. 1: build one from candidates, step by step.",
                    ),
                ),
                (
                    "show_all_steps",
                    models.BooleanField(
                        default=False,
                        help_text="Show the whole solution at once instead of one step at a time.",
                    ),
                ),
                (
                    "alternatives",
                    models.PositiveSmallIntegerField(
                        default=0,
                        help_text="How many alternatives to rate for the first wrong step.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(4),
                        ],
                    ),
                ),
                (
                    "base_model",
                    models.CharField(
                        default="HuggingFaceTB/SmolLM2-135M",
                        help_text="The causal language model that reward models start from: a hub name or a folder.",
                        max_length=500,
                    ),
                ),
                (
                    "epochs",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Empty: 2 for a PRM, 1 for an ORM.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                    ),
                ),
                (
                    "learning_rate",
                    models.FloatField(
                        blank=True,
                        help_text="Empty: one that suits the model.",
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1e-12)],
                    ),
                ),
                (
                    "lora_rank",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Train a LoRA of this rank. Empty: no LoRA.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1024),
                        ],
                    ),
                ),
                (
                    "gradient_checkpointing",
                    models.BooleanField(default=False, help_text="Train slower, in less memory."),
                ),
                (
                    "control_share",
                    models.FloatField(
                        default=0.1,
                        help_text="The share of a batch that is drawn uniformly.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                    ),
                ),
                (
                    "wrong_share",
                    models.FloatField(
                        default=0.8,
                        help_text="Of the rest, the share with a wrong final answer.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                    ),
                ),
                (
                    "per_problem",
                    models.PositiveIntegerField(
                        blank=True,
                        default=2,
                        help_text="The most solutions of one problem in a batch, while others are left. Empty: any number.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                    ),
                ),
                (
                    "top",
                    models.CharField(
                        choices=[("over_all", "over_all"), ("per_problem", "per_problem")],
                        default="over_all",
                        help_text="Take the best picks of the whole pool, or each problem's best in turn.",
                        max_length=20,
                    ),
                ),
                (
                    "per_minute",
                    models.BooleanField(
                        default=False, help_text="Rank picks per expected minute of labeling."
                    ),
                ),
                (
                    "uncertainty_share",
                    models.FloatField(
                        default=0.5,
                        help_text="In a mix, the share that is picked by uncertainty.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                    ),
                ),
                (
                    "generator_model",
                    models.CharField(
                        blank=True,
                        help_text="The model that samples solutions: a hub name, a folder, or its name at the generator URL.",
                        max_length=500,
                    ),
                ),
                (
                    "generator_url",
                    models.CharField(
                        blank=True,
                        help_text="An OpenAI-compatible server, such as http://localhost:8001/v1. Empty: the worker samples.",
                        max_length=500,
                    ),
                ),
                (
                    "generator_prompt",
                    models.TextField(
                        blank=True,
                        help_text="What the generator is asked, with {problem} in it. Empty: the default.",
                    ),
                ),
                (
                    "generator_chat",
                    models.BooleanField(default=True, help_text="Use the chat format. Off for a base model."),
                ),
                (
                    "active_model",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="labeler.model",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="problem",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="problems",
                to="labeler.project",
            ),
        ),
        migrations.AddField(
            model_name="model",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="models", to="labeler.project"
            ),
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("role", models.CharField(choices=[("labeler", "labeler"), ("lead", "lead")], max_length=10)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="labeler.project",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="label",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="labels", to="labeler.project"
            ),
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("role", models.CharField(max_length=10)),
                ("note", models.CharField(blank=True, help_text="Whom it is for.", max_length=100)),
                ("expires_at", models.DateTimeField()),
                ("max_uses", models.PositiveIntegerField()),
                ("uses", models.PositiveIntegerField(default=0)),
                (
                    "issued_by",
                    models.ForeignKey(
                        help_text="Null: the command line.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to="labeler.project",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Guide",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("text", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="guides",
                        to="labeler.project",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="batch",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="batches", to="labeler.project"
            ),
        ),
        migrations.CreateModel(
            name="Automation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_on", models.BooleanField(default=False)),
                (
                    "batch_size",
                    models.PositiveIntegerField(
                        default=100,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100000),
                        ],
                    ),
                ),
                ("strategy", models.CharField(default="convincing_wrong", max_length=40)),
                (
                    "retrain_after",
                    models.PositiveIntegerField(
                        default=100,
                        help_text="New labels since the last round began.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10000000),
                        ],
                    ),
                ),
                (
                    "label_budget",
                    models.PositiveIntegerField(
                        default=1000,
                        help_text="The most labels that all batches may ask for.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                    ),
                ),
                (
                    "cap",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="How many candidates a round scores.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                    ),
                ),
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="automation",
                        to="labeler.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "system",
                    models.CharField(
                        blank=True, help_text="Who it was, if there is no actor.", max_length=20
                    ),
                ),
                ("event", models.CharField(help_text='Such as "role_changed".', max_length=40)),
                ("detail", models.TextField(blank=True)),
                (
                    "actor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        help_text="Done to whom.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "projects",
                    models.ManyToManyField(
                        help_text="Whose logs show it.", related_name="audit_entries", to="labeler.project"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="assignment",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="assignments", to="labeler.project"
            ),
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=20)),
                (
                    "queue",
                    models.CharField(
                        blank=True, help_text="Empty for a run in the foreground.", max_length=20
                    ),
                ),
                (
                    "lock",
                    models.CharField(
                        help_text="One unfinished run a project holds it.", max_length=100, null=True
                    ),
                ),
                ("params", models.JSONField(default=dict)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("succeeded", "Succeeded"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                (
                    "attempt",
                    models.PositiveIntegerField(
                        default=0, help_text="Only the latest attempt may write here."
                    ),
                ),
                ("cancel_requested", models.BooleanField(default=False)),
                ("result", models.JSONField(null=True)),
                ("error", models.TextField(blank=True)),
                ("stage", models.CharField(blank=True, max_length=200)),
                ("done", models.BigIntegerField(default=0)),
                ("total", models.BigIntegerField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("started_at", models.DateTimeField(null=True)),
                ("stage_started_at", models.DateTimeField(null=True)),
                (
                    "heartbeat_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="While queued: when last sent."
                    ),
                ),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="runs",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="children",
                        to="labeler.run",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="runs", to="labeler.project"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="model",
            name="run",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="model",
                to="labeler.run",
            ),
        ),
        migrations.CreateModel(
            name="LogLine",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("message", models.TextField()),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="log", to="labeler.run"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddField(
            model_name="batch",
            name="run",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="batch",
                to="labeler.run",
            ),
        ),
        migrations.CreateModel(
            name="Sampling",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(help_text="GeneratorSettings.digest", max_length=32)),
                (
                    "settings",
                    models.JSONField(help_text="The model, URL, prompt, temperature, token limit and seed."),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="samplings",
                        to="labeler.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SetAside",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("since", models.DateTimeField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "created_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="set_asides",
                        to="labeler.project",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="set_asides",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="label",
            name="set_aside",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="labels",
                to="labeler.setaside",
            ),
        ),
        migrations.CreateModel(
            name="SignInLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField()),
                ("used_at", models.DateTimeField(null=True)),
                (
                    "issued_by",
                    models.ForeignKey(
                        help_text="Null: the command line.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sign_in_links",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Solution",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(help_text="activelearn.identity.steps_digest", max_length=32)),
                ("steps", models.JSONField()),
                ("answer", models.TextField(null=True)),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("correct", "correct"),
                            ("wrong", "wrong"),
                            ("undecided", "undecided"),
                            ("no_answer", "no_answer"),
                            ("no_reference", "no_reference"),
                        ],
                        help_text="Null until graded.",
                        max_length=12,
                        null=True,
                    ),
                ),
                (
                    "verdict_is_manual",
                    models.BooleanField(default=False, help_text="Set by a lead: regrading leaves it."),
                ),
                ("generator", models.CharField(blank=True, max_length=500)),
                (
                    "is_cut_off",
                    models.BooleanField(default=False, help_text="The generator ran out of tokens."),
                ),
                ("times_sampled", models.PositiveIntegerField(default=1)),
                (
                    "problem",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="solutions",
                        to="labeler.problem",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="solutions",
                        to="labeler.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Score",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "value",
                    models.FloatField(help_text="The whole solution's score: higher is more convincing."),
                ),
                ("steps", models.JSONField(help_text="For each step, [P(-1), P(0), P(+1)].", null=True)),
                ("doubt", models.FloatField(null=True)),
                ("steps_to_read", models.FloatField(null=True)),
                (
                    "model",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scores",
                        to="labeler.model",
                    ),
                ),
                (
                    "solution",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scores",
                        to="labeler.solution",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sample",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                (
                    "seed",
                    models.PositiveIntegerField(help_text="What the model was given for this draw alone."),
                ),
                (
                    "problem",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="samples",
                        to="labeler.problem",
                    ),
                ),
                (
                    "sampling",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="samples",
                        to="labeler.sampling",
                    ),
                ),
                (
                    "solution",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="samples",
                        to="labeler.solution",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="label",
            name="solution",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="labels",
                to="labeler.solution",
            ),
        ),
        migrations.CreateModel(
            name="Standing",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("new", "New"),
                            ("screening", "Screening"),
                            ("active", "Active"),
                            ("paused", "Paused"),
                            ("failed", "Failed"),
                        ],
                        default="new",
                        max_length=10,
                    ),
                ),
                (
                    "resumes_as",
                    models.CharField(
                        choices=[
                            ("new", "New"),
                            ("screening", "Screening"),
                            ("active", "Active"),
                            ("paused", "Paused"),
                            ("failed", "Failed"),
                        ],
                        default="new",
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField(blank=True, help_text="For leads: how it came to this state.")),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "counted_from",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="Earlier gold decides nothing more."
                    ),
                ),
                (
                    "slipped_at",
                    models.DateTimeField(
                        help_text="When the work that led to a pause likely began.", null=True
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="standings",
                        to="labeler.project",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="standings",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "reason",
                    models.CharField(help_text="Why it was picked. Labelers never see it.", max_length=20),
                ),
                ("score", models.FloatField(help_text="The solution's score when it was picked.", null=True)),
                (
                    "steps_passed",
                    models.PositiveIntegerField(
                        help_text="How many steps the selecting model passed before its first predicted error.",
                        null=True,
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        help_text="Null for gold that no batch picked.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tasks",
                        to="labeler.batch",
                    ),
                ),
                (
                    "problem",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tasks",
                        to="labeler.problem",
                    ),
                ),
                (
                    "solution",
                    models.OneToOneField(
                        help_text="Null in phase 1.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="labeler.solution",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Slot",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.BigIntegerField(help_text="The lowest is served first.")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("wanted", "Wanted"),
                            ("filled", "Filled"),
                            ("withheld", "Withheld"),
                            ("dropped", "Dropped"),
                        ],
                        default="wanted",
                        max_length=10,
                    ),
                ),
                (
                    "leased_until",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="From then on anyone may claim it."
                    ),
                ),
                (
                    "holder",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="slot",
                        to="labeler.assignment",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="slots",
                        to="labeler.project",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="slots", to="labeler.task"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Gold",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "first_errors",
                    models.JSONField(help_text="The steps, from 0, that may be called the first error."),
                ),
                ("note", models.TextField(blank=True, help_text="For leads. Labelers never see it.")),
                ("is_retired", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="gold", to="labeler.project"
                    ),
                ),
                (
                    "task",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="gold", to="labeler.task"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="assignment",
            name="task",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="assignments", to="labeler.task"
            ),
        ),
        migrations.CreateModel(
            name="Dismissal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "concern",
                    models.CharField(
                        choices=[
                            ("disagreement", "Disagreement"),
                            ("wrong_reference", "Wrong Reference"),
                            ("bad_problem", "Bad Problem"),
                            ("flawless_wrong", "Flawless Wrong"),
                            ("flagged", "Flagged"),
                            ("contradicted", "Contradicted"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "label",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="dismissals",
                        to="labeler.label",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("label", "concern"), name="one_dismissal_per_concern")
                ],
            },
        ),
        migrations.CreateModel(
            name="CandidateRequest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("prefix_digest", models.CharField(max_length=32)),
                ("prefix", models.JSONField()),
                (
                    "wanted",
                    models.PositiveSmallIntegerField(
                        help_text="The most candidates that anyone has asked for."
                    ),
                ),
                (
                    "drawn",
                    models.PositiveSmallIntegerField(
                        default=0, help_text="Draws numbered below this are spent."
                    ),
                ),
                ("asked_at", models.DateTimeField(db_index=True)),
                (
                    "problem",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="candidate_requests",
                        to="labeler.problem",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("problem", "prefix_digest"), name="one_request_per_prefix"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Candidate",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "prefix_digest",
                    models.CharField(help_text="steps_digest of the steps before it", max_length=32),
                ),
                ("digest", models.CharField(help_text="steps_digest of [text]", max_length=32)),
                ("text", models.TextField()),
                ("generator", models.CharField(blank=True, max_length=500)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "problem",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="candidates",
                        to="labeler.problem",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("problem", "prefix_digest", "digest"), name="one_candidate_per_text"
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="problem",
            constraint=models.UniqueConstraint(fields=("project", "digest"), name="one_problem_per_text"),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("project", "user"), name="one_role_per_project"),
        ),
        migrations.AddConstraint(
            model_name="guide",
            constraint=models.UniqueConstraint(fields=("project", "version"), name="one_guide_per_version"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["state"], name="runs_by_state"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state__in", ["queued", "running"])),
                fields=("project", "lock"),
                name="one_run_per_lock",
            ),
        ),
        migrations.AddConstraint(
            model_name="model",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_model_per_name"),
        ),
        migrations.AddConstraint(
            model_name="batch",
            constraint=models.UniqueConstraint(
                fields=("project", "generation"), name="one_batch_per_generation"
            ),
        ),
        migrations.AddConstraint(
            model_name="sampling",
            constraint=models.UniqueConstraint(
                fields=("project", "digest"), name="one_sampling_per_settings"
            ),
        ),
        migrations.AddIndex(
            model_name="solution",
            index=models.Index(fields=["project", "verdict"], name="solutions_by_verdict"),
        ),
        migrations.AddIndex(
            model_name="solution",
            index=models.Index(fields=["project", "id", "verdict"], name="solutions_in_order"),
        ),
        migrations.AddConstraint(
            model_name="solution",
            constraint=models.UniqueConstraint(fields=("problem", "digest"), name="one_solution_per_steps"),
        ),
        migrations.AddConstraint(
            model_name="score",
            constraint=models.UniqueConstraint(fields=("model", "solution"), name="one_score_per_model"),
        ),
        migrations.AddConstraint(
            model_name="sample",
            constraint=models.UniqueConstraint(
                fields=("sampling", "problem", "number"), name="one_sample_per_draw"
            ),
        ),
        migrations.AddIndex(
            model_name="label",
            index=models.Index(fields=["project", "generation"], name="labels_by_generation"),
        ),
        migrations.AddIndex(
            model_name="label",
            index=models.Index(
                condition=models.Q(("is_current", True), ("set_aside", None)),
                fields=[
                    "project",
                    "created_at",
                    "generation",
                    "source",
                    "user",
                    "solution",
                    "problem",
                    "id",
                    "is_quality_control",
                    "is_screening",
                    "finish_reason",
                    "first_error",
                    "total_time",
                    "good_steps",
                    "neutral_steps",
                ],
                name="label_statistics",
            ),
        ),
        migrations.AddIndex(
            model_name="label",
            index=models.Index(
                condition=models.Q(("set_aside__isnull", False)),
                fields=["set_aside"],
                name="labels_set_aside",
            ),
        ),
        migrations.AddIndex(
            model_name="label",
            index=models.Index(
                condition=models.Q(
                    ("is_flagged", True),
                    ("doubts_reference", True),
                    ("finish_reason", "bad_problem"),
                    _connector="OR",
                ),
                fields=["project"],
                name="labels_with_reports",
            ),
        ),
        migrations.AddConstraint(
            model_name="label",
            constraint=models.UniqueConstraint(
                fields=("assignment", "revision"), name="one_label_per_revision"
            ),
        ),
        migrations.AddConstraint(
            model_name="label",
            constraint=models.UniqueConstraint(
                condition=models.Q(("digest__isnull", False)),
                fields=("project", "digest"),
                name="one_label_per_record",
            ),
        ),
        migrations.AddConstraint(
            model_name="label",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_current", True), ("source", "review")),
                fields=("solution",),
                name="one_final_label",
            ),
        ),
        migrations.AddConstraint(
            model_name="standing",
            constraint=models.UniqueConstraint(fields=("project", "user"), name="one_standing_per_person"),
        ),
        migrations.AddIndex(
            model_name="slot",
            index=models.Index(
                condition=models.Q(("state", "wanted")), fields=["project", "position"], name="wanted_slots"
            ),
        ),
        migrations.AddIndex(
            model_name="slot",
            index=models.Index(
                condition=models.Q(("holder__isnull", False), ("state", "wanted")),
                fields=["project", "holder"],
                name="held_slots",
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("purpose", "ordinary"), _negated=True),
                fields=["project", "user"],
                name="gold_assignments",
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(fields=("user", "task"), name="one_assignment_per_person"),
        ),
    ]
