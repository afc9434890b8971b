"""Deleting contracts and projects for good.

One transaction takes them out of use and writes down what lies outside the tables. `erasing` then works through that
list until it succeeds, so a crash or an outage only delays it.
"""

from collections.abc import Collection, Iterable
from typing import Any

from django.contrib.auth.models import User
from django.db import router, transaction
from django.db.models import FileField, Model, QuerySet
from django.db.models.deletion import Collector
from django.utils import timezone

from annotation.activity.log import activity_record
from annotation.core.access import projects_run_by
from annotation.core.projects import project_lock
from annotation.documents.ingest import document_subject
from annotation.errors import RefusedError
from annotation.job_table import AnnotationJob
from annotation.jobs.services import job_cancel, job_enqueue
from annotation.labelling.answers import labels_changed
from annotation.models import Document, OwnStudio, Project, Task
from annotation.models.activity import Action
from diligence.models.deletion import Deletion
from diligence.retention.erasing import erase_nearby
from diligence.retention.impact import Impact, impact_of
from training.job_table import TrainingJob
from training.models import TrainingRun
from training.registry.runtime import vectors_folder
from training.registry.storage import cached_folder
from training.runs.checkpoints import checkpoint_folder, checkpoint_prefix

MOST_AT_ONCE = 500


def documents_chosen(project: Project, ids: Collection[int]) -> QuerySet[Document]:
    """The documents with these ids. An unknown id, or too many, is refused."""
    if not 0 < len(ids) <= MOST_AT_ONCE:
        raise RefusedError(f"Choose between 1 and {MOST_AT_ONCE} contracts.")
    known = set(project.documents.values_list("pk", flat=True))
    if missing := sorted(set(ids) - known):
        raise RefusedError(f"There is no contract {missing[0]} in {project.slug}.")
    return project.documents.filter(pk__in=ids)


def documents_delete(project: Project, ids: Collection[int], *, by: User | None = None) -> Deletion:
    """Delete contracts for good, with their labels and records."""
    with transaction.atomic():
        project = project_lock(project)
        chosen = documents_chosen(project, ids)
        # While they are locked, no new snapshot can be tied to them.
        documents = list(chosen.select_for_update())
        impact = impact_of(project, chosen)
        tasks = Task.objects.filter(sentence__text__document__in=chosen)
        deletion = _deletion(project, impact, by, task_keys=[str(key) for key in tasks.values_list("key", flat=True)])
        deletion.folders = [f"projects/{project.key}/documents/{document.pk}" for document in documents]
        project.jobs.filter(subject__in=[document_subject(document) for document in documents]).delete()
        _snapshots_drop(project, chosen, deletion)
        project.file_evaluations.all().delete()  # their files and errors may quote any contract
        families = [document.family_id for document in documents]
        deletion.files += _rows_delete(documents)
        project.families.filter(pk__in=families, documents=None).delete()
        labels_changed(project, max(impact.answers, 1))
        for measuring in (TrainingJob.EVALUATE, AnnotationJob.AGREEMENT):
            job_enqueue(project, measuring)
        deletion.save()
    erase_nearby(deletion)
    return deletion


def project_delete(project: Project, *, by: User | None = None) -> Deletion:
    """Delete a project for good.

    The project is hidden at once. Its rows go in batches, so that other projects are not kept waiting.
    """
    with transaction.atomic():
        project = project_lock(project)
        deletion = _deletion(project, impact_of(project), by, folders=[f"projects/{project.key}"])
        deletion.cached = [cached_folder(version).name for version in project.versions.exclude(archive="")]
        deletion.cached += [*_checkpoints(project.runs.all()), vectors_folder(project).name]
        deletion.save()
        project.jobs.all().delete()
        project.members.all().delete()
        OwnStudio.objects.filter(project=project).delete()
        Project.objects.filter(pk=project.pk).update(deleted=True, slug=project.key.hex)
    erase_nearby(deletion)
    return deletion


def _deletion(project: Project, impact: Impact, by: User | None, **leftovers: Any) -> Deletion:
    own = OwnStudio.objects.filter(project=project).first()
    trained = ", ".join(impact.trained_models) or "none"
    activity_record(project, Action.DELETION, f"Deleted {impact.title}. Models trained on it: {trained}.")
    return Deletion(
        project=project,
        project_key=project.key,
        project_name=project.name,
        whole_project=impact.whole_project,
        title=impact.title,
        trained_models=impact.trained_models,
        in_former_studio=impact.in_former_studio,
        by=by,
        in_built_in_studio=bool(project.studio_id and not own) or project.tasks.exclude(assignee=None).exists(),
        studio_url=own.url if own else "",
        studio_token=own.token if own else "",
        **leftovers,
    )


def _checkpoints(runs: Iterable[TrainingRun]) -> list[str]:
    return [checkpoint_folder(run).name for run in runs]


def _snapshots_drop(project: Project, documents: QuerySet[Document], deletion: Deletion) -> None:
    """A snapshot never changes, so the whole file goes, and with it any training that is reading it."""
    snapshots = project.snapshots.filter(pk__in=project.snapshots.filter(documents__in=documents))
    runs = project.runs.filter(snapshot__in=snapshots).select_related("job")
    for run in runs:
        if run.job:
            job_cancel(run.job)
    deletion.cached += [*_checkpoints(runs), vectors_folder(project).name]
    deletion.folders += map(checkpoint_prefix, runs)
    deletion.files += snapshots.exclude(file="").values_list("file", flat=True)
    snapshots.update(file="")


def _rows_delete(documents: list[Document]) -> list[str]:
    """Returns the stored files of every row that went with them."""
    collector = Collector(router.db_for_write(Document))
    collector.collect(documents)
    doomed: list[Any] = [
        *(model._base_manager.filter(pk__in=[row.pk for row in rows]) for model, rows in collector.data.items()),
        *collector.fast_deletes,
    ]
    files = [
        name for rows in doomed for field in _file_fields(rows.model) for name in rows.values_list(field, flat=True)
    ]
    collector.delete()
    return [name for name in files if name]


def _file_fields(model: type[Model]) -> list[str]:
    return [field.name for field in model._meta.fields if isinstance(field, FileField)]


def deletions_of(user: User) -> QuerySet[Deletion]:
    """The deletions that a user may see.

    Once a project is gone, only the one who deleted it and the site admins see that.
    """
    if user.is_superuser:
        return Deletion.objects.all()
    return Deletion.objects.filter(project__in=projects_run_by(user)) | Deletion.objects.filter(
        by=user, whole_project=True
    )


@transaction.atomic
def studio_give_up(deletion: Deletion) -> None:
    """Stop trying to erase at a team's Label Studio.

    For a team's Label Studio that is gone for good, or no longer takes our token.
    """
    if not (deletion.studio_url and deletion.problem):
        raise RefusedError("This deletion is not waiting for a team's Label Studio.")
    activity_record(deletion.project, Action.DELETION, f"Stopped deleting {deletion.title} at {deletion.studio_url}.")
    Deletion.objects.filter(pk=deletion.pk).update(
        studio_url="", studio_token="", in_former_studio=True, problem="", due_at=timezone.now()
    )
