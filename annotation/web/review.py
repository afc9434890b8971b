"""The review queue, and the page on which one sentence is decided."""

import json
from itertools import pairwise
from string import ascii_uppercase
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotation.errors import RefusedError
from annotation.models import Origin, Project
from annotation.projects.access import user_of
from annotation.review.decisions import Brief, brief_of, case_after, sentence_adjudicate
from annotation.studio.screen import sentence_context
from annotation.web.base import project_page
from annotation.web.jobs import jobs_to_show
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
        "jobs": jobs_to_show(project, ["doubts"]),
    }


def _pieces(brief: Brief) -> list[tuple[int, int, str]]:
    """The sentence cut at every word and at the ends of every mark, so that the script never counts characters."""
    text = brief.sentence.content
    marks = [span[:2] for version in brief.versions for span in version.spans]
    edges = sorted({0, len(text), *(edge for part in (*tokenize(text), *marks) for edge in part)})
    return [(start, end, text[start:end]) for start, end in pairwise(edges)]


def _decision(request: HttpRequest) -> dict[str, Any]:
    try:
        return {"spans": list(json.loads(request.POST["spans"])), "revision": int(request.POST["revision"])}
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise RefusedError("The decision did not arrive whole. Make it again.") from error


@project_page("annotation/case.html")
def case(request: HttpRequest, project: Project, pk: int) -> dict[str, Any] | HttpResponse:
    brief = brief_of(project, get_object_or_404(project.sentences, pk=pk))
    if request.method == "POST":
        try:
            sentence_adjudicate(project, brief.sentence, by=user_of(request), **_decision(request))
        except RefusedError as error:
            messages.error(request, str(error))
            return redirect(request.path)
        following = case_after(project, brief.case)
        return redirect("case", project.slug, following.sentence_id) if following else redirect("review", project.slug)
    following = case_after(project, brief.case)
    versions = [
        (VERSION_KEYS[number : number + 1], version, json.dumps(version.spans))
        for number, version in enumerate(brief.versions)
    ]
    return {
        "brief": brief,
        "around": sentence_context(brief.sentence),
        "versions": versions,
        "pieces": _pieces(brief),
        "common": json.dumps(brief.common),
        "following": following if following != brief.case else None,
        "waiting": project.cases.count(),
    }
