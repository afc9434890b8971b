"""The list of projects, and a project's settings and labels."""

import re
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.core.access import projects_of, require_site_admin, user_of
from annotation.core.views import project_button, project_page, showing_refusal
from annotation.models import Kind, Label, Project, Role
from annotation.projects.services import (
    SETTINGS,
    FieldDetails,
    label_add,
    label_define,
    label_retire,
    project_create,
    project_update,
)
from lexiscan.fields.schema import OWN_TYPES

SECTIONS = {
    "Project": ["name", "date_order", "guidelines"],
    "Labelling": ["double_percent", "agreement_threshold"],
    "Choosing sentences": ["batch_size", "audit_percent"],
    "Retraining": ["retrain_after", "retrain_hours", "use_starter"],
}


class SettingsForm(forms.ModelForm[Project]):
    class Meta:
        model = Project
        fields = ["name", *SETTINGS]
        widgets = {"guidelines": forms.Textarea({"rows": 4})}

    def sections(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [(title, [self[name] for name in names]) for title, names in SECTIONS.items()]


def projects(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    if request.method == "POST":
        require_site_admin(user)
        with showing_refusal(request):
            return redirect("home", project_create(name=request.POST.get("name", ""), owner=user).slug)
    listed = projects_of(user).annotate(contracts=Count("documents")).order_by("slug")
    return render(request, "annotation/projects.html", {"projects": listed})


@project_page("annotation/settings.html", Role.ADMIN)
def settings(request: HttpRequest, project: Project) -> dict[str, Any] | HttpResponse:
    # The form writes on its instance, also what turns out to be wrong.
    form = SettingsForm(request.POST or None, instance=Project.objects.get(pk=project.pk), label_suffix="")
    if form.is_valid():
        with showing_refusal(request):
            project_update(project, **form.cleaned_data)
            messages.success(request, "The settings are saved.")
            return redirect(request.path)
    labels = project.labels.filter(kind=Kind.ENTITY).order_by("retired", "pk")
    return {"form": form, "labels": labels, "types": OWN_TYPES}


def _label(project: Project, pk: int) -> Label:
    return get_object_or_404(project.labels, kind=Kind.ENTITY, pk=pk)


def _details(request: HttpRequest) -> FieldDetails:
    """A default label's form, and the button that brings a label back, give no type."""
    if not (type_ := request.POST.get("type")):
        return {}
    choices = re.split("[;\n]", request.POST.get("choices", "")) if type_ == "choice" else []
    return {"type": type_, "single": request.POST.get("count") == "one", "choices": choices}


@project_button()
def add_label(request: HttpRequest, project: Project) -> str:
    name, definition = request.POST.get("name", ""), request.POST.get("definition", "")
    label = label_add(project, name=name, definition=definition, **_details(request))
    return f"{label.title} is one of the labels."


@project_button()
def define_label(request: HttpRequest, project: Project, pk: int) -> str:
    label = label_define(_label(project, pk), request.POST.get("definition", ""), **_details(request))
    return f"The definition of {label.title} is saved."


@project_button()
def retire_label(request: HttpRequest, project: Project, pk: int) -> str:
    label = _label(project, pk)
    label_retire(label)
    return f"{label.title} is retired. Its marks are kept, and return with it."
