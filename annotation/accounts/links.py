"""Links at which a password is chosen: for a newcomer, for a forgotten password, and to accept a waiting role.

A link opens the whole account. So an admin sees one only while they run every project that the account is in, and that
is checked again when the link is used. The link for a waiting role is always shown, but then asks for the old password.
"""

import logging
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.mail import send_mail
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from annotation.accounts.credentials import holder_disown, password_origin_set, password_set, runs, user_lock
from annotation.accounts.keys import key_from, new_salt
from annotation.accounts.people import open_account_require, user_find
from annotation.activity.log import activity_record, current_request
from annotation.core.access import projects_run_by
from annotation.errors import RefusedError
from annotation.models import Project
from annotation.models.accounts import PasswordLink, digest_of
from annotation.models.activity import Action

logger = logging.getLogger(__name__)

LASTS = timedelta(days=7)
MAIL_AT_MOST_EVERY = timedelta(minutes=5)
USUAL_ADDRESS = "http://127.0.0.1:8000"


class AccountElsewhereError(RefusedError, PermissionDenied):
    """Pages show it as any refusal, and the API answers 403."""


@dataclass(frozen=True)
class Link:
    """A link as its maker is told of it."""

    id: int
    username: str
    url: str | None
    """None if the one who asked for it may not see it."""
    mailed: bool
    for_waiting_role: bool

    @property
    def local_only(self) -> bool:
        return urlsplit(self.url or "").hostname in ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class OpenedLink:
    """A link that works, as it was just opened."""

    row: PasswordLink
    seen_by: User | None
    """The admin who could be the one opening it."""
    asks_old_password: bool


def public_url(path: str) -> str:
    """The address at which colleagues reach a page."""
    request = current_request()
    if settings.PUBLIC_URL or request is None:
        return (settings.PUBLIC_URL or USUAL_ADDRESS) + path
    return request.build_absolute_uri(path)


def can_mail(user: User) -> bool:
    """Whether links can be mailed. They go to the username only: an address that an admin could set is a way in."""
    try:
        validate_email(user.username)
    except ValidationError:
        return False
    return settings.SENDS_MAIL


def may_see_link(admin: User | None, user: User) -> bool:
    """Whether the admin has all the access that the account has. None stands for the command line."""
    if admin is None or runs(admin, None):
        return True
    run = projects_run_by(admin)
    here = user.memberships.exists() or user.invitations.filter(project__in=run).exists()
    elsewhere = user.is_superuser or user.memberships.exclude(project__in=run).exists()
    return admin.is_active and here and not elsewhere


def _fresh_links() -> QuerySet[PasswordLink]:
    return PasswordLink.objects.filter(created_at__gt=timezone.now() - LASTS, user__is_active=True)


def link_issue(user: User, *, by: User | None, project: Project | None = None, replacing: str = "") -> Link:
    """Make a link in the place of earlier ones, and mail it if that is possible.

    A browser that asks twice gets the same link twice, unless it names that link's id as `replacing`.
    """
    if not settings.PASSWORDS:
        raise RefusedError("Passwords are turned off here. People log in by single sign-on.")
    if user == by:
        raise RefusedError("Change your own password on your account page.")
    open_account_require(user)
    with transaction.atomic():
        user = user_lock(user)
        invitation = user.invitations.filter(project=project).first() if project else None
        shown = invitation is not None or may_see_link(by, user)
        if not shown and not can_mail(user):
            raise AccountElsewhereError(
                f"{user.username} has access to projects that you do not run. Ask a site admin."
            )
        row = _made_in_this_browser(user, invitation=invitation, shown_to=by if shown else None)
        if row and str(row.pk) != replacing:
            key = key_from(row.salt)
        else:
            user.password_links.filter(invitation=invitation).delete()
            row, key = _link_create(user, invitation=invitation, shown_to=by if shown else None)
            activity_record(project, Action.MEMBERS, f"Made a password link for {user.username}.")
        row.created_at = timezone.now()
        mail_now = can_mail(user) and not (row.mailed_at and row.mailed_at > row.created_at - MAIL_AT_MOST_EVERY)
        if mail_now:
            row.mailed_at = row.created_at
        row.save()
    mailed = _link_mail(row, key) if mail_now else row.mailed_at is not None
    if not shown and not mailed:
        raise RefusedError("The mail server did not take the message. Try again, or ask a site admin for a link.")
    return Link(row.pk, user.username, _url_of(key) if shown else None, mailed, invitation is not None)


