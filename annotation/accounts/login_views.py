"""The ways in: a password with its second factor, a password link, and single sign-on."""

import time
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render, resolve_url
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_safe

from annotation.accounts.forms import CodeForm, LinkForm, LoginForm
from annotation.accounts.links import link_open, link_remind, link_use
from annotation.accounts.single_sign_on import sign_on_begin, sign_on_finish
from annotation.accounts.two_factor import second_factor_check
from annotation.core.views import showing_refusal
from annotation.models.accounts import SecondFactor

SECONDS_FOR_THE_CODE = 600
# So that someone whom the provider has shut out is soon shut out here too.
SIGN_ON_LASTS = timedelta(hours=12)
FEW_RECOVERY_CODES = 2


def _password_accepted(request: HttpRequest, user: User, then: str) -> HttpResponse:
    """Log in, or ask for the second factor first. Until that is given, the browser is a stranger to every page."""
    if not SecondFactor.objects.filter(user=user).exists():
        login(request, user, backend=settings.PASSWORD_BACKEND)
        return redirect(then)
    request.session.flush()
    request.session["awaiting_code"] = {
        "user": user.pk,
        "hash": user.get_session_auth_hash(),
        "until": time.time() + SECONDS_FOR_THE_CODE,
        "then": then,
    }
    return redirect("login-code")


class Login(auth.LoginView):
    authentication_form = LoginForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        ways = {"passwords": settings.PASSWORDS, "single_sign_on": bool(settings.OIDC_ISSUER)}
        return super().get_context_data(**kwargs, **ways)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        return _password_accepted(self.request, form.get_user(), self.get_success_url())


@login_not_required
def login_code(request: HttpRequest) -> HttpResponse:
    awaited = request.session.get("awaiting_code")
    user = User.objects.filter(pk=awaited["user"], is_active=True).first() if awaited else None
    if not (awaited and user and awaited["hash"] == user.get_session_auth_hash() and time.time() < awaited["until"]):
        return redirect("projects" if request.user.is_authenticated else "login")
    form = CodeForm(request)
    if form.is_valid():
        with showing_refusal(request):
            second_factor_check(user, form.cleaned_data["code"])
            del request.session["awaiting_code"]
            login(request, user, backend=settings.PASSWORD_BACKEND)
            if len(user.second_factor.recovery_digests) <= FEW_RECOVERY_CODES:
                messages.warning(request, "Few recovery codes are left. Set up two-factor login again for new ones.")
            return redirect(awaited["then"])
    return render(request, "registration/code.html", {"form": form})


@login_not_required
def welcome(request: HttpRequest, key: str) -> HttpResponse:
    proof = request.GET.get("mail", "")
    link = link_open(key, proof)
    if link is None:
        return render(request, "registration/password.html", status=404)
    form = LinkForm(request, link)
    if form.is_valid():
        with showing_refusal(request):
            password = form.cleaned_data["new_password1"]
            user = link_use(key, proof, password=password, knows_old_password=link.asks_old_password)
            return _password_accepted(request, user, resolve_url("projects"))
        return redirect("login")
    return render(request, "registration/password.html", {"form": form, "invitation": link.row.invitation})


@login_not_required
def forgotten(request: HttpRequest) -> HttpResponse:
    if not settings.PASSWORDS:
        return redirect("login")
    asked = request.method == "POST" and settings.SENDS_MAIL
    if asked:
        link_remind(request.POST.get("username", ""))
    return render(request, "registration/forgotten.html", {"sends_mail": settings.SENDS_MAIL, "asked": asked})


@login_not_required
@require_safe
def sign_on(request: HttpRequest) -> HttpResponse:
    if settings.OIDC_ISSUER:
        then = request.GET.get("next", "")
        is_ours = then.startswith("/") and url_has_allowed_host_and_scheme(then, None)
        request.session["after_sign_on"] = then if is_ours else resolve_url("projects")
        with showing_refusal(request):
            return sign_on_begin(request)
    return redirect("login")


@login_not_required
@require_safe
def sign_on_callback(request: HttpRequest) -> HttpResponse:
    if settings.OIDC_ISSUER:
        then = request.session.pop("after_sign_on", "projects")
        with showing_refusal(request):
            login(request, sign_on_finish(request), backend=settings.OIDC_BACKEND)
            request.session.set_expiry(SIGN_ON_LASTS)
            return redirect(then)
    return redirect("login")


def form_expired(request: HttpRequest, reason: str = "") -> HttpResponse:
    at = f" LexiScan's address is {settings.PUBLIC_URL}." if settings.PUBLIC_URL else ""
    text = f"Go back, reload the page and try again. Cookies must be allowed.{at}"
    return render(request, "message.html", {"title": "The form was not accepted", "text": text}, status=403)
