from typing import Any

from django.conf import settings
from django.db import migrations, models
from django.db.models import F, Q

ODDS = 2.2255
"""What a model with no calibration of its own multiplies a passage's odds by."""


def calibrate(apps: Any, schema_editor: Any) -> None:
    clauses = apps.get_model("training", "StoredClause").objects.using(schema_editor.connection.alias)
    clauses.update(probability=ODDS * F("score") / (1 + (ODDS - 1) * F("score")))
    clauses.filter(~Q(decision="") | Q(probability__gte=0.5), relevant=True).update(likely=True)


class Migration(migrations.Migration):

    dependencies = [
        ("annotation", "0005_labelling_by_programs"),
        ("training", "0006_promotion_by_label"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="clausesearch",
            name="foreign_language",
            field=models.CharField(blank=True, max_length=8),
        ),
        migrations.AddField(
            model_name="storedclause",
            name="corrected_says",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name="storedclause",
            name="likely",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="storedclause",
            name="probability",
            field=models.FloatField(null=True),
        ),
        migrations.AlterField(
            model_name="storedclause",
            name="decision",
            field=models.CharField(
                blank=True,
                choices=[
                    ("accepted", "Accepted"),
                    ("rejected", "Rejected"),
                    ("added", "Added"),
                    ("dismissed", "Rejected unread"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="storedclause",
            index=models.Index(
                fields=["topic", "decision", "-probability"],
                name="training_st_topic_i_476ea1_idx",
            ),
        ),
        migrations.RunPython(calibrate, migrations.RunPython.noop),
    ]
