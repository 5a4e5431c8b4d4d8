from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("labeler", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="standing",
            name="done_before",
            field=models.BigIntegerField(
                db_default=0,
                help_text="They have labeled the task of every wanted slot before this position.",
            ),
        ),
    ]
