from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.core.access import user_of
from annotation.core.views import page_of, project_page, showing_refusal
from annotation.models import Project, Role
from diligence.retention.impact import impact_of
from diligence.retention.services import deletions_of, documents_delete, project_delete, studio_give_up

confirmation = project_page("diligence/delete.html", Role.ADMIN)


@confirmation
def delete_document(request: HttpRequest, project: Project, pk: int) -> dict[str, Any] | HttpResponse:
    get_object_or_404(project.documents, pk=pk)
    if request.POST.get("confirm") == str(pk):
        with showing_refusal(request):
            documents_delete(project, [pk], by=user_of(request))
        return redirect("project-deletions", project.slug)
    return {"impact": impact_of(project, project.documents.filter(pk=pk)), "pk": pk}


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
