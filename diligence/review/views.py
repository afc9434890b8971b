"""The page of one contract, and what its script asks for."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.db.models import Q
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from annotation.activity.log import activity_record
from annotation.core.access import project_for, user_of
from annotation.core.views import form_checked, project_page
from annotation.errors import RefusedError
from annotation.labelling.labels import topic_or_404
from annotation.models import Document, Project, Role
from annotation.models.activity import Action
from diligence.records.filters import review_queue
from diligence.review import serializers
from diligence.review.clauses import clause_add, clause_decide, clause_undo
from diligence.review.panel import record_panel
from diligence.review.services import (
    ConflictError,
    contract_edit,
    contract_sign,
    contracts_assign,
    reviewers_of,
    value_verify,
)
from lexiscan.reading import ReadError
from lexiscan.reading.boxes import PageMap
from lexiscan.reading.display import page_picture, page_view
from lexiscan.values.standing import standing

MOST_PASSED = 300


def _document(request: HttpRequest, slug: str, pk: int) -> Document:
    return get_object_or_404(project_for(user_of(request), Role.REVIEWER, slug=slug).documents, pk=pk)


def _following(request: HttpRequest, document: Document) -> str | None:
    """The address of the next contract to review. It names those passed over, so that they do not come round again."""
    passed = [int(pk) for pk in re.findall(r"\d{1,18}", request.GET.get("passed", ""))]
    passed = [*passed, document.pk][-MOST_PASSED:]
    mine = Q(contract__assignee=user_of(request)) | Q(contract__assignee=None)
    teaching = request.GET.get("order") == "teaching"
    queue = review_queue(document.project, teaching=teaching).filter(mine).values_list("pk", flat=True)
    following = queue.exclude(pk__in=passed).first()
    if following is None:
        return None
    waiting = ",".join(map(str, queue.filter(pk__in=passed)))
    query = "&".join([f"passed={waiting}"] * bool(waiting) + ["order=teaching"] * teaching)
    return reverse("contract", args=[document.project.slug, following]) + f"?{query}" * bool(query)


def _panel(request: HttpRequest, document: Document) -> dict[str, Any]:
    seen = timezone.now().isoformat()
    panel = record_panel(document)
    return panel | {
        "project": document.project,
        "document": document,
        "reviewers": reviewers_of(document.project),
        "following": _following(request, document),
        "standing": standing(panel["record"], timezone.localdate()),
        "seen": seen,
    }


@project_page("diligence/contract.html")
def contract(request: HttpRequest, project: Project, pk: int) -> dict[str, Any]:
    document = get_object_or_404(project.documents.select_related("text"), pk=pk)
    context = _panel(request, document)
    if document.text:
        layout = document.text.layout
        pages = [[page["start"], page["end"]] for page in layout["pages"]] if layout["maps"] else []
        context["content"] = {"text": document.text.content, "pages": pages}
    return context | {"all_topics": project.labels.topics().order_by("name")}


def _clause_change(document: Document, by: User, *, action: str, revision: int, **given: int) -> None:
    with contract_edit(document, by=by, revision=revision, even_if_signed=True):
        if action == "add":
            topic = topic_or_404(document.project, given["topic"])
            clause_add(document, topic, start=given["start"], end=given["end"], by=by)
        elif (clause := document.clauses.filter(pk=given["clause"]).first()) is None:
            raise RefusedError("The contract was searched again meanwhile. These are its clauses now.")
        elif action == "undo":
            clause_undo(clause)
        else:
            clause_decide(clause, accept=action == "accept", by=by)


@require_POST
def change(request: HttpRequest, slug: str, pk: int) -> JsonResponse:
    """Saved or not, the answer holds the record as it is now."""
    document, user, problem = _document(request, slug, pk), user_of(request), ""
    try:
        match request.POST.get("about"):
            case "value":
                value_verify(document, by=user, **form_checked(request, serializers.ValueChangeSerializer))
            case "clause":
                _clause_change(document, user, **form_checked(request, serializers.ClauseChangeSerializer))
            case "sign-off":
                contract_sign(document, by=user, **form_checked(request, serializers.SignOffSerializer))
            case "assignee":
                given = form_checked(request, serializers.PageAssignmentSerializer)
                contracts_assign(document.project, [pk], given["assignee"], given["seen"])
    except (RefusedError, ConflictError) as error:
        problem = str(error)
    return JsonResponse(
        {"problem": problem, "panel": render_to_string("diligence/record.html", _panel(request, document))}
    )


def original(request: HttpRequest, slug: str, pk: int) -> FileResponse:
    document = _document(request, slug, pk)
    if not document.original:
        raise Http404
    with _showable():
        file = document.original.open("rb")
    activity_record(document.project, Action.EXPORT, f"Downloaded {document.name} (contract {pk}).")
    return FileResponse(file, as_attachment=True, filename=PurePosixPath(document.name).name)


@lru_cache(maxsize=1)
def _stored(name: str) -> bytes:
    """A reader asks for one file's pages one after another, and the store may be far away."""
    with default_storage.open(name) as file:
        return file.read()


@contextmanager
def _showable() -> Iterator[None]:
    try:
        yield
    except (ReadError, FileNotFoundError) as error:
        raise Http404 from error


def _page_map(document: Document, number: int) -> PageMap:
    maps = document.text.layout["maps"] if document.text else []
    if not 1 <= number <= len(maps):
        raise Http404
    return PageMap.from_json(maps[number - 1])


def words(request: HttpRequest, slug: str, pk: int, number: int) -> JsonResponse:
    document = _document(request, slug, pk)
    page_map, text = _page_map(document, number), document.text.content if document.text else ""
    with _showable():
        view = page_view(_stored(document.original.name), document.name, text, page_map, number - 1)
    return JsonResponse(vars(view))


def picture(request: HttpRequest, slug: str, pk: int, number: int) -> HttpResponse:
    document = _document(request, slug, pk)
    page_map = _page_map(document, number)
    with _showable():
        drawn = page_picture(_stored(document.original.name), document.name, page_map, number - 1)
    return HttpResponse(drawn, "image/jpeg")
