from typing import Any

import annotation.accounts.encryption
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def note_password_origins(apps: Any, schema_editor: Any) -> None:
    """The activity log says who made links for an account, but not which one was used."""
    users = apps.get_model(settings.AUTH_USER_MODEL).objects
    ids = dict(users.values_list("username", "pk"))
    trusted = ["", *users.filter(is_superuser=True, is_active=True).values_list("username", flat=True)]
    opening = "Made a password link for "
    entries = apps.get_model("annotation", "Activity").objects.filter(action="members", summary__startswith=opening)
    makers: dict[str, set[str]] = {}
    for summary, maker in entries.exclude(username__in=trusted).values_list("summary", "username"):
        makers.setdefault(summary.removeprefix(opening).removesuffix("."), set()).add(maker)
    origins = apps.get_model("annotation", "PasswordOrigin").objects
    for name, pk in users.exclude(password__startswith="!").values_list("username", "pk"):
        if theirs := makers.get(name):
            origins.create(user_id=pk, admin_id=ids.get(theirs.pop()) if len(theirs) == 1 else None)


class Migration(migrations.Migration):

    dependencies = [
        ("annotation", "0009_known_value_sources"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="apitoken",
            name="salt",
            field=models.CharField(default="", max_length=32),
        ),
        migrations.AddField(
            model_name="passwordlink",
            name="mailed_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="passwordlink",
            name="salt",
            field=models.CharField(default="", max_length=32),
        ),
        migrations.CreateModel(
            name="Invitation",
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
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("annotator", "Annotator"),
                            ("reviewer", "Reviewer"),
                            ("admin", "Admin"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to="annotation.project",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="passwordlink",
            name="invitation",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="links",
                to="annotation.invitation",
            ),
        ),
        migrations.CreateModel(
            name="PasswordOrigin",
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
                (
                    "admin",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="password_origin",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SecondFactor",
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
                (
                    "throttling_failure_timestamp",
                    models.DateTimeField(
                        blank=True,
                        default=None,
                        help_text="A timestamp of the last failed verification attempt. Null if last attempt succeeded.",
                        null=True,
                    ),
                ),
                (
                    "throttling_failure_count",
                    models.PositiveIntegerField(
                        default=0, help_text="Number of successive failed attempts."
                    ),
                ),
                ("key", annotation.accounts.encryption.SecretField()),
                ("last_step", models.BigIntegerField()),
                ("recovery_digests", models.JSONField(default=list)),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="second_factor",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Identity",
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
                ("issuer", models.TextField()),
                ("subject", models.TextField()),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="identity",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("issuer", "subject"), name="one_account_an_identity"
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="invitation",
            constraint=models.UniqueConstraint(
                fields=("project", "user"), name="one_invitation_a_project"
            ),
        ),
        migrations.AlterModelOptions("activity", {"ordering": ["-id"], "verbose_name_plural": "activities"}),
        migrations.RunPython(note_password_origins, migrations.RunPython.noop),
    ]
