"""A contract has a deal, a folder and tags. Its folder starts as the one in its name."""

from typing import Any

from django.db import migrations, models


def fill_folders(apps: Any, editor: Any) -> None:
    documents = apps.get_model("annotation", "Document").objects
    changed = list(documents.filter(name__contains="/").only("name"))
    for document in changed:
        document.folder = document.name.rpartition("/")[0].strip("/")
    documents.bulk_update(changed, ["folder"], batch_size=200)


class Migration(migrations.Migration):
    dependencies = [("annotation", "0006_typed_fields")]

    operations = [
        migrations.AddField("document", "deal", models.TextField(blank=True)),
        migrations.AddField("document", "folder", models.TextField(blank=True)),
        migrations.AddField("document", "tags", models.TextField(blank=True)),
        migrations.RunPython(fill_folders, migrations.RunPython.noop),
    ]
