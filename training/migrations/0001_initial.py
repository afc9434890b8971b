import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('annotation', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='AuditDraw',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('stratum', models.CharField(max_length=60)),
                ('probability', models.FloatField()),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='audit_draws', to='annotation.project')),
                ('sentence', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.sentence')),
            ],
        ),
        migrations.CreateModel(
            name='AuditExposure',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('values', models.BinaryField()),
                ('text', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.documenttext')),
            ],
        ),
        migrations.CreateModel(
            name='AuditStatus',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('last_answer', models.PositiveBigIntegerField()),
                ('sentences', models.PositiveIntegerField()),
                ('entities', models.PositiveIntegerField()),
                ('families', models.PositiveIntegerField()),
                ('starter_quality', models.JSONField()),
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='audit_status', to='annotation.project')),
            ],
        ),
        migrations.CreateModel(
            name='ModelVersion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('archive', models.FileField(blank=True, max_length=200, upload_to='')),
                ('quality', models.JSONField(default=dict)),
                ('comparison', models.JSONField(default=dict)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='versions', to='annotation.project')),
            ],
            options={
                'ordering': ['-number'],
            },
        ),
        migrations.CreateModel(
            name='Promotion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('automatic', models.BooleanField(default=False)),
                ('evidence', models.JSONField(default=dict)),
                ('undone', models.BooleanField(default=False)),
                ('decided_at', models.DateTimeField(null=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='promotions', to='annotation.project')),
                ('version', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='promotions', to='training.modelversion')),
            ],
            options={
                'ordering': ['-id'],
            },
        ),
        migrations.CreateModel(
            name='SamplingPlan',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('strategy', models.CharField(choices=[('default', 'Most to learn for the least reading (recommended)'), ('random', 'Random'), ('least-confidence', 'Least confidence'), ('normalised', 'Length-normalised log-probability'), ('margin', 'Smallest margin'), ('entropy', 'Token entropy'), ('committee', 'Committee disagreement'), ('ranked-batch', 'Ranked batch')], default='default', max_length=30)),
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='sampling_plan', to='annotation.project')),
            ],
        ),
        migrations.CreateModel(
            name='SamplingRound',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('chosen_by', models.CharField(max_length=120)),
                ('documents_read', models.PositiveIntegerField()),
                ('queued', models.PositiveIntegerField()),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rounds', to='annotation.project')),
                ('version', models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='rounds', to='training.modelversion')),
            ],
            options={
                'ordering': ['-id'],
            },
        ),
        migrations.CreateModel(
            name='Snapshot',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=64)),
                ('file', models.FileField(blank=True, max_length=200, upload_to='')),
                ('labels', models.JSONField()),
                ('examples', models.PositiveIntegerField()),
                ('examples_by_people', models.PositiveIntegerField()),
                ('labelling_seconds', models.FloatField()),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('documents', models.ManyToManyField(related_name='snapshots', to='annotation.document')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='snapshots', to='annotation.project')),
            ],
        ),
        migrations.CreateModel(
            name='StoredRecord',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('recipe', models.CharField(max_length=250)),
                ('needs_review', models.BooleanField()),
                ('data', models.JSONField()),
                ('made_at', models.DateTimeField(auto_now=True)),
                ('document', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='record', to='annotation.document')),
                ('version', models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='records', to='training.modelversion')),
            ],
        ),
        migrations.CreateModel(
            name='TrainingRun',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('architecture', models.CharField(choices=[('bilstm-crf', 'BiLSTM-CRF'), ('transformer', 'Transformer')], max_length=20)),
                ('base', models.CharField(blank=True, max_length=500)),
                ('trigger', models.CharField(max_length=20)),
                ('report', models.JSONField(default=dict)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('job', models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='run', to='annotation.job')),
                ('parent', models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='training.modelversion')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='runs', to='annotation.project')),
                ('snapshot', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='runs', to='training.snapshot')),
                ('teacher', models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='training.modelversion')),
            ],
            options={
                'ordering': ['-id'],
            },
        ),
        migrations.AddField(
            model_name='modelversion',
            name='run',
            field=models.OneToOneField(on_delete=django.db.models.deletion.RESTRICT, related_name='version', to='training.trainingrun'),
        ),
        migrations.CreateModel(
            name='Watermark',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('label_counter', models.PositiveIntegerField()),
                ('moved_at', models.DateTimeField(auto_now=True)),
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='watermark', to='annotation.project')),
            ],
        ),
        migrations.AddConstraint(
            model_name='snapshot',
            constraint=models.UniqueConstraint(fields=('project', 'digest'), name='one_snapshot_a_digest'),
        ),
        migrations.AddConstraint(
            model_name='modelversion',
            constraint=models.UniqueConstraint(fields=('project', 'number'), name='one_version_a_number'),
        ),
    ]
