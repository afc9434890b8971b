"""Frees the files of old candidates. Their rows stay, and with them what was measured."""

import shutil

from django.db import transaction

from annotation.core.projects import project_lock
from annotation.models import Project
from training.models import Architecture
from training.registry.in_use import model_in_use
from training.registry.storage import cached_folder
from training.registry.topics import topic_versions
from training.runs.checkpoints import checkpoint_discard

KEPT = dict.fromkeys(Architecture, 2) | {Architecture.BILSTM_CRF: 5, Architecture.CLAUSES: 5}


def registry_prune(project: Project) -> None:
    with transaction.atomic():
        project = project_lock(project)
        under_way = project.runs.filter(job__isnull=False, job__finished_at=None)
        needed = {*model_in_use(project).parts, *topic_versions(project).values()}
        # A label follows every new version, so a promotion that nobody chose keeps no version for good.
        lasting = project.promotions.exclude(automatic=True, labels__isnull=False)
        needed |= set(project.versions.filter(promotions__in=lasting))
        old = [
            version
            for architecture, kept in KEPT.items()
            for version in project.versions.filter(run__architecture=architecture).exclude(archive="")[kept:]
            if version not in needed and not version.first_for.exists()
        ]
        project.versions.filter(pk__in=[version.pk for version in old]).update(archive="")
    for version in old:
        shutil.rmtree(cached_folder(version), ignore_errors=True)
        version.archive.delete(save=False)
    in_use = project.versions.exclude(archive="").values("run__snapshot")
    spent = project.snapshots.filter(runs__version__in=old).exclude(pk__in=in_use).exclude(runs__in=under_way)
    for snapshot in spent.distinct():
        snapshot.file.delete()
    for run in project.runs.filter(version=None).exclude(pk__in=under_way):
        checkpoint_discard(run)
