"""Invitations and password resets.

A link opens the whole account. So an admin sees one only while they run every project that the account is in, and that
is checked again when the link is used.
"""

import logging
import secrets
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import urlsplit

from axes.utils import reset as lockout_end
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.mail import send_mail
from django.core.validators import validate_email
from django.db import transaction
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from annotation.activity.log import activity_record, current_request
from annotation.core.access import projects_run_by
from annotation.errors import RefusedError
from annotation.models import Project
from annotation.models.accounts import PasswordLink, digest_of
from annotation.models.activity import Action

logger = logging.getLogger(__name__)

LASTS = timedelta(days=7)
REMIND_AT_MOST_EVERY = timedelta(minutes=5)
USUAL_ADDRESS = "http://127.0.0.1:8000"


class AccountElsewhereError(RefusedError, PermissionDenied):
    """Pages show it as any refusal, and the API answers 403."""


@dataclass(frozen=True)
class Link:
    username: str
    url: str | None
    """None if the one who asked for it may not see it."""
    mailed: bool

    @property
    def local_only(self) -> bool:
        return urlsplit(self.url or "").hostname in ("localhost", "127.0.0.1", "::1")


def public_url(path: str) -> str:
    """The address at which colleagues reach a page."""
    request = current_request()
    if settings.PUBLIC_URL or request is None:
        return (settings.PUBLIC_URL or USUAL_ADDRESS) + path
    return request.build_absolute_uri(path)


def can_mail(user: User) -> bool:
    """Mail goes to the username and nowhere else: an address that an admin could set would be a way in."""
    try:
        validate_email(user.username)
    except ValidationError:
        return False
    return settings.SENDS_MAIL


def may_see_link(admin: User | None, user: User) -> bool:
    """None stands for the command line."""
    if admin is None or (admin.is_active and admin.is_superuser):
        return True
    theirs = user.memberships.all()
    elsewhere = user.is_superuser or theirs.exclude(project__in=projects_run_by(admin)).exists()
    return admin.is_active and theirs.exists() and not elsewhere


def link_issue(user: User, *, by: User | None, project: Project | None = None) -> Link:
    """Make a link in the place of any earlier ones, and mail it if that is possible."""
    if user == by:
        raise RefusedError("Change your own password on your account page.")
    if not user.is_active:
        raise RefusedError(f"The account of {user.username} is closed. A site admin can open it again.")
    shown = may_see_link(by, user)
    if not shown and not can_mail(user):
        raise AccountElsewhereError(f"{user.username} has access to projects that you do not run. Ask a site admin.")
    with transaction.atomic():
        user.password_links.all().delete()
        url = _link_create(user, shown_to=by if shown else None)
        activity_record(project, Action.MEMBERS, f"Made a password link for {user.username}.")
    mailed = can_mail(user) and _link_mail(user, url)
    if not shown and not mailed:
        raise RefusedError("The mail server did not take the message. Try again, or ask a site admin for a link.")
    return Link(user.username, url if shown else None, mailed)


def link_remind(username: str) -> None:
    """For someone who forgot their password. It tells nobody whether the account exists."""
    user = User.objects.filter(username__iexact=username.strip(), is_active=True).first()
    lately = timezone.now() - REMIND_AT_MOST_EVERY
    if user and can_mail(user) and not user.password_links.filter(shown_to=None, created_at__gt=lately).exists():
        _link_mail(user, _link_create(user, shown_to=None))


def _link_create(user: User, *, shown_to: User | None) -> str:
    key = secrets.token_urlsafe(32)
    PasswordLink.objects.create(user=user, digest=digest_of(key), shown_to=shown_to)
    return public_url(reverse("welcome", args=[key]))


def _link_mail(user: User, url: str) -> bool:
    invited = not user.has_usable_password()
    subject = "You are invited to LexiScan" if invited else "Choose a new password for LexiScan"
    body = render_to_string("registration/link.txt", {"username": user.username, "url": url, "invited": invited})
    try:
        send_mail(subject, body, None, [user.username])
    except OSError:
        logger.exception("The mail server did not take a password link.")
        return False
    return True


def link_holder(key: str) -> User | None:
    """The account that the link opens, if it still works."""
    fresh = PasswordLink.objects.filter(created_at__gt=timezone.now() - LASTS, user__is_active=True)
    link = fresh.filter(digest=digest_of(key)).first()
    return link.user if link and may_see_link(link.shown_to, link.user) else None


@transaction.atomic
def link_use(key: str, *, password: str) -> User:
    user = link_holder(key)
    if user is None or not PasswordLink.objects.filter(digest=digest_of(key)).delete()[0]:
        raise RefusedError("This link no longer works.")
    password_set(user, password)
    return user


@transaction.atomic
def password_set(user: User, password: str) -> None:
    """Whoever had the account before loses it: their sessions, their tokens and their links."""
    user.set_password(password)
    user.save(update_fields=["password"])
    user.password_links.all().delete()
    user.api_tokens.all().delete()
    lockout_end(username=user.username)
    activity_record(None, Action.ACCOUNT, f"Chose a new password for {user.username}.", by=user)
