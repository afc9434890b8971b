"""A verdict knows the one that replaced it, and lists filter by more of a record."""

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ("diligence", "0004_contract_audit"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="contract",
            name="assigned_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="contract",
            name="last_day",
            field=models.DateField(null=True),
        ),
        migrations.AddField(
            model_name="contract",
            name="reasons",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="contractamount",
            name="per",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="contractamount",
            name="purpose",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="verdict",
            name="replaced_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="replaced",
                to="diligence.verdict",
            ),
        ),
        migrations.AddField(
            model_name="verdict",
            name="undone_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="verdict",
            name="undone_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.CreateModel(
            name="ContractValue",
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
                ("field", models.CharField(max_length=60)),
                ("text", models.TextField(blank=True)),
                ("words", models.TextField(blank=True)),
                ("number", models.FloatField(null=True)),
                ("currency", models.CharField(blank=True, max_length=3)),
                (
                    "contract",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="indexed_values",
                        to="diligence.contract",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["contract", "field"], name="values_of_a_contract"
                    ),
                    models.Index(fields=["field", "number"], name="values_of_a_field"),
                ],
            },
        ),
    ]
