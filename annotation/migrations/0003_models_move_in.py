"""Takes over the tables that the training app has renamed."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('training', '0003_models_move_out'),
        ("annotation", "0002_review_and_topics"),
    ]

    state_operations = [
        migrations.CreateModel(
            name="SearchText",
            fields=[
                (
                    "document",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="search_text",
                        serialize=False,
                        to="annotation.document",
                    ),
                ),
                ("words", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="TopicDetails",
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
                ("examples", models.JSONField(default=list)),
                ("recall", models.FloatField(default=0.9)),
                ("cutoff", models.FloatField(null=True)),
                ("cutoff_model", models.CharField(blank=True, max_length=120)),
                ("focus", models.BooleanField(default=False)),
                (
                    "topic",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="details",
                        to="annotation.label",
                    ),
                ),
            ],
        ),
    ]

    operations = [migrations.SeparateDatabaseAndState(state_operations=state_operations)]
