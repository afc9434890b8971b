"""One's own account, and the site admin's list of people."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from annotation.accounts.credentials import can_log_in, password_set
from annotation.accounts.forms import CodeForm
from annotation.accounts.keys import new_salt
from annotation.accounts.links import link_issue
from annotation.accounts.people import everyone, user_update
from annotation.accounts.tokens import token_create, token_end
from annotation.accounts.two_factor import Enrolment, second_factor_add, second_factor_check, second_factor_end
from annotation.core.access import require_site_admin, user_of
from annotation.core.views import page_of, showing_refusal

CHANGES: dict[str, dict[str, bool]] = {
    "promote": {"site_admin": True},
    "demote": {"site_admin": False},
    "close": {"active": False},
    "open": {"active": True},
}


def _has_password(user: User) -> bool:
    return settings.PASSWORDS and user.has_usable_password()


def password(request: HttpRequest) -> HttpResponse:
    if not _has_password(user_of(request)):
        return redirect("account")
    form = PasswordChangeForm(user_of(request), request.POST or None)
    if form.is_valid():
        password_set(form.user, form.cleaned_data["new_password1"])
        update_session_auth_hash(request, form.user)
        messages.success(request, "The password is changed.")
        return redirect("account")
    return render(request, "registration/password.html", {"form": form})


def two_factor(request: HttpRequest) -> HttpResponse:
    """Turn two-factor login on or off. Either needs the password and a code."""
    user = user_of(request)
    if not _has_password(user):
        return redirect("account")
    form = CodeForm(request, password_of=user)
    turning_on = "salt" in request.POST if request.POST else not hasattr(user, "second_factor")
    enrolment = Enrolment(user, request.POST.get("salt") or new_salt()) if turning_on else None
    if form.is_valid():
        with showing_refusal(request):
            if enrolment:
                second_factor_add(enrolment, form.cleaned_data["code"], session_key=request.session.session_key)
                return render(request, "registration/recovery_codes.html", {"codes": enrolment.recovery_codes})
            if hasattr(user, "second_factor"):
                second_factor_check(user, form.cleaned_data["code"])
                second_factor_end(user)
            messages.success(request, "Two-factor login is off.")
            return redirect("account")
    return render(request, "registration/two_factor.html", {"form": form, "enrolment": enrolment})


def account(request: HttpRequest) -> HttpResponse:
    user, key = user_of(request), None
    if request.method == "POST":
        with showing_refusal(request):
            _, key = token_create(user, name=request.POST.get("name", ""))
    shown = {"key": key, "tokens": user.api_tokens.all(), "has_password": _has_password(user)}
    return render(request, "annotation/account.html", shown)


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
    shown = {"page": page_of(request, everyone()), "passwords": settings.PASSWORDS, **more}
    return render(request, "annotation/people.html", shown)


@require_POST
def change_person(request: HttpRequest, username: str) -> HttpResponse:
    admin = user_of(request)
    require_site_admin(admin)
    person, change = get_object_or_404(User, username=username), request.POST.get("change", "")
    with showing_refusal(request):
        if change == "link":
            link = link_issue(person, by=admin, replacing=request.POST.get("replacing", ""))
            return _people_page(request, link=link)
        if change == "end-two-factor" and person != admin:
            second_factor_end(person)
        user_update(person, **CHANGES.get(change, {}))
        if change == "promote" and settings.PASSWORDS and person.is_active and not can_log_in(person):
            messages.info(request, f"{person.username} is a site admin, and must choose a new password to log in.")
            return _people_page(request, link=link_issue(person, by=admin))
    return redirect("projects" if person == admin and not person.is_superuser else "people")
