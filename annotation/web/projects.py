"""Pages for projects, their settings, labels and people."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.errors import RefusedError
from annotation.models import Project, Role, TaskState
from annotation.projects.access import projects_of, require_site_admin, user_of
from annotation.projects.members import member_add, member_remove, token_of, welcome_path
from annotation.projects.services import SETTINGS, label_add, label_retire, project_create, project_update
from annotation.web.base import project_button, project_page


class SettingsForm(forms.ModelForm[Project]):
    class Meta:
        model = Project
        fields = SETTINGS
        widgets = {"guidelines": forms.Textarea({"rows": 5})}


def projects(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    if request.method == "POST":
        require_site_admin(user)
        try:
            return redirect("home", project_create(name=request.POST.get("name", ""), owner=user).slug)
        except RefusedError as error:
            messages.error(request, str(error))
    listed = projects_of(user).annotate(contracts=Count("documents")).order_by("slug")
    return render(request, "annotation/projects.html", {"projects": listed})


def account(request: HttpRequest) -> HttpResponse:
    token = token_of(user_of(request), renew=True) if request.method == "POST" else None
    return render(request, "annotation/account.html", {"token": token})


@project_page("annotation/settings.html", Role.ADMIN)
def settings(request: HttpRequest, project: Project) -> dict[str, Any] | HttpResponse:
    form = SettingsForm(request.POST or None, instance=project)
    if form.is_valid():
        project_update(project, **form.cleaned_data)
        messages.success(request, "The settings are saved.")
        return redirect(request.path)
    return {"form": form}


@project_button()
def add_label(request: HttpRequest, project: Project) -> str:
    label = label_add(project, name=request.POST.get("name", ""), definition=request.POST.get("definition", ""))
    return f"{label.title} is one of the labels."


@project_button()
def retire_label(request: HttpRequest, project: Project, pk: int) -> str:
    label = get_object_or_404(project.labels, pk=pk)
    label_retire(label)
    return f"{label.title} is retired. Its marks are kept, and adding it again brings them back."


@project_page("annotation/team.html", Role.ADMIN)
def team(request: HttpRequest, project: Project) -> dict[str, Any]:
    done = Q(user__tasks__project=project, user__tasks__state=TaskState.DONE)
    members = project.members.select_related("user").annotate(labelled=Count("user__tasks", filter=done)).order_by("id")
    return {"members": members, "roles": Role.choices}


def _send_this(request: HttpRequest, username: str, path: str) -> str:
    return f"Send {username} this link to choose a password. It works once, within seven days: " + (
        request.build_absolute_uri(path)
    )


@project_button()
def add_member(request: HttpRequest, project: Project) -> str:
    welcome = member_add(project, username=request.POST.get("username", ""), role=request.POST.get("role", ""))
    username = welcome.member.user.username
    if welcome.path:
        return _send_this(request, username, welcome.path)
    return f"{username} already has an account, and is now {welcome.member.role} here."


@project_button()
def remove_member(request: HttpRequest, project: Project, username: str) -> str:
    member_remove(project, username=username)
    return f"{username} no longer has access. What they labelled is kept."


@project_button()
def password_link(request: HttpRequest, project: Project, username: str) -> str:
    # The link opens the account, and with it every project of that person's.
    require_site_admin(user_of(request))
    member = get_object_or_404(project.members, user__username=username)
    return _send_this(request, username, welcome_path(member.user))
