import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models


def copy_batches(apps: Apps, _: object) -> None:
    tasks = apps.get_model("labeler", "Task").objects.filter(pk=models.OuterRef("task"))
    apps.get_model("labeler", "Slot").objects.update(batch=models.Subquery(tasks.values("batch")))


def batch_field(*, null: bool) -> "models.ForeignKey[models.Model]":
    return models.ForeignKey(
        db_index=False,
        help_text="The task's, to count by.",
        null=null,
        on_delete=django.db.models.deletion.PROTECT,
        related_name="slots",
        to="labeler.batch",
    )


class Migration(migrations.Migration):
    dependencies = [("labeler", "0002_standing_done_before")]

    operations = [
        migrations.AddField("slot", "batch", batch_field(null=True)),
        migrations.RunPython(copy_batches, migrations.RunPython.noop),
        migrations.AlterField("slot", "batch", batch_field(null=False)),
        migrations.AddIndex("slot", models.Index(fields=["batch", "state"], name="slots_by_batch")),
        migrations.RemoveIndex("solution", "solutions_in_order"),
        migrations.AddIndex(
            "solution",
            models.Index(fields=["project", "id", "verdict", "problem"], name="solutions_in_order"),
        ),
        migrations.AddIndex("score", models.Index(fields=["model", "value"], name="scores_by_value")),
        migrations.AddIndex(
            "label",
            models.Index(
                fields=[
                    "project",
                    "solution",
                    "source",
                    "first_error",
                    "generation",
                    "total_time",
                    "problem",
                    "id",
                ],
                condition=models.Q(
                    is_current=True, set_aside=None, is_quality_control=False, is_screening=False
                )
                & models.Q(finish_reason__in=["solution", "found_error"]),
                name="finished_labels",
            ),
        ),
    ]