def has_link_from_elsewhere(user: User, project: Project) -> bool:
    """Whether `link_issue` would end a working link, rather than show it again."""
    links = _fresh_links().filter(user=user, invitation=user.invitations.filter(project=project).first())
    return any(_works(row) and digest_of(key_from(row.salt)) != row.digest for row in links)


def _made_in_this_browser(user: User, **details: object) -> PasswordLink | None:
    links = _fresh_links().filter(user=user, **details)
    return next((row for row in links if digest_of(key_from(row.salt)) == row.digest), None)


def link_remind(username: str) -> None:
    """Mail a link to someone who forgot their password. It tells nobody whether the account exists."""
    user = user_find(username)
    if user is None or not user.is_active or not can_mail(user):
        return
    with transaction.atomic():
        lately = timezone.now() - MAIL_AT_MOST_EVERY
        if user_lock(user).password_links.filter(shown_to=None, created_at__gt=lately).exists():
            return
        row, key = _link_create(user)
    _link_mail(row, key)


def _link_create(user: User, **details: object) -> tuple[PasswordLink, str]:
    salt = new_salt()
    key = key_from(salt)
    return PasswordLink.objects.create(user=user, salt=salt, digest=digest_of(key), **details), key


def _url_of(key: str) -> str:
    return public_url(reverse("welcome", args=[key]))


def _mail_proof(key: str) -> str:
    """Only the mailed copy of a link has this, so it shows that the mailbox's owner opened it, not the admin."""
    return salted_hmac("lexiscan.mailed-links", key, algorithm="sha256").hexdigest()[:32]


def _link_mail(row: PasswordLink, key: str) -> bool:
    user, url = row.user, f"{_url_of(key)}?mail={_mail_proof(key)}"
    invited = row.invitation is not None or not user.has_usable_password()
    subject = "You are invited to LexiScan" if invited else "Choose a new password for LexiScan"
    body = render_to_string("registration/link.txt", {"username": user.username, "url": url, "invited": invited})
    try:
        send_mail(subject, body, None, [user.username])
    except OSError:
        logger.exception("The mail server did not take a password link.")
        PasswordLink.objects.filter(pk=row.pk).update(mailed_at=None)
        return False
    return True


def _works(row: PasswordLink) -> bool:
    if row.invitation and row.shown_to:
        return not row.invitation.project.deleted and runs(row.shown_to, row.invitation.project)
    return may_see_link(row.shown_to, row.user)


def link_open(key: str, proof: str = "") -> OpenedLink | None:
    """The link that has this key, if it still works."""
    row = _fresh_links().filter(digest=digest_of(key)).first()
    if row is None or not settings.PASSWORDS:
        return None
    if constant_time_compare(proof, _mail_proof(key)):
        return OpenedLink(row, None, asks_old_password=False)
    return OpenedLink(row, row.shown_to, not may_see_link(row.shown_to, row.user)) if _works(row) else None


@transaction.atomic
def link_use(key: str, proof: str = "", *, password: str, knows_old_password: bool = False) -> User:
    """Set the password of the link's account, and give it the roles that waited for that."""
    if link := link_open(key, proof):
        user_lock(link.row.user)
        link = link_open(key, proof)
    if link is None or (link.asks_old_password and not knows_old_password):
        raise RefusedError("This link no longer works.")
    user = link.row.user
    link.row.delete()
    if not knows_old_password:
        holder_disown(user)
    password_set(user, password)
    password_origin_set(user, link.seen_by)
    return user
