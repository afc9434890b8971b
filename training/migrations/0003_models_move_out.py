"""Hands tables to the annotation and diligence apps. They are renamed, so every row stays."""

from typing import Any

import django.db.models.deletion
from django.db import migrations, models

# Each comes before any that it points to.
MOVED = {
    'searchtext': 'annotation',
    'topicdetails': 'annotation',
    'contractamount': 'diligence',
    'contract': 'diligence',
    'deletion': 'diligence',
    'recalldraw': 'diligence',
    'recallexposure': 'diligence',
    'recallround': 'diligence',
    'recallstatement': 'diligence',
    'storedrecord': 'diligence',
    'verdict': 'diligence',
}


def drop_search_index(apps: Any, editor: Any) -> None:
    """It names its table. A new one is built after the migrations."""
    if editor.connection.vendor == 'sqlite':
        for trigger in ('add', 'drop', 'change'):
            editor.execute(f'DROP TRIGGER IF EXISTS training_searchtext_index_{trigger}')
        editor.execute('DROP TABLE IF EXISTS training_searchtext_index')
    else:
        editor.execute('DROP INDEX IF EXISTS training_searchtext_index')


def move_content_types(apps: Any, editor: Any) -> None:
    types = apps.get_model('contenttypes', 'ContentType').objects
    for model, app in MOVED.items():
        types.filter(app_label='training', model=model).update(app_label=app)


class Migration(migrations.Migration):

    dependencies = [
        ('contenttypes', '0002_remove_content_type_name'),
        ('training', '0002_review_and_topics'),
    ]

    operations = [
        migrations.CreateModel(
            name='FirstVersion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('topic', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='first_version', to='annotation.label')),
                ('version', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='first_for', to='training.modelversion')),
            ],
        ),
        migrations.RunSQL(
            'INSERT INTO training_firstversion (topic_id, version_id) '
            'SELECT topic_id, first_version_id FROM training_topicdetails WHERE first_version_id IS NOT NULL'
        ),
        migrations.RemoveField('topicdetails', 'first_version'),
        migrations.RunPython(drop_search_index),
        migrations.SeparateDatabaseAndState(
            database_operations=[migrations.AlterModelTable(model, f'{app}_{model}') for model, app in MOVED.items()],
            state_operations=[migrations.DeleteModel(model) for model in MOVED],
        ),
        migrations.RunPython(move_content_types),
    ]
