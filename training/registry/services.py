"""A model has two roles: the newest chooses and prefills tasks, and only the promoted one makes records."""

from pathlib import Path

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotation.activity.log import activity_record
from annotation.core.projects import project_lock
from annotation.errors import RefusedError
from annotation.jobs.services import job_enqueue
from annotation.labelling.catalogue import clause_starter_name
from annotation.models import Job, Kind, Project
from annotation.models.activity import Action
from training.job_table import TrainingJob
from training.models import Architecture, ModelVersion
from training.registry.storage import starter_name, version_unpack

DOES: dict[str, str] = {Kind.ENTITY: "makes the records", Kind.TOPIC: "finds the clauses"}


def newest_version(project: Project, architecture: str = Architecture.BILSTM_CRF) -> ModelVersion | None:
    """By default the newest that is quick enough to rank a whole pool."""
    return project.versions.filter(run__architecture=architecture).first()


def newest_distilled(project: Project) -> ModelVersion | None:
    return project.versions.exclude(run__teacher=None).first()


def promoted_version(project: Project, kind: str = Kind.ENTITY) -> ModelVersion | None:
    standing = project.promotions.filter(undone=False, version__kind=kind)
    promotion = (
        standing.select_related("version__project", "version__run__snapshot").defer("version__run__report").first()
    )
    return promotion.version if promotion else None


def version_named(project: Project, name: str) -> ModelVersion:
    """`name` is a number, a full name such as `deals-3`, or `latest`."""
    last, number = project.versions.first(), name.removeprefix(f"{project.slug}-")
    if name == "latest":
        version = last
    else:
        version = (
            project.versions.filter(number=int(number)).first() if number.isdecimal() and len(number) < 10 else None
        )
    if version is None:
        advice = f"Its latest is {last.number}." if last else "It has none yet: train one first."
        raise RefusedError(f"The project {project.slug} has no version {name}. {advice}")
    if version.pruned:
        raise RefusedError(f"Version {version.number} was pruned: it was never promoted, and newer ones replaced it.")
    return version


def evaluation_request(project: Project, kind: str, *, send: bool = True) -> Job:
    return job_enqueue(project, TrainingJob.EVALUATE, subject=kind, send=send)


def _compare_again(project: Project, kind: str) -> None:
    project.versions.filter(kind=kind).update(comparison={})
    evaluation_request(project, kind)


def model_name(kind: str, version: ModelVersion | None) -> str:
    return version.name if version else clause_starter_name() if kind == Kind.TOPIC else starter_name()


def version_export(version: ModelVersion, folder: Path) -> None:
    version_unpack(version, folder)
    activity_record(version.project, Action.EXPORT, f"Exported the model {version}.")


def in_force_in_words(kind: str, version: ModelVersion | None) -> str:
    return f"{'Clauses' if kind == Kind.TOPIC else 'New records'} now come from {version or 'the starter'}."


@transaction.atomic
def model_promote(version: ModelVersion, *, by: User | None = None, automatic: bool = False) -> None:
    project = project_lock(version.project)
    version = version_named(project, str(version.number))
    if promoted_version(project, version.kind) != version:
        decided_at = None if automatic else timezone.now()
        project.promotions.create(
            version=version, by=by, automatic=automatic, evidence=version.comparison, decided_at=decided_at
        )
        _compare_again(project, version.kind)
        why = ", which did better on the test set" if automatic else ""
        activity_record(project, Action.PROMOTION, f"Promoted {version}{why}.", by=by)


@transaction.atomic
def model_roll_back(project: Project, kind: str = Kind.ENTITY) -> ModelVersion | None:
    """Undo the last promotion of this kind, and return the version that is in force again; None is the starter."""
    promotion = project_lock(project).promotions.filter(undone=False, version__kind=kind).first()
    if promotion is None:
        raise RefusedError(f"There is no promotion to undo: the starter {DOES[kind]}.")
    promotion.undone, promotion.decided_at = True, timezone.now()
    promotion.save()
    _compare_again(project, kind)
    activity_record(project, Action.PROMOTION, f"Rolled back the promotion of {promotion.version}.")
    return promoted_version(project, kind)
