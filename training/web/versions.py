"""Pages of a project's models."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.paginator import Paginator
from django.http import FileResponse, HttpRequest
from django.shortcuts import get_object_or_404

from annotation.models import Project, Role
from annotation.projects.access import project_for, user_of
from annotation.web.base import project_button, project_page
from annotation.web.charts import line_chart
from annotation.web.jobs import jobs_to_show
from models.auditing.estimates import LEAST_ENTITIES, LEAST_GROUPS
from training.audit.evaluation import promoted_quality
from training.models import Architecture
from training.records.services import Recipe
from training.registry.services import model_promote, model_roll_back, newest_version, version_named
from training.registry.storage import version_folder
from training.registry.verdicts import EVIDENCE_NEEDED, verdict_in_words
from training.runs.triggers import TRAINING_JOBS, distillation_request, training_request

PAGE_SIZE = 20


@project_page("training/versions.html")
def versions(request: HttpRequest, project: Project) -> dict[str, Any]:
    page = Paginator(project.versions.select_related("run__snapshot"), PAGE_SIZE).get_page(request.GET.get("page"))
    audit = getattr(project, "audit_status", None)
    return {
        "page": page,
        "rows": [(version, verdict_in_words(version)) for version in page],
        "recipe": Recipe.of(project),
        "quality": promoted_quality(project),
        "audit": audit,
        "enough_evidence": audit and audit.entities >= LEAST_ENTITIES and audit.families >= LEAST_GROUPS,
        "evidence_needed": EVIDENCE_NEEDED,
        "jobs": jobs_to_show(project, TRAINING_JOBS),
        "base": settings.TRANSFORMER_BASE,
        "teacher": newest_version(project, Architecture.TRANSFORMER),
    }


@project_page("training/version.html")
def version(request: HttpRequest, project: Project, number: int) -> dict[str, Any]:
    shown = get_object_or_404(project.versions.select_related("run__snapshot"), number=number)
    curve = [(point["epoch"], point.get("validation_f1")) for point in shown.run.report.get("curve", [])]
    return {
        "version": shown,
        "verdict": verdict_in_words(shown),
        "recipe": Recipe.of(project),
        "chart": line_chart({"F1 on held-back training contracts": curve}, x_title="epoch"),
    }


def download(request: HttpRequest, slug: str, number: int) -> FileResponse:
    project = project_for(user_of(request), Role.ADMIN, slug=slug)
    wanted = get_object_or_404(project.versions.exclude(archive=""), number=number)
    with tempfile.TemporaryDirectory() as scratch:
        archive = shutil.make_archive(str(Path(scratch, wanted.name)), "zip", version_folder(wanted))
        return FileResponse(Path(archive).open("rb"), as_attachment=True)


@project_button()
def train(request: HttpRequest, project: Project) -> str:
    model = Architecture.TRANSFORMER if "base" in request.POST else Architecture.BILSTM_CRF
    base = request.POST.get("base", "").strip()[:500]
    training_request(project, trigger="button", model=model, base=base, by=user_of(request))
    return "Training is queued."


@project_button()
def distil(request: HttpRequest, project: Project) -> str:
    distillation_request(project, trigger="button")
    return "Distillation is queued."


@project_button()
def promote(request: HttpRequest, project: Project, number: int) -> str:
    model_promote(version_named(project, str(number)), by=user_of(request))
    return f"New records now come from version {number}."


@project_button()
def roll_back(request: HttpRequest, project: Project) -> str:
    return f"New records come from {model_roll_back(project) or 'the starter'} again."
