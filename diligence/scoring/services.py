"""Scores a model against a file whose right answers are known: a register, labelled texts or marked passages."""

import hashlib
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from django.db import transaction

from annotation.core.projects import project_lock
from annotation.core.storable import storable
from annotation.errors import RefusedError
from annotation.exchange.formats.files import is_register, labelled_texts, parts_of
from annotation.jobs.runner import JobContext
from annotation.jobs.services import ACTIVE, job_enqueue
from annotation.models import Job, Kind, Project
from diligence.job_table import DiligenceJob
from diligence.records.services import ExtractionSettings
from diligence.scoring.passages import GoldPassages, marks_topics
from diligence.scoring.registers import GoldRegister
from diligence.scoring.texts import GoldTexts
from training.clauses.finder import Finder
from training.models import ModelVersion
from training.registry.services import DOES, version_named

LARGEST_UPLOAD = 50 * 2**20
KEPT = 10
IN_USE = "in-use"

Gold = GoldRegister | GoldTexts | GoldPassages


def gold_read(project: Project, path: Path, name: str) -> Gold:
    """Read a file of right answers, telling its kind from what it holds."""
    if is_register(path, name):
        return GoldRegister.read(project, path)
    parts = parts_of(path, name)
    if marks_topics(project, parts):
        return GoldPassages.of(project, parts)
    return GoldTexts.of(project, labelled_texts(parts))


def version_to_score(gold: Gold, name: str) -> ModelVersion | None:
    """The version of this name, which must be of the kind that the file can score, or None for the model in use."""
    kind = Kind.TOPIC if isinstance(gold, GoldPassages) else Kind.ENTITY
    version = None if name in ("", IN_USE) else version_named(gold.project, name, kind)
    if version and version.kind != kind:
        raise RefusedError(f"This file scores the model that {DOES[kind]}, and version {version.number} is not one.")
    return version


def gold_score(gold: Gold, version: ModelVersion | None, report: Callable[[float], None]) -> dict[str, Any]:
    """Score what the project would get with this version promoted, or gets now."""
    about: dict[str, Any]
    if isinstance(gold, GoldPassages):
        finder = Finder.of(gold.project, version) if version else Finder.in_force(gold.project)
        card, passages = gold.score(finder, report)
        about = {"model": finder.name, "passages": passages}
    else:
        extraction = ExtractionSettings.of(gold.project)
        if version:
            extraction = replace(extraction, in_use=extraction.in_use.having(version))
        card = gold.score(extraction, report)
        about = {"model": extraction.model}
    problems = list(gold.problems)
    if learnt := gold.learnt_from():
        problems.insert(0, f"The project learns from {learnt:,} of these {card.items:,}, so the figures may flatter.")
    about |= {"kind": gold.kind, "scored": card.items}
    return about | card.scores() | {"errors": card.errors, "problems": problems}


def file_evaluation_request(project: Project, path: Path, *, name: str, version: str = "") -> Job:
    """Check an uploaded file and queue its scoring. The same file for the same version replaces its earlier result."""
    name = storable(name)
    if path.stat().st_size > LARGEST_UPLOAD:
        raise RefusedError(f"{name} holds over {LARGEST_UPLOAD >> 20} MB. Score it with `lexiscan evaluate`.")
    scored = version_to_score(gold_read(project, path, name), version)
    content = path.read_bytes()
    asked = {"version": scored, "digest": hashlib.sha256(content).hexdigest()}
    with transaction.atomic():
        evaluations = project_lock(project).file_evaluations
        if (under_way := evaluations.filter(**asked, job__state__in=ACTIVE).first()) and under_way.job:
            return under_way.job
        evaluations.filter(**asked).delete()
        evaluations.filter(pk__in=list(evaluations.values_list("pk", flat=True)[KEPT - 1 :])).delete()
        evaluation = evaluations.create(name=name, content=content, **asked)
        evaluation.job = job_enqueue(project, DiligenceJob.SCORE_FILE, subject=str(evaluation.pk))
        evaluation.save(update_fields=["job"])
    return evaluation.job


def file_evaluation_job(context: JobContext) -> dict[str, object]:
    """Score an uploaded file. The errors quote contracts, so they stay out of the job's result."""
    project = context.job.project
    row = project.file_evaluations.filter(job=context.job, result__isnull=True)
    evaluation = row.first()
    if evaluation is None:
        raise RefusedError("The file is no longer there, as happens when a contract is deleted. Upload it again.")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "upload" + PurePosixPath(evaluation.name).suffix[:20])
        path.write_bytes(evaluation.content)
        gold = gold_read(project, path, evaluation.name)
    version = evaluation.version and version_named(project, str(evaluation.version.number))
    result = gold_score(gold, version, context.report)
    row.update(result=result, content=b"")
    return {"evaluation": evaluation.pk, "f1": result["f1"], "message": f"{result['model']} was scored."}
