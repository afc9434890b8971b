"""API tokens. A token can do what its user can, and is shown once."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotation.activity.log import activity_record
from annotation.errors import RefusedError
from annotation.models.accounts import ApiToken, digest_of
from annotation.models.activity import Action

MOST_TOKENS = 100
NOTE_USE_EVERY = timedelta(minutes=5)


@transaction.atomic
def token_create(user: User, *, name: str) -> tuple[ApiToken, str]:
    """Returns the row and the key."""
    name = name.strip()
    if not (0 < len(name) <= 100 and name.isprintable()):
        raise RefusedError("Give the token a name of at most 100 letters that says which program uses it.")
    if user.api_tokens.count() >= MOST_TOKENS:
        raise RefusedError(f"An account can have at most {MOST_TOKENS} tokens. End one that is no longer used.")
    key = f"lxs_{secrets.token_hex(24)}"
    token = ApiToken.objects.create(user=user, name=name, digest=digest_of(key), ending=key[-4:])
    activity_record(None, Action.ACCOUNT, f"Made the API token “{name}” for {user.username}.")
    return token, key


@transaction.atomic
def token_end(token: ApiToken) -> None:
    token.delete()
    activity_record(None, Action.ACCOUNT, f"Ended the API token “{token.name}” of {token.user.username}.")


def token_use(key: str) -> ApiToken | None:
    token = ApiToken.objects.select_related("user").filter(digest=digest_of(key), user__is_active=True).first()
    now = timezone.now()
    if token and (token.used_at is None or token.used_at < now - NOTE_USE_EVERY):
        ApiToken.objects.filter(pk=token.pk).update(used_at=now)
    return token
