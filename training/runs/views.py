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
from annotation.errors import RefusedError
from annotation.jobs.views import jobs_to_show
from annotation.models import Kind, Project, Role
from models.estimation.estimates import LEAST_ENTITIES, LEAST_GROUPS, LEAST_LABEL_MARKS
from models.tagging.settings import PRESETS
from training.evaluation.drawing import held_out_documents
from training.evaluation.figures import figures_in_use, overall_figures, version_figures
from training.evaluation.services import evaluation_status, promoted_quality
from training.job_table import TRAINING_JOBS
from training.models import Architecture, ModelVersion
from training.registry.in_use import labels_of, model_in_use, standing_promotions
from training.registry.services import (
    DOES,
    in_use_in_words,
    model_export,
    model_name,
    model_promote,
    model_roll_back,
    name_in_use,
    newest_version,
    version_named,
)
from training.registry.verdicts import EVIDENCE_NEEDED, uses_in_words, verdict_in_words
from training.runs.triggers import LARGEST_SEED, distillation_request, training_request

PAGE_SIZE = 20
DESIGNS = [Architecture.CLAUSES_STACKED, Architecture.CLAUSES_TFIDF]
"""The encoder designs have not beaten TF-IDF, so only the command and the API offer them."""


class Row(NamedTuple):
    """A model as the pages show it."""

    name: str
    version: ModelVersion | None
    quality: dict[str, Any]
    verdict: str
    use: str
    """What it is in use for, if anything."""

    @classmethod
    def of(cls, version: ModelVersion, uses: dict[ModelVersion, str]) -> "Row":
        return cls(version.name, version, version.quality, verdict_in_words(version), uses.get(version, ""))

    @property
    def wholly_in_use(self) -> bool:
        return self.use in DOES.values()


def _kind(given: QueryDict) -> Kind:
    return Kind.TOPIC if given.get("kind") == Kind.TOPIC else Kind.ENTITY


def _number(given: QueryDict, name: str, advice: str) -> int | None:
    typed = given.get(name, "").strip()
    if typed and not (typed.isdecimal() and len(typed) < 19):
        raise RefusedError(advice)
    return int(typed) if typed else None


def _versions(project: Project, kind: str) -> QuerySet[ModelVersion]:
    return project.versions.filter(kind=kind).select_related("run__snapshot").defer("run__report")


def _standing(project: Project, kind: str) -> dict[str, Any]:
    return {"kind": kind, "evaluation": evaluation_status(project, kind), "least_marks": LEAST_LABEL_MARKS}


def _labels_in_use(project: Project) -> dict[str, Any]:
    in_use = model_in_use(project)
    newest = newest_version(project)
    waiting = [label for label in project.label_names() if label not in in_use.versions]
    estimates = newest.estimate if newest else {}
    return {
        "figures": list(figures_in_use(project, in_use)),
        "waiting": [(label, estimates.get(label)) for label in waiting],
        "held_out": held_out_documents(project).values("family").distinct().count(),
    }


@project_page("training/versions.html")
def versions(request: HttpRequest, project: Project) -> dict[str, Any]:
    kind = _kind(request.GET)
    page = Paginator(_versions(project, kind), PAGE_SIZE).get_page(request.GET.get("page"))
    standing = _standing(project, kind)
    evaluation = standing["evaluation"]
    uses = uses_in_words(project)
    return {
        **standing,
        **({"quality": promoted_quality(project, kind)} if kind == Kind.TOPIC else _labels_in_use(project)),
        "in_use": name_in_use(project, kind),
        "last_promotion": standing_promotions(project, kind).select_related("version__project").first(),
        "scorable": _versions(project, kind).exclude(archive="").values_list("number", flat=True),
        "page": page,
        "rows": [(Row.of(version, uses), overall_figures(version)) for version in page],
        "enough_evidence": evaluation and evaluation.entities >= LEAST_ENTITIES and evaluation.families >= LEAST_GROUPS,
        "evidence_needed": EVIDENCE_NEEDED,
        "least_contracts": LEAST_GROUPS,
        "jobs": jobs_to_show(project, TRAINING_JOBS),
        "base": settings.TRANSFORMER_BASE,
        "presets": PRESETS,
        "largest_seed": LARGEST_SEED,
        "designs": DESIGNS,
        "teacher": newest_version(project, Architecture.TRANSFORMER),
    }


