import re
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.core.access import user_of
from annotation.core.views import page_of, project_page, showing_refusal
from annotation.models import Project, Role
from diligence.retention.impact import impact_of
from diligence.retention.services import (
    deletions_of,
    documents_chosen,
    documents_delete,
    project_delete,
    studio_give_up,
)

confirmation = project_page("diligence/delete.html", Role.ADMIN)


@confirmation
def delete_documents(request: HttpRequest, project: Project, pk: int | None = None) -> dict[str, Any] | HttpResponse:
    """One contract, or those that were ticked in the list."""
    ids = [pk] if pk else sorted({int(found) for found in re.findall(r"\d{1,18}", request.GET.get("ids", ""))})
    token = ",".join(map(str, ids))
    confirmed = request.POST.get("confirm") == token
    if not project.documents.filter(pk__in=ids).exists():
        if pk and not confirmed:
            raise Http404
        messages.info(request, "Those contracts are gone already." if ids else "Tick the contracts first.")
        return redirect("project-deletions" if ids else "contracts", project.slug)
    with showing_refusal(request):
        if not confirmed:
            return {"impact": impact_of(project, documents_chosen(project, ids)), "pk": pk, "token": token}
        documents_delete(project, ids, by=user_of(request))
    return redirect("project-deletions" if confirmed else "contracts", project.slug)


@confirmation
def delete_project(request: HttpRequest, project: Project) -> dict[str, Any] | HttpResponse:
    if request.POST.get("confirm", "").casefold().split() == project.name.casefold().split():
        with showing_refusal(request):
            project_delete(project, by=user_of(request))
        return redirect("deletions")
    if request.method == "POST":
        messages.error(request, "That is not the project's name, so nothing was deleted.")
    return {"impact": impact_of(project)}


@project_page("diligence/deletions.html", Role.ADMIN)
def of_project(request: HttpRequest, project: Project) -> dict[str, Any]:
    return {"page": page_of(request, project.deletions.select_related("by"))}


def of_site(request: HttpRequest) -> HttpResponse:
    listed = deletions_of(user_of(request)).select_related("by")
    return render(request, "diligence/deletions.html", {"page": page_of(request, listed)})


@require_POST
def give_up(request: HttpRequest, pk: int) -> HttpResponse:
    with showing_refusal(request):
        studio_give_up(get_object_or_404(deletions_of(user_of(request)), pk=pk))
    return redirect("deletions")
