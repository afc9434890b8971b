import annotation.models.studio
import django.core.validators
import django.db.models.deletion
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Document',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.TextField()),
                ('sha256', models.CharField(max_length=64)),
                ('original', models.FileField(max_length=200, upload_to='')),
                ('state', models.CharField(choices=[('waiting', 'Waiting'), ('read', 'Read'), ('failed', 'Failed')], default='waiting', max_length=10)),
                ('error', models.TextField(blank=True)),
                ('pages_to_ocr', models.PositiveIntegerField(default=0)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Family',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('split', models.CharField(choices=[('training', 'Training'), ('audit', 'Audit')], max_length=10)),
                ('signature', models.BinaryField()),
                ('imported', models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name='Project',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ('name', models.CharField(max_length=100)),
                ('slug', models.SlugField(allow_unicode=True, max_length=100, unique=True)),
                ('guidelines', models.TextField(blank=True, help_text='Shown to annotators as they label.', max_length=20000)),
                ('date_order', models.CharField(blank=True, choices=[('', 'Decide from each contract'), ('dmy', 'Day first'), ('mdy', 'Month first')], help_text='How to read a date such as 04/09/2021.', max_length=3)),
                ('double_percent', models.PositiveSmallIntegerField(default=20, help_text='These go to two people, with no suggestions, to measure how well they agree.', validators=[django.core.validators.MaxValueValidator(100)], verbose_name='sentences labelled twice (%)')),
                ('agreement_threshold', models.FloatField(default=0.8, help_text="You are warned when Cohen's kappa for a label or a pair of people falls below this.", validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1)], verbose_name='lowest acceptable agreement')),
                ('audit_percent', models.PositiveSmallIntegerField(default=10, help_text='These are drawn at random from contracts that no model learns from, to measure the models.', validators=[django.core.validators.MaxValueValidator(100)], verbose_name='sentences for the audit (%)')),
                ('retrain_after', models.PositiveIntegerField(default=50, help_text='0 turns this off.', validators=[django.core.validators.MaxValueValidator(1000000)], verbose_name='new labels between trainings')),
                ('retrain_hours', models.PositiveSmallIntegerField(default=0, help_text='Trains at this interval if any label has changed. 0 turns this off.', validators=[django.core.validators.MaxValueValidator(10000)], verbose_name='hours between scheduled trainings')),
                ('batch_size', models.PositiveSmallIntegerField(default=100, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(2000)], verbose_name='sentences in a batch')),
                ('use_starter', models.BooleanField(default=True, help_text='Otherwise models learn from your labels alone.', verbose_name='begin from the starter model')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('reading_paused', models.BooleanField(default=False, editable=False)),
                ('label_counter', models.PositiveIntegerField(default=0, editable=False)),
                ('double_credit', models.PositiveSmallIntegerField(default=0, editable=False)),
                ('audit_credit', models.PositiveSmallIntegerField(default=0, editable=False)),
                ('studio_id', models.PositiveIntegerField(editable=False, null=True)),
                ('studio_cursor', models.DateTimeField(editable=False, null=True)),
                ('studio_checked_at', models.DateTimeField(blank=True, editable=False, null=True)),
            ],
            options={
                'ordering': ['slug'],
            },
        ),
        migrations.CreateModel(
            name='DocumentText',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('reader_version', models.PositiveSmallIntegerField()),
                ('length', models.PositiveIntegerField()),
                ('page_count', models.PositiveIntegerField()),
                ('seconds', models.FloatField()),
                ('warnings', models.JSONField(default=list)),
                ('content', models.TextField()),
                ('layout', models.JSONField()),
                ('document', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='texts', to='annotation.document')),
            ],
        ),
        migrations.AddField(
            model_name='document',
            name='text',
            field=models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='current_of', to='annotation.documenttext'),
        ),
        migrations.AddField(
            model_name='document',
            name='family',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='documents', to='annotation.family'),
        ),
        migrations.CreateModel(
            name='FamilyBand',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.BigIntegerField(db_index=True)),
                ('family', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='bands', to='annotation.family')),
            ],
        ),
        migrations.CreateModel(
            name='OwnStudio',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('url', models.CharField(max_length=500)),
                ('token', models.TextField()),
                ('site_url', models.CharField(blank=True, max_length=500)),
                ('webhook_secret', models.CharField(default=annotation.models.studio.new_secret, max_length=64)),
                ('webhook_accepted', models.BooleanField(default=False)),
                ('chooser', models.CharField(blank=True, max_length=120)),
                ('generation', models.PositiveIntegerField(default=0)),
                ('sent', models.PositiveIntegerField(default=0)),
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='own_studio', to='annotation.project')),
            ],
        ),
        migrations.CreateModel(
            name='Member',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.CharField(choices=[('annotator', 'Annotator'), ('reviewer', 'Reviewer'), ('admin', 'Admin')], default='annotator', max_length=10)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='members', to='annotation.project')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='LabelSet',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('names', models.JSONField()),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='label_sets', to='annotation.project')),
            ],
        ),
        migrations.CreateModel(
            name='Label',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('entity', 'Entity'), ('topic', 'Topic')], default='entity', max_length=10)),
                ('name', models.CharField(max_length=60)),
                ('definition', models.TextField(blank=True, max_length=2000)),
                ('retired', models.BooleanField(default=False)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='labels', to='annotation.project')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(max_length=20)),
                ('subject', models.CharField(blank=True, max_length=100)),
                ('options', models.JSONField(default=dict)),
                ('state', models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], default='queued', max_length=10)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('claim', models.UUIDField(null=True)),
                ('host', models.CharField(blank=True, max_length=255)),
                ('pid', models.PositiveIntegerField(null=True)),
                ('progress', models.FloatField(default=0)),
                ('seconds_left', models.FloatField(null=True)),
                ('message', models.TextField(blank=True)),
                ('result', models.JSONField(default=dict)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('sent_at', models.DateTimeField(null=True)),
                ('started_at', models.DateTimeField(null=True)),
                ('heartbeat_at', models.DateTimeField(null=True)),
                ('finished_at', models.DateTimeField(null=True)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='jobs', to='annotation.project')),
            ],
            options={
                'ordering': ['-id'],
            },
        ),
        migrations.AddField(
            model_name='family',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='families', to='annotation.project'),
        ),
        migrations.AddField(
            model_name='document',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='documents', to='annotation.project'),
        ),
        migrations.CreateModel(
            name='AgreementPoint',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('last_annotation', models.PositiveBigIntegerField()),
                ('sentences', models.PositiveIntegerField()),
                ('tokens', models.PositiveIntegerField()),
                ('cohen_kappa', models.FloatField(null=True)),
                ('marked_kappa', models.FloatField(null=True)),
                ('pairs', models.JSONField(default=list)),
                ('report', models.JSONField(default=dict)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='agreement_points', to='annotation.project')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Sentence',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('index', models.PositiveIntegerField()),
                ('start', models.PositiveIntegerField()),
                ('content', models.TextField()),
                ('fingerprint', models.BigIntegerField()),
                ('split', models.CharField(choices=[('training', 'Training'), ('audit', 'Audit')], max_length=10)),
                ('hints', models.JSONField(default=list)),
                ('promise', models.FloatField()),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='sentences', to='annotation.project')),
                ('text', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='sentences', to='annotation.documenttext')),
            ],
        ),
        migrations.CreateModel(
            name='Case',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('concern', models.CharField(choices=[('dispute', 'People disagree'), ('set_aside', 'An answer was set aside'), ('doubt', 'Possibly a slip')], max_length=10)),
                ('rank', models.PositiveIntegerField(default=0)),
                ('suggestion', models.JSONField(null=True)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='cases', to='annotation.project')),
                ('sentence', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='case', to='annotation.sentence')),
            ],
            options={
                'ordering': ['rank', 'sentence_id'],
            },
        ),
        migrations.CreateModel(
            name='Task',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.UUIDField(default=uuid.uuid4, unique=True)),
                ('kind', models.CharField(choices=[('entity', 'Entity'), ('topic', 'Topic')], default='entity', max_length=10)),
                ('purpose', models.CharField(choices=[('sampled', 'Sampled'), ('requested', 'Requested'), ('audit', 'Audit'), ('imported', 'Imported')], default='sampled', max_length=10)),
                ('turn', models.PositiveSmallIntegerField(default=0)),
                ('state', models.CharField(choices=[('queued', 'Queued'), ('open', 'Open'), ('done', 'Done'), ('skipped', 'Skipped')], default='queued', max_length=10)),
                ('rank', models.IntegerField(default=0)),
                ('reason', models.CharField(max_length=200)),
                ('prefill', models.JSONField(default=list)),
                ('chosen_by', models.CharField(max_length=120)),
                ('blind', models.BooleanField(default=False)),
                ('opened_at', models.DateTimeField(null=True)),
                ('postponed_at', models.DateTimeField(null=True)),
                ('studio_id', models.PositiveIntegerField(null=True)),
                ('studio_user', models.CharField(blank=True, max_length=254)),
                ('studio_score', models.FloatField(null=True)),
                ('draft', models.JSONField(null=True)),
                ('studio_seen_at', models.DateTimeField(null=True)),
                ('assignee', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='tasks', to=settings.AUTH_USER_MODEL)),
                ('label_set', models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, to='annotation.labelset')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tasks', to='annotation.project')),
                ('sentence', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tasks', to='annotation.sentence')),
            ],
        ),
        migrations.CreateModel(
            name='Annotation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('annotator', models.CharField(blank=True, max_length=254)),
                ('independent', models.BooleanField(default=True)),
                ('kind', models.CharField(choices=[('entity', 'Entity'), ('topic', 'Topic')], default='entity', max_length=10)),
                ('origin', models.CharField(choices=[('person', 'Person'), ('adjudicated', 'Adjudicated'), ('imported', 'Imported'), ('weak', 'Weak'), ('model', 'Model')], max_length=12)),
                ('outcome', models.CharField(choices=[('labelled', 'Labelled'), ('skipped', 'Skipped'), ('deleted', 'Deleted'), ('set_aside', 'Set Aside')], default='labelled', max_length=10)),
                ('prefilled', models.BooleanField(default=False)),
                ('spans', models.JSONField(default=list)),
                ('problem', models.CharField(blank=True, max_length=200)),
                ('raw', models.JSONField(null=True)),
                ('seconds', models.FloatField(null=True)),
                ('studio_id', models.PositiveIntegerField(null=True)),
                ('current', models.BooleanField(default=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='annotations', to=settings.AUTH_USER_MODEL)),
                ('label_set', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, to='annotation.labelset')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='annotations', to='annotation.project')),
                ('sentence', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='annotations', to='annotation.sentence')),
                ('task', models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='annotations', to='annotation.task')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.AddConstraint(
            model_name='documenttext',
            constraint=models.UniqueConstraint(fields=('document', 'reader_version'), name='one_text_a_reader'),
        ),
        migrations.AddConstraint(
            model_name='member',
            constraint=models.UniqueConstraint(fields=('project', 'user'), name='one_role_a_project'),
        ),
        migrations.AddConstraint(
            model_name='label',
            constraint=models.UniqueConstraint(fields=('project', 'kind', 'name'), name='one_label_a_name'),
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(fields=['state', 'kind'], name='annotation__state_9d08ca_idx'),
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(fields=['project', 'kind', 'subject'], name='annotation__project_366201_idx'),
        ),
        migrations.AddConstraint(
            model_name='job',
            constraint=models.UniqueConstraint(condition=models.Q(('state__in', ['queued', 'running'])), fields=('project', 'kind', 'subject', 'state'), name='one_job_waits_and_one_runs'),
        ),
        migrations.AddIndex(
            model_name='document',
            index=models.Index(fields=['project', 'state'], name='annotation__project_71ad89_idx'),
        ),
        migrations.AddConstraint(
            model_name='document',
            constraint=models.UniqueConstraint(fields=('project', 'sha256'), name='one_document_a_file'),
        ),
        migrations.AddIndex(
            model_name='sentence',
            index=models.Index(fields=['project', 'split', '-promise'], name='annotation__project_92bcf9_idx'),
        ),
        migrations.AddIndex(
            model_name='sentence',
            index=models.Index(fields=['project', 'fingerprint'], name='annotation__project_e97f75_idx'),
        ),
        migrations.AddConstraint(
            model_name='sentence',
            constraint=models.UniqueConstraint(fields=('text', 'index'), name='one_sentence_a_place'),
        ),
        migrations.AddIndex(
            model_name='case',
            index=models.Index(fields=['project', 'rank', 'sentence'], name='annotation__project_d4394e_idx'),
        ),
        migrations.AddIndex(
            model_name='task',
            index=models.Index(fields=['project', 'state', '-turn', 'rank'], name='annotation__project_836eb7_idx'),
        ),
        migrations.AddIndex(
            model_name='task',
            index=models.Index(fields=['project', 'assignee', 'state'], name='annotation__project_a17632_idx'),
        ),
        migrations.AddConstraint(
            model_name='task',
            constraint=models.UniqueConstraint(fields=('sentence', 'kind', 'turn'), name='one_task_a_turn'),
        ),
        migrations.AddConstraint(
            model_name='task',
            constraint=models.UniqueConstraint(fields=('sentence', 'kind', 'assignee'), name='nobody_is_asked_twice'),
        ),
        migrations.AddIndex(
            model_name='annotation',
            index=models.Index(fields=['project', 'current', 'origin', 'outcome'], name='annotation__project_2427cd_idx'),
        ),
        migrations.AddConstraint(
            model_name='annotation',
            constraint=models.UniqueConstraint(condition=models.Q(('current', True)), fields=('task',), name='one_answer_a_task'),
        ),
    ]
