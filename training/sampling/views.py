"""The page of a project's active learning."""

from collections.abc import Callable
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest

from annotation.core.access import user_of
from annotation.core.charts import Chart, line_chart
from annotation.core.views import project_button, project_page
from annotation.errors import RefusedError
from annotation.jobs.services import job_enqueue
from annotation.jobs.views import jobs_to_show
from annotation.labelling.queue.waiting import requested, unopened
from annotation.models import Kind, Project
from models.sampling.query import STRATEGY_TITLES
from training.job_table import TrainingJob
from training.sampling.by_hand import pool_search, request_withdraw, sentences_request
from training.sampling.curve import CurvePoint, learning_curve
from training.sampling.plan import focus_of, focus_set, strategy_of, strategy_set


@project_button()
def sample(request: HttpRequest, project: Project) -> str:
    job_enqueue(project, TrainingJob.SAMPLE)
    return "New sentences are being chosen."


PAGE_SIZE = 15


def _chart(points: list[CurvePoint], across: Callable[[CurvePoint], float], x_title: str) -> Chart | None:
    series = {"F1, with its 95% interval": [(across(point), point.f1["value"]) for point in points]}
    band = [(across(point), point.f1["low"], point.f1["high"]) for point in points]
    return line_chart(series, x_title=x_title, band=band)


@project_page("training/learning.html")
def learning(request: HttpRequest, project: Project) -> dict[str, Any]:
    curve = learning_curve(project)
    query = request.GET.get("q", "").strip()
    queue = unopened(project).select_related("sentence").order_by("rank")
    context = {
        "curve": curve,
        "by_labels": _chart(curve.points, lambda point: point.labels, "sentences labelled"),
        "by_time": _chart(curve.points, lambda point: point.seconds / 60, "minutes of annotators' time"),
        "jobs": jobs_to_show(project, [TrainingJob.SAMPLE]),
        "requested": requested(project).select_related("sentence").order_by("pk"),
        "page": Paginator(queue, PAGE_SIZE).get_page(request.GET.get("page")),
        "round": project.rounds.filter(kind=Kind.ENTITY).first(),
        "strategy": strategy_of(project),
        "strategies": STRATEGY_TITLES,
        "focus": focus_of(project),
        "labels": project.entity_labels(),
        "query": query,
    }
    try:
        return context | {"found": pool_search(project, query) if query else []}
    except RefusedError as error:
        return context | {"search_error": str(error)}


@project_button()
def choose_strategy(request: HttpRequest, project: Project) -> str:
    strategy_set(project, request.POST.get("strategy", ""))
    job_enqueue(project, TrainingJob.SAMPLE)
    return "The strategy is saved, and new sentences are being chosen."


@project_button()
def choose_focus(request: HttpRequest, project: Project) -> str:
    focus_set(project, request.POST.get("label"))
    job_enqueue(project, TrainingJob.SAMPLE)
    return f"New sentences are being chosen for {focus_of(project) or 'all labels'}."


@project_button()
def request_sentence(request: HttpRequest, project: Project, pk: int) -> str:
    if not requested(project).filter(sentence=pk).exists():
        sentences_request(project, [pk], by=user_of(request))
    return "The sentence is queued ahead of the chosen ones."


@project_button()
def withdraw_request(request: HttpRequest, project: Project, pk: int) -> str:
    request_withdraw(project, pk)
    return "The sentence is back in the pool."
