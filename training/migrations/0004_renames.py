"""Renames, and one status table for both kinds of model."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotation', '0004_renames_and_cursors'),
        ('training', '0003_models_move_out'),
    ]

    operations = [
        migrations.RenameModel('AuditDraw', 'EvaluationDraw'),
        migrations.RenameModel('AuditExposure', 'EvaluationExposure'),
        migrations.RenameModel('AuditStatus', 'EvaluationStatus'),
        migrations.RenameModel('ClauseRecipe', 'SearchSettings'),
        migrations.RenameModel('ClauseScan', 'ClauseSearch'),
        migrations.RenameModel('ScanScores', 'SearchScores'),
        migrations.RenameField('clausesearch', 'recipe', 'search_settings'),
        migrations.RenameField('searchscores', 'scan', 'search'),
        migrations.AddField(
            model_name="evaluationstatus",
            name="kind",
            field=models.CharField(
                choices=[("entity", "Entity"), ("topic", "Topic")],
                default="entity",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="clausesearch",
            name="document",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="clause_search",
                to="annotation.document",
            ),
        ),
        migrations.AlterField(
            model_name="clausesearch",
            name="search_settings",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="searches",
                to="training.searchsettings",
            ),
        ),
        migrations.AlterField(
            model_name="evaluationdraw",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="evaluation_draws",
                to="annotation.project",
            ),
        ),
        migrations.AlterField(
            model_name="evaluationstatus",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="evaluations",
                to="annotation.project",
            ),
        ),
        migrations.AlterField(
            model_name="searchsettings",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="search_settings",
                to="annotation.project",
            ),
        ),
        migrations.AlterField(
            model_name="trainingrun",
            name="base",
            field=models.TextField(blank=True),
        ),
        migrations.AddConstraint(
            model_name="evaluationstatus",
            constraint=models.UniqueConstraint(
                fields=("project", "kind"), name="one_evaluation_a_kind"
            ),
        ),
    ]
