"""People: who belongs to a project, and how they first get in."""

import secrets
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.db import transaction
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode
from rest_framework.authtoken.models import Token

from annotation.errors import RefusedError
from annotation.models import Member, Project, Role


@dataclass(frozen=True)
class Welcome:
    member: Member
    path: str | None
    """Where a new user chooses a password. Never given for an existing account, which it would hand over."""


@transaction.atomic
def member_add(project: Project, *, username: str, role: str = Role.ANNOTATOR) -> Welcome:
    """Give a person a role, creating the account if there is none."""
    if role not in Role.values:
        raise RefusedError(f"The role must be one of {', '.join(Role.values)}.")
    user = User.objects.filter(username__iexact=username.strip()).first()
    path = None
    if user is None:
        user = User(username=username.strip())
        user.set_unusable_password()
        try:
            user.full_clean()
        except ValidationError as error:
            raise RefusedError(" ".join(error.messages)) from error
        user.save()
        path = welcome_path(user)
    member, _ = Member.objects.update_or_create(project=project, user=user, defaults={"role": role})
    return Welcome(member, path)


def member_remove(project: Project, *, username: str) -> None:
    """End the person's access. What they labelled stays."""
    removed, _ = project.members.filter(user__username__iexact=username).delete()
    if not removed:
        raise RefusedError(f"{username} is not a member of {project.slug}.")


def welcome_path(user: User) -> str:
    return reverse(
        "welcome", args=[urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user)]
    )


def first_admin_create() -> tuple[User, str] | None:
    """On an installation with no site admin, create one and return it with its password."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    # A member who happens to be called "admin" must not become the site's.
    username = (
        "admin" if not User.objects.filter(username__iexact="admin").exists() else f"admin-{secrets.token_hex(2)}"
    )
    password = secrets.token_urlsafe(12)
    return User.objects.create_superuser(username, password=password), password


@transaction.atomic
def token_of(user: User, *, renew: bool = False) -> str:
    if renew:
        Token.objects.filter(user=user).delete()
    return Token.objects.get_or_create(user=user)[0].key
