"""Contracts keep the terms that deadlines need, and a reviewer can link one to its master agreement."""

from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def copy_terms(apps: Any, editor: Any) -> None:
    contracts = apps.get_model('diligence', 'Contract').objects
    for pk, summary in list(contracts.values_list('pk', 'summary')):
        items = {key: [item | {'confidence': 1.0, 'mentions': []} for item in listed] for key, listed in summary.items()}
        terms = {key: listed if key == 'parties' else listed[0] for key, listed in items.items() if listed}
        contracts.filter(pk=pk).update(terms=terms)


class Migration(migrations.Migration):

    dependencies = [
        ("annotation", "0005_labelling_by_programs"),
        ("diligence", "0002_warning_fields"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="contract",
            name="terms",
            field=models.JSONField(default=dict),
        ),
        migrations.CreateModel(
            name="MasterLink",
            fields=[
                (
                    "document",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="master_link",
                        serialize=False,
                        to="annotation.document",
                    ),
                ),
                (
                    "by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "master",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.document",
                    ),
                ),
            ],
        ),
        migrations.RunPython(copy_terms, migrations.RunPython.noop),
    ]
