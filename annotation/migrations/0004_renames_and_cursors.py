"""Renames, and a table for what polls remember."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotation', '0003_models_move_in'),
    ]

    operations = [
        migrations.RenameModel('Pulse', 'Heartbeat'),
        migrations.RemoveIndex('sentence', 'annotation__project_92bcf9_idx'),
        migrations.RenameField('sentence', 'promise', 'priority'),
        migrations.CreateModel(
            name="Cursor",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True,
                        primary_key=True,
                        serialize=False,
                        verbose_name="ID",
                    ),
                ),
                ("kind", models.CharField(max_length=20)),
                ("position", models.JSONField()),
                ("moved_at", models.DateTimeField(auto_now=True)),
            ],
        ),
        migrations.AlterField(
            model_name="case",
            name="concern",
            field=models.CharField(
                choices=[
                    ("dispute", "People disagree"),
                    ("set_aside", "An answer was set aside"),
                    ("doubt", "Suspected label error"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="family",
            name="split",
            field=models.CharField(
                choices=[("training", "Training"), ("audit", "Test")], max_length=10
            ),
        ),
        migrations.AlterField(
            model_name="project",
            name="audit_percent",
            field=models.PositiveSmallIntegerField(
                default=10,
                help_text="These are drawn at random from contracts that no model learns from, to measure the models.",
                validators=[django.core.validators.MaxValueValidator(100)],
                verbose_name="sentences for the test set (%)",
            ),
        ),
        migrations.AlterField(
            model_name="sentence",
            name="split",
            field=models.CharField(
                choices=[("training", "Training"), ("audit", "Test")], max_length=10
            ),
        ),
        migrations.AlterField(
            model_name="task",
            name="purpose",
            field=models.CharField(
                choices=[
                    ("sampled", "Sampled"),
                    ("requested", "Requested"),
                    ("audit", "Test"),
                    ("recall", "Recall"),
                    ("imported", "Imported"),
                ],
                default="sampled",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="task",
            name="reason",
            field=models.TextField(),
        ),
        migrations.AddIndex(
            model_name="sentence",
            index=models.Index(
                fields=["project", "split", "-priority"],
                name="annotation__project_8d0117_idx",
            ),
        ),
        migrations.AddField(
            model_name="cursor",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="cursors",
                to="annotation.project",
            ),
        ),
        migrations.AddConstraint(
            model_name="cursor",
            constraint=models.UniqueConstraint(
                fields=("project", "kind"), name="one_cursor_a_kind"
            ),
        ),
    ]
