"""A stored warning about an ambiguous date names its field, which only its wording did."""

from typing import Any

from django.db import migrations


def name_fields(apps: Any, editor: Any) -> None:
    records = apps.get_model('diligence', 'StoredRecord').objects
    for pk in list(records.filter(data__warnings__icontains='ambiguous_date').values_list('pk', flat=True)):
        data = records.get(pk=pk).data
        for warning in data['warnings']:
            if warning['code'] == 'ambiguous_date':
                starts = warning['message'].startswith('The effective date')
                warning['field'] = 'effective_date' if starts else 'termination_date'
        records.filter(pk=pk).update(data=data)


class Migration(migrations.Migration):

    dependencies = [
        ('diligence', '0001_models_move_in'),
    ]

    operations = [
        migrations.RenameField('contract', 'recipe', 'extraction'),
        migrations.RunPython(name_fields),
    ]
