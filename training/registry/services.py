"""A model has two roles: the newest chooses and prefills tasks, and only what is promoted makes records."""

from collections.abc import Collection
from pathlib import Path

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotation.activity.log import activity_record
from annotation.core.events import Event, event_emit
from annotation.core.projects import project_lock
from annotation.errors import RefusedError
from annotation.jobs.services import job_enqueue
from annotation.labelling.catalogue import clause_starter_name
from annotation.labelling.labels import label_name
from annotation.models import Job, Kind, Project
from annotation.models.activity import Action
from lexiscan.fields.model import FIELDS_FILE
from training.job_table import TrainingJob
from training.models import Architecture, ModelVersion
from training.registry.fields import fields_in_use
from training.registry.in_use import labels_of, model_in_use, standing_promotions
from training.registry.shared_files import shared_files_sweep
from training.registry.storage import cache_sweep, starter_name, version_unpack
from training.registry.topics import topic_versions, topics_to_promote

DOES: dict[str, str] = {Kind.ENTITY: "makes the records", Kind.TOPIC: "finds the clauses"}
ON_TEST_EVIDENCE = "which did better on the test set"


def newest_version(project: Project, architecture: str = Architecture.BILSTM_CRF) -> ModelVersion | None:
    """The newest version of an architecture: by default, of the one that ranks the pool."""
    return project.versions.filter(run__architecture=architecture).first()


def promoted_version(project: Project, kind: str = Kind.ENTITY) -> ModelVersion | None:
    """The version that was promoted last. For entities, `model_in_use` says which one answers for each label."""
    standing = standing_promotions(project, kind).select_related("version__project", "version__run__snapshot")
    promotion = standing.defer("version__run__report").first()
    return promotion.version if promotion else None


def version_named(project: Project, name: str, kind: str = Kind.ENTITY) -> ModelVersion:
    """Find a version by its number, by a full name such as `deals-3`, or as `latest`, the newest of this kind."""
    number = name.removeprefix(f"{project.slug}-")
    if name == "latest":
        version = project.versions.filter(kind=kind).first()
    elif number.isdecimal() and len(number) < 10:
        version = project.versions.filter(number=int(number)).first()
    else:
        version = None
    if version is None:
        raise RefusedError(f"The project {project.slug} has no version {name[:60]}{_advice(project, name, kind)}")
    if version.pruned:
        raise RefusedError(f"Version {version.number} was pruned: it was not in use, and newer ones replaced it.")
    return version


def _advice(project: Project, name: str, kind: str) -> str:
    last = project.versions.first()
    if last is None:
        return ". It has none yet: train one first."
    if name != "latest":
        return f". Its latest is {last.number}."
    other = "records" if kind == Kind.TOPIC else "clauses"
    return f" that {DOES[kind]}. Its versions are for {other}: name the newest by its number, {last.number}."


def evaluation_request(project: Project, kind: str, *, send: bool = True) -> Job:
    return job_enqueue(project, TrainingJob.EVALUATE, subject=kind, send=send)


def _compare_again(project: Project, kind: str) -> None:
    project.versions.filter(kind=kind).update(comparison={})
    evaluation_request(project, kind)


def model_name(kind: str, version: ModelVersion | None) -> str:
    return version.name if version else clause_starter_name() if kind == Kind.TOPIC else starter_name()


def name_in_use(project: Project, kind: str) -> str:
    """The name of the model that makes a project's records, or finds its clauses."""
    if kind == Kind.ENTITY:
        return model_in_use(project).name
    names = {model_name(kind, version) for version in topic_versions(project).values()}
    return ", ".join(sorted(names)) or clause_starter_name()


def model_export(project: Project, version: ModelVersion | None, folder: Path) -> str:
    """Write a version or, for None, the model in use to a folder, and return the model's name."""
    if version:
        version_unpack(version, folder)
        name = version.name
    else:
        in_use = model_in_use(project)
        in_use.unpack(folder)
        name = in_use.name
    if (version is None or version.kind == Kind.ENTITY) and (fields := fields_in_use(project)).key:
        fields.model().save(folder / FIELDS_FILE)
    activity_record(project, Action.EXPORT, f"Exported the model {name}.")
    return name


def in_use_in_words(project: Project, kind: str) -> str:
    """Say which model is in use, after a promotion or a rollback."""
    if kind == Kind.TOPIC:
        taught = [f"{version} for {topic}" for topic, version in topic_versions(project).items() if version]
        return f"Clauses now come from {'; '.join(taught) or 'the starter'}."
    parts = model_in_use(project).parts
    shares = [
        f"{version or 'the starter'}" + (f" for {', '.join(labels)}" if len(parts) > 1 else "")
        for version, labels in reversed(parts.items())
    ]
    return f"New records now come from {'; '.join(shares)}. Stored records are brought up to date in the background."


def labels_to_promote(version: ModelVersion, wanted: Collection[str] | None = None) -> list[str]:
    """Of these labels, or of all that a version knows, the ones for which it is not in use yet."""
    known = labels_of(version)
    names = {name if name in known else label_name(name) for name in wanted or known}
    if unknown := sorted(names.difference(known)):
        raise RefusedError(f"Version {version.number} has no label {unknown[0][:60]}. It knows {', '.join(known)}.")
    in_use = model_in_use(version.project).answered_by(version)
    live = version.project.label_names()
    if wanted and (retired := sorted(names.difference(live))):
        raise RefusedError(f"The label {retired[0]} is retired.")
    return [label for label in known if label in names and label in live and label not in in_use]


@transaction.atomic
def model_promote(
    version: ModelVersion,
    labels: Collection[str] | None = None,
    *,
    by: User | None = None,
    automatic: bool = False,
    why: str = ON_TEST_EVIDENCE,
) -> bool:
    """Put a version to use for these labels, or for all that it knows. Returns False if it was in use already."""
    project = project_lock(version.project)
    evidence = version.comparison
    version = version_named(project, str(version.number))
    labels = (labels_to_promote if version.kind == Kind.ENTITY else topics_to_promote)(version, labels)
    if not labels:
        return False
    project.promotions.create(
        version=version,
        labels=labels,
        by=by,
        automatic=automatic,
        evidence=evidence,
        decided_at=None if automatic else timezone.now(),
    )
    _compare_again(project, version.kind)
    what = f"{version} for {', '.join(labels)}"
    activity_record(project, Action.PROMOTION, f"Promoted {what}{f', {why}' if automatic else ''}.", by=by)
    event_emit(project.pk, Event.PROMOTION, version=version.number, kind=version.kind, labels=labels)
    return True


@transaction.atomic
def model_roll_back(project: Project, kind: str = Kind.ENTITY, *, promotion: int | None = None) -> None:
    """Undo the last promotion of this kind.

    `promotion` is the id of the one that the caller means to undo. With it, asking twice undoes only one.
    """
    last = standing_promotions(project_lock(project), kind).first()
    if promotion is not None and promotion != (last and last.pk):
        if project.promotions.filter(pk=promotion, undone=True, version__kind=kind).exists():
            return
        raise RefusedError("That is no longer the last promotion, so nothing was undone. Look at the models again.")
    if last is None:
        raise RefusedError(f"There is no promotion to undo: the starter {DOES[kind]}.")
    last.undone = True
    last.decided_at = timezone.now()
    last.save()
    _compare_again(project, kind)
    activity_record(project, Action.PROMOTION, f"Rolled back the {last}.")


def shared_files_poll() -> None:
    """Free the shared files of versions that were pruned, or deleted with their project."""
    if shared_files_sweep():
        cache_sweep()