@project_page("training/compare.html")
def compare(request: HttpRequest, project: Project) -> dict[str, Any]:
    """Two models side by side: by default the newest that is not in use, and one that is. The starter is number 0."""
    kind = _kind(request.GET)
    standing = _standing(project, kind)
    evaluation = standing["evaluation"]
    uses = uses_in_words(project)
    options = {str(one.number): Row.of(one, uses) for one in _versions(project, kind).exclude(archive="")}
    use = "" if any(side.use for side in options.values()) else DOES[kind]
    options["0"] = Row(model_name(kind, None), None, evaluation.starter_quality if evaluation else {}, "", use)
    ranked = sorted(options.values(), key=lambda side: bool(side.use))
    defaults = {"one": ranked[0], "other": next(side for side in ranked if side.use)}
    sides = {field: options.get(request.GET.get(field, ""), default) for field, default in defaults.items()}
    return standing | {"options": options, "sides": sides}


@project_page("training/version.html")
def version(request: HttpRequest, project: Project, number: int) -> dict[str, Any]:
    shown = get_object_or_404(project.versions.select_related("run__snapshot"), number=number)
    curve = [(point["epoch"], point.get("validation_f1")) for point in shown.run.report.get("curve", [])]
    context = _standing(project, shown.kind) | {
        "version": shown,
        "row": Row.of(shown, uses_in_words(project)),
        "taught": sorted(shown.run.report.get("topics", {}).items()),
    }
    held_back = sum(of.get("support", 0) for of in (shown.run.report.get("validation") or {}).values())
    if shown.kind == Kind.TOPIC or held_back >= LEAST_ENTITIES:
        context["chart"] = line_chart({"F1 on held-back training contracts": curve}, x_title="epoch")
    if shown.kind == Kind.TOPIC:
        return context
    answers_for = model_in_use(project).answered_by(shown)
    return context | {
        "figures": version_figures(shown),
        "answers_for": answers_for,
        "promotable": [] if shown.pruned else set(labels_of(shown)) & set(project.label_names()) - set(answers_for),
        "errors": shown.errors.select_related("sentence"),
    }


def download(request: HttpRequest, slug: str, number: int | None = None) -> FileResponse:
    """A version or, with no number, the model in use."""
    project = project_for(user_of(request), Role.ADMIN, slug=slug)
    wanted = None if number is None else get_object_or_404(project.versions.exclude(archive=""), number=number)
    return archive_response(project, wanted)


def archive_response(project: Project, wanted: ModelVersion | None) -> FileResponse:
    """A version or, for None, the model in use, as a ZIP to download."""
    with tempfile.TemporaryDirectory() as scratch:
        name = model_export(project, wanted, Path(scratch, "model"))
        archive = shutil.make_archive(str(Path(scratch, "archive")), "zip", Path(scratch, "model"))
        return FileResponse(Path(archive).open("rb"), as_attachment=True, filename=f"{name}.zip")


@project_button()
def train(request: HttpRequest, project: Project) -> str:
    training_request(
        project,
        trigger="button",
        model=request.POST.get("model", Architecture.BILSTM_CRF),
        base=request.POST.get("base", "").strip()[:500],
        preset=request.POST.get("preset", ""),
        seed=_number(request.POST, "seed", f"A seed is a whole number from 0 to {LARGEST_SEED:,}."),
        by=user_of(request),
    )
    return "Training is queued."


@project_button()
def distil(request: HttpRequest, project: Project) -> str:
    distillation_request(project, trigger="button")
    return "Distillation is queued."


@project_button()
def promote(request: HttpRequest, project: Project, number: int) -> str:
    chosen = version_named(project, str(number))
    model_promote(chosen, request.POST.getlist("label"), by=user_of(request))
    return in_use_in_words(project, chosen.kind)


@project_button()
def roll_back(request: HttpRequest, project: Project) -> str:
    kind = _kind(request.POST)
    advice = "Nothing was undone. Open the Models page again."
    promotion = _number(request.POST, "promotion", advice)
    if promotion is None:
        raise RefusedError(advice)
    model_roll_back(project, kind, promotion=promotion)
    return in_use_in_words(project, kind)
