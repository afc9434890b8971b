"""Moves what polls remembered in jobs' results and in watermarks to cursors, and the topics' status to the shared table."""

from typing import Any

from django.db import migrations

REMEMBERED = {
    'audit-draw': ('drawn', 'documents'),
    'audit-draw-topics': ('drawn', 'documents'),
    'doubts': ('label_counter',),
    'sample-topics': ('situation', 'queued'),
    'train-clauses': ('last_topic_answer',),
}


def fill_cursors(apps: Any, editor: Any) -> None:
    cursors = apps.get_model('annotation', 'Cursor').objects
    done = apps.get_model('annotation', 'Job').objects.filter(kind__in=REMEMBERED, state='done').order_by('pk')
    last = {
        (job.project_id, job.kind): ({key: job.result[key] for key in REMEMBERED[job.kind] if key in job.result}, job.created_at)
        for job in done.iterator()
    }
    for mark in apps.get_model('training', 'Watermark').objects.all():
        last[mark.project_id, 'train'] = {'label_counter': mark.label_counter}, mark.moved_at
    for (project_id, kind), (position, moved_at) in last.items():
        cursor = cursors.create(project_id=project_id, kind=kind, position=position)
        cursors.filter(pk=cursor.pk).update(moved_at=moved_at)


def copy_topic_status(apps: Any, editor: Any) -> None:
    columns = ('project_id', 'last_answer', 'sentences', 'entities', 'families', 'starter_quality')
    for status in apps.get_model('training', 'TopicAuditStatus').objects.values(*columns):
        apps.get_model('training', 'EvaluationStatus').objects.create(kind='topic', **status)


class Migration(migrations.Migration):

    dependencies = [
        ('annotation', '0004_renames_and_cursors'),
        ('training', '0004_renames'),
    ]

    operations = [
        migrations.RunPython(fill_cursors),
        migrations.RunPython(copy_topic_status),
        migrations.DeleteModel('TopicAuditStatus'),
        migrations.DeleteModel('Watermark'),
    ]
