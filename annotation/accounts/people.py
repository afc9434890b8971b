"""Accounts across all projects. Only a site admin changes these."""

import re
import secrets

from django.conf import settings
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import Prefetch, QuerySet

from annotation.accounts.credentials import (
    can_log_in,
    credentials_end,
    outsider_could_log_in,
    user_lock,
)
from annotation.accounts.leaving import work_release
from annotation.activity.log import activity_record
from annotation.errors import RefusedError
from annotation.models import Member, Project
from annotation.models.accounts import Identity
from annotation.models.activity import Action

USERNAME = re.compile(r"[^\W_][\w.@+'-]{0,149}")


def everyone() -> QuerySet[User]:
    memberships = Prefetch("memberships", Member.objects.select_related("project"))
    return User.objects.select_related("identity", "second_factor").prefetch_related(memberships).order_by("username")


def username_tidied(typed: str) -> str:
    """A name as it is stored. Word and phones curl apostrophes as they are typed."""
    return User.normalize_username(typed.strip()).replace("’", "'")


def user_find(username: str) -> User | None:
    return User.objects.filter(username__iexact=username_tidied(username)).first()


def open_account_require(user: User) -> None:
    if not user.is_active:
        raise RefusedError(f"The account of {user.username} is closed. A site admin can open it again.")


def user_named(username: str) -> User:
    if user := user_find(username):
        return user
    raise RefusedError(f"There is no user called {username}. `lexiscan serve` creates the first admin.")


def user_create(username: str) -> User:
    """Create an account that nobody can log in to until they use a password link or single sign-on."""
    user = User(username=username_tidied(username))
    if not USERNAME.fullmatch(user.username):
        raise RefusedError(
            "A username starts with a letter or a digit, has at most 150 characters, "
            "and holds only letters, digits and @ . + - _ ' with no spaces."
        )
    user.set_unusable_password()
    try:
        user.save()
    except IntegrityError as error:
        raise RefusedError(f"Someone else has just invited {user.username}. Try again.") from error
    return user


@transaction.atomic
def user_update(user: User, *, site_admin: bool | None = None, active: bool | None = None) -> None:
    """Give or take the site admin's role, and close or open the account."""
    admins = list(User.objects.select_for_update(no_key=True).filter(is_superuser=True, is_active=True).order_by("pk"))
    # One who was only invited cannot log in, and so could not take over.
    others = [admin for admin in admins if admin != user and can_log_in(admin)]
    if False in (site_admin, active) and user in admins and not others:
        raise RefusedError(f"{user.username} is the last site admin. Make someone else one first.")
    user_lock(user)
    user.refresh_from_db()
    had_every_project = user.is_superuser
    if site_admin and not had_every_project and outsider_could_log_in(user, None):
        credentials_end(user)
        said = f"Ended the password and tokens of {user.username}, which a project's admin could have set."
        activity_record(None, Action.ACCOUNT, said)
    if site_admin not in (None, user.is_superuser):
        user.is_superuser = not user.is_superuser
        said = "Made {} a site admin." if site_admin else "Took the site admin's role from {}."
        activity_record(None, Action.ACCOUNT, said.format(user.username))
    if active not in (None, user.is_active):
        user.is_active = not user.is_active
        activity_record(None, Action.ACCOUNT, f"{'Opened' if active else 'Closed'} the account of {user.username}.")
    if not user.is_active:
        # Or else opening the account again would bring its old sessions and tokens back.
        credentials_end(user)
        user.invitations.all().delete()
        Identity.objects.filter(user=user).delete()
    user.save()
    roles = dict(user.memberships.values_list("project", "role"))
    for project in Project.objects.all() if had_every_project else Project.objects.filter(pk__in=roles):
        if not user.is_active or (had_every_project and not user.is_superuser):
            work_release(project, user, role=roles.get(project.pk) if user.is_active else None)


def first_admin_create() -> tuple[User, str] | None:
    """On an installation with passwords and no site admin, create one and return it with its password."""
    if not settings.PASSWORDS or User.objects.filter(is_superuser=True).exists():
        return None
    # A member who happens to be called "admin" must not become the site's.
    username = f"admin-{secrets.token_hex(2)}" if user_find("admin") else "admin"
    password = secrets.token_urlsafe(12)
    return User.objects.create_superuser(username, password=password), password
