"""Undo goes back one step among the verdicts that are already stored, too."""

from itertools import groupby
from typing import Any

from django.db import migrations


def link_verdicts(apps: Any, editor: Any) -> None:
    """Only the activity log tells a verdict that was undone from one that was replaced."""
    verdicts = apps.get_model("diligence", "Verdict").objects
    log = apps.get_model("annotation", "Activity").objects.filter(summary__startswith="Withdrew a verdict on ")
    undos: dict[str, list[Any]] = {}
    for summary, at in log.values_list("summary", "created_at"):
        undos.setdefault(summary.rpartition(" ")[2], []).append(at)
    rows = list(verdicts.order_by("document", "field", "id").defer("value", "evidence", "certain"))
    for (document, _), group in groupby(rows, lambda verdict: (verdict.document_id, verdict.field)):
        steps = list(group)
        for place, old in enumerate(steps):
            new = next((one for one in steps[place + 1 :] if old.key in (one.key, *one.replaces)), None)
            if new and not old.current:
                if not any(old.created_at < at < new.created_at for at in undos.get(f"{document}).", ())):
                    verdicts.filter(pk=old.pk).update(replaced_by=new.pk)


class Migration(migrations.Migration):
    dependencies = [("diligence", "0005_review_steps_and_listed_values")]

    operations = [migrations.RunPython(link_verdicts, migrations.RunPython.noop)]
