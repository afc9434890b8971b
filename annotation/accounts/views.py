"""Passwords, one's own account, and the site admin's list of people."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from annotation.accounts.links import link_holder, link_issue, link_remind, link_use, password_set
from annotation.accounts.people import everyone, user_update
from annotation.accounts.tokens import token_create, token_end
from annotation.core.access import require_site_admin, user_of
from annotation.core.views import page_of, showing_refusal

CHANGES: dict[str, dict[str, bool]] = {
    "promote": {"site_admin": True},
    "demote": {"site_admin": False},
    "close": {"active": False},
    "open": {"active": True},
}


@login_not_required
def welcome(request: HttpRequest, key: str) -> HttpResponse:
    user = link_holder(key)
    if user is None:
        return render(request, "registration/password.html", status=404)
    form = SetPasswordForm(user, request.POST or None)
    if form.is_valid():
        with showing_refusal(request):
            user = link_use(key, password=form.cleaned_data["new_password1"])
            login(request, user, backend=settings.AUTHENTICATION_BACKENDS[-1])
        return redirect("projects")
    return render(request, "registration/password.html", {"form": form})


@login_not_required
def forgotten(request: HttpRequest) -> HttpResponse:
    asked = request.method == "POST" and settings.SENDS_MAIL
    if asked:
        link_remind(request.POST.get("username", ""))
    return render(request, "registration/forgotten.html", {"sends_mail": settings.SENDS_MAIL, "asked": asked})


def password(request: HttpRequest) -> HttpResponse:
    form = PasswordChangeForm(user_of(request), request.POST or None)
    if form.is_valid():
        password_set(form.user, form.cleaned_data["new_password1"])
        update_session_auth_hash(request, form.user)
        messages.success(request, "The password is changed.")
        return redirect("account")
    return render(request, "registration/password.html", {"form": form})


def form_expired(request: HttpRequest, reason: str = "") -> HttpResponse:
    at = f" LexiScan's address is {settings.PUBLIC_URL}." if settings.PUBLIC_URL else ""
    text = f"Go back, reload the page and try again. Cookies must be allowed.{at}"
    return render(request, "message.html", {"title": "The form was not accepted", "text": text}, status=403)


def account(request: HttpRequest) -> HttpResponse:
    user, key = user_of(request), None
    if request.method == "POST":
        with showing_refusal(request):
            _, key = token_create(user, name=request.POST.get("name", ""))
    return render(request, "annotation/account.html", {"key": key, "tokens": user.api_tokens.all()})


@require_POST
def end_token(request: HttpRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(user_of(request).api_tokens, pk=pk)
    token_end(token)
    messages.success(request, f"The token “{token.name}” no longer works.")
    return redirect("account")


@require_safe
def people(request: HttpRequest) -> HttpResponse:
    require_site_admin(user_of(request))
    return _people_page(request)


def _people_page(request: HttpRequest, **more: Any) -> HttpResponse:
    return render(request, "annotation/people.html", {"page": page_of(request, everyone()), **more})


@require_POST
def change_person(request: HttpRequest, username: str) -> HttpResponse:
    admin = user_of(request)
    require_site_admin(admin)
    person, change = get_object_or_404(User, username=username), request.POST.get("change", "")
    with showing_refusal(request):
        if change == "link":
            return _people_page(request, link=link_issue(person, by=admin))
        user_update(person, **CHANGES.get(change, {}))
    return redirect("projects" if person == admin and not person.is_superuser else "people")
