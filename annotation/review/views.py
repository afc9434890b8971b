"""The review queue, and the page on which one sentence is decided."""

import json
from collections.abc import Callable
from itertools import pairwise
from string import ascii_uppercase
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotation.core.access import user_of
from annotation.core.views import project_page, showing_refusal
from annotation.errors import RefusedError
from annotation.job_table import AnnotationJob
from annotation.jobs.views import jobs_to_show
from annotation.labelling.context import sentence_context
from annotation.models import Origin, Project
from annotation.review.entities import Brief, brief_of, sentence_adjudicate
from annotation.review.services import Reviewed, case_after, case_page
from annotation.review.topics import topic_brief_of, topics_adjudicate
from models.text.tokens import tokenize

PAGE_SIZE = 50
DECISIONS_SHOWN = 10
# N is for the next sentence.
VERSION_KEYS = ascii_uppercase[:13]


@project_page("annotation/review.html")
def queue(request: HttpRequest, project: Project) -> dict[str, Any]:
    cases = Paginator(project.cases.select_related("sentence"), PAGE_SIZE)
    decisions = project.annotations.filter(current=True, origin=Origin.ADJUDICATED).order_by("-pk")
    return {
        "page": cases.get_page(request.GET.get("page")),
        "first": project.cases.first(),
        "decisions": decisions.select_related("sentence", "author")[:DECISIONS_SHOWN],
        "jobs": jobs_to_show(project, [AnnotationJob.LABEL_ERRORS]),
    }


def _pieces(brief: Brief) -> list[tuple[int, int, str]]:
    """The sentence cut at every word and at the ends of every mark, so that the script never counts characters."""
    text = brief.sentence.content
    marks = [span[:2] for version in brief.versions for span in version.spans]
    edges = sorted({0, len(text), *(edge for part in (*tokenize(text), *marks) for edge in part)})
    return [(start, end, text[start:end]) for start, end in pairwise(edges)]


def _posted(request: HttpRequest, name: str, parse: Callable[[Any], Any]) -> Any:
    try:
        return parse(request.POST[name])
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise RefusedError("The decision did not arrive whole. Make it again.") from error


def _decide(request: HttpRequest, project: Project, brief: Reviewed, adjudicate: Callable[[], object]) -> HttpResponse:
    with showing_refusal(request):
        adjudicate()
        if following := case_after(project, brief.case):
            return redirect(case_page(following.kind), project.slug, following.sentence_id)
        return redirect("review", project.slug)
    return redirect(request.path)


def _surroundings(project: Project, brief: Reviewed) -> dict[str, Any]:
    following = case_after(project, brief.case)
    return {
        "brief": brief,
        "around": sentence_context(brief.sentence),
        "following": following if following != brief.case else None,
        "waiting": project.cases.count(),
    }


@project_page("annotation/case.html")
def case(request: HttpRequest, project: Project, pk: int) -> dict[str, Any] | HttpResponse:
    brief = brief_of(project, get_object_or_404(project.sentences, pk=pk))

    def adjudicate() -> None:
        spans, revision = (
            _posted(request, "spans", lambda given: list(json.loads(given))),
            _posted(request, "revision", int),
        )
        sentence_adjudicate(project, brief.sentence, spans=spans, by=user_of(request), revision=revision)

    if request.method == "POST":
        return _decide(request, project, brief, adjudicate)
    versions = [
        (VERSION_KEYS[number : number + 1], version, json.dumps(version.spans))
        for number, version in enumerate(brief.versions)
    ]
    shown = {"versions": versions, "pieces": _pieces(brief), "common": json.dumps(brief.common)}
    return _surroundings(project, brief) | shown


@project_page("annotation/topic_case.html")
def topic_case(request: HttpRequest, project: Project, pk: int) -> dict[str, Any] | HttpResponse:
    brief = topic_brief_of(project, get_object_or_404(project.sentences, pk=pk))

    def adjudicate() -> None:
        relevant, revision = request.POST.getlist("relevant"), _posted(request, "revision", int)
        topics_adjudicate(project, brief.sentence, relevant=relevant, by=user_of(request), revision=revision)

    return _decide(request, project, brief, adjudicate) if request.method == "POST" else _surroundings(project, brief)
