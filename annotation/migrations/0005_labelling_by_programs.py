"""Tasks for programs, their predictions, and imported texts that are no contracts."""

from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def mark_imported_texts(apps: Any, schema_editor: Any) -> None:
    documents = apps.get_model("annotation", "Document").objects.using(schema_editor.connection.alias)
    documents.filter(original__contains="/originals/imported-").update(state="imported")


def list_contradicted_answers(apps: Any, schema_editor: Any) -> None:
    """An imported answer used to give way to an annotator's. Now a reviewer decides between them."""
    alias = schema_editor.connection.alias
    cases = apps.get_model("annotation", "Case").objects.using(alias)
    answers = apps.get_model("annotation", "Annotation").objects.using(alias).filter(current=True, outcome="labelled")
    by_people = answers.filter(origin="person", sentence__in=answers.filter(origin="imported").values("sentence"))
    for own in by_people.select_related("label_set"):
        others = answers.filter(sentence=own.sentence_id, kind=own.kind)
        if others.filter(origin="adjudicated").exists():
            continue
        for imported in others.filter(origin="imported").select_related("label_set"):
            shared = {*own.label_set.names} & {*imported.label_set.names}
            if any(span[2] in shared for span in {*map(tuple, own.spans)} ^ {*map(tuple, imported.spans)}):
                dispute = {"project_id": own.project_id, "concern": "dispute", "rank": 0, "suggestion": None}
                cases.update_or_create(sentence_id=own.sentence_id, kind=own.kind, defaults=dispute)


class Migration(migrations.Migration):

    dependencies = [
        ("annotation", "0004_renames_and_cursors"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Prediction",
            fields=[
                (
                    "sentence",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="prediction",
                        serialize=False,
                        to="annotation.sentence",
                    ),
                ),
                ("spans", models.JSONField()),
            ],
        ),
        migrations.AddField(
            model_name="task",
            name="ahead",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="task",
            name="program",
            field=models.CharField(
                blank=True, db_default="", default="", max_length=254
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="studio_behind",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AlterField(
            model_name="document",
            name="state",
            field=models.CharField(
                choices=[
                    ("waiting", "Waiting"),
                    ("read", "Read"),
                    ("failed", "Failed"),
                    ("imported", "Imported"),
                ],
                default="waiting",
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                condition=models.Q(("studio_behind", True)),
                fields=["project"],
                name="tasks_to_copy",
            ),
        ),
        migrations.RunPython(mark_imported_texts, migrations.RunPython.noop),
        migrations.RunPython(list_contradicted_answers, migrations.RunPython.noop),
    ]
