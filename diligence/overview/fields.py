"""How well each field is learnt, for a project's home page."""

from typing import Any

from django.db.models import F, Window
from django.db.models.functions import RowNumber

from annotation.models import KnownValue, Project

LAST_GUESSES = 20


def field_progress(project: Project) -> list[dict[str, Any]]:
    """For each own field, and each built-in one that was judged: its last first guesses, and what it learnt from."""
    judged = KnownValue.objects.filter(document__project=project, guessed_right__isnull=False)
    latest = judged.annotate(age=Window(RowNumber(), partition_by="label", order_by=F("pk").desc()))
    guesses: dict[str, list[bool | None]] = {}
    for label, right in latest.filter(age__lte=LAST_GUESSES).order_by("pk").values_list("label", "guessed_right"):
        guesses.setdefault(label, []).append(right)
    taught = {row.label: row for row in project.taught_fields.all()}
    return [
        {
            "label": label,
            "guesses": guesses.get(label.name, []),
            "right": guesses.get(label.name, []).count(True),
            "taught": taught.get(label.name),
        }
        for label in project.entity_labels()
        if label.is_own or label.name in guesses or label.name in taught
    ]
