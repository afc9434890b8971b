"""Pages of a project's models."""

import shutil
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from django.conf import settings
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest, QueryDict
from django.shortcuts import get_object_or_404

from annotation.core.access import project_for, user_of
from annotation.core.charts import line_chart
from annotation.core.views import project_button, project_page
from annotation.jobs.views import jobs_to_show
from annotation.models import Kind, Project, Role
from models.auditing.estimates import LEAST_ENTITIES, LEAST_GROUPS
from training.evaluation.services import evaluation_status, promoted_quality
from training.job_table import TRAINING_JOBS
from training.models import Architecture, ModelVersion
from training.registry.services import (
    DOES,
    in_force_in_words,
    model_name,
    model_promote,
    model_roll_back,
    newest_version,
    promoted_version,
    version_export,
    version_named,
)
from training.registry.verdicts import EVIDENCE_NEEDED, verdict_in_words
from training.runs.triggers import distillation_request, training_request

PAGE_SIZE = 20
DESIGNS = [design for design in Architecture if design.kind == Kind.TOPIC and design != Architecture.CLAUSES]


class Side(NamedTuple):
    """One of two models that are compared."""

    name: str
    version: ModelVersion | None
    quality: dict[str, Any]
    verdict: str
    in_force: bool


def _kind(given: QueryDict) -> Kind:
    return Kind.TOPIC if given.get("kind") == Kind.TOPIC else Kind.ENTITY


def _versions(project: Project, kind: str) -> QuerySet[ModelVersion]:
    return project.versions.filter(kind=kind).select_related("run__snapshot").defer("run__report")


def _standing(project: Project, kind: str) -> dict[str, Any]:
    promoted = promoted_version(project, kind)
    about = {"kind": kind, "does": DOES[kind], "evaluation": evaluation_status(project, kind)}
    return about | {"promoted": promoted, "in_force": model_name(kind, promoted)}


@project_page("training/versions.html")
def versions(request: HttpRequest, project: Project) -> dict[str, Any]:
    kind = _kind(request.GET)
    page, evaluation = (
        Paginator(_versions(project, kind), PAGE_SIZE).get_page(request.GET.get("page")),
        evaluation_status(project, kind),
    )
    return _standing(project, kind) | {
        "page": page,
        "rows": [(version, verdict_in_words(version)) for version in page],
        "quality": promoted_quality(project, kind),
        "enough_evidence": evaluation and evaluation.entities >= LEAST_ENTITIES and evaluation.families >= LEAST_GROUPS,
        "evidence_needed": EVIDENCE_NEEDED,
        "jobs": jobs_to_show(project, TRAINING_JOBS),
        "base": settings.TRANSFORMER_BASE,
        "designs": DESIGNS,
        "teacher": newest_version(project, Architecture.TRANSFORMER),
    }


@project_page("training/compare.html")
def compare(request: HttpRequest, project: Project) -> dict[str, Any]:
    """By default, the newest other version beside the model in force. The starter is number 0."""
    kind = _kind(request.GET)
    standing = _standing(project, kind)
    promoted, evaluation = standing["promoted"], standing["evaluation"]
    options = {
        str(one.number): Side(one.name, one, one.quality, verdict_in_words(one), one == promoted)
        for one in _versions(project, kind).exclude(archive="")
    }
    options["0"] = Side(
        model_name(kind, None), None, evaluation.starter_quality if evaluation else {}, "", promoted is None
    )
    ranked = sorted(options.values(), key=lambda side: side.in_force)
    defaults = {"one": ranked[0], "other": ranked[-1]}
    sides = {field: options.get(request.GET.get(field, ""), default) for field, default in defaults.items()}
    return standing | {"options": options, "sides": sides}


@project_page("training/version.html")
def version(request: HttpRequest, project: Project, number: int) -> dict[str, Any]:
    shown = get_object_or_404(project.versions.select_related("run__snapshot"), number=number)
    curve = [(point["epoch"], point.get("validation_f1")) for point in shown.run.report.get("curve", [])]
    return _standing(project, shown.kind) | {
        "version": shown,
        "verdict": verdict_in_words(shown),
        "chart": line_chart({"F1 on held-back training contracts": curve}, x_title="epoch"),
        "taught": sorted(shown.run.report.get("topics", {}).items()),
        "validation": sorted((shown.run.report.get("validation") or {}).items()),
    }


def download(request: HttpRequest, slug: str, number: int) -> FileResponse:
    project = project_for(user_of(request), Role.ADMIN, slug=slug)
    return archive_response(get_object_or_404(project.versions.exclude(archive=""), number=number))


def archive_response(wanted: ModelVersion) -> FileResponse:
    with tempfile.TemporaryDirectory() as scratch:
        version_export(wanted, Path(scratch, "model"))
        archive = shutil.make_archive(str(Path(scratch, wanted.name)), "zip", Path(scratch, "model"))
        return FileResponse(Path(archive).open("rb"), as_attachment=True)


@project_button()
def train(request: HttpRequest, project: Project) -> str:
    model, base = request.POST.get("model", Architecture.BILSTM_CRF), request.POST.get("base", "").strip()[:500]
    training_request(project, trigger="button", model=model, base=base, by=user_of(request))
    return "Training is queued."


@project_button()
def distil(request: HttpRequest, project: Project) -> str:
    distillation_request(project, trigger="button")
    return "Distillation is queued."


@project_button()
def promote(request: HttpRequest, project: Project, number: int) -> str:
    chosen = version_named(project, str(number))
    model_promote(chosen, by=user_of(request))
    return in_force_in_words(chosen.kind, chosen)


@project_button()
def roll_back(request: HttpRequest, project: Project) -> str:
    kind = _kind(request.POST)
    return in_force_in_words(kind, model_roll_back(project, kind))
