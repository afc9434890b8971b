"""API tokens. A token can do what its user can, and is shown once."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotation.accounts.credentials import user_lock
from annotation.accounts.keys import key_from, new_salt
from annotation.activity.log import activity_record
from annotation.errors import RefusedError
from annotation.models.accounts import ApiToken, digest_of
from annotation.models.activity import Action

MOST_TOKENS = 100
NOTE_USE_EVERY = timedelta(minutes=5)


@transaction.atomic
def token_create(user: User, *, name: str) -> tuple[ApiToken, str]:
    """Make a token, and return it with its key. A browser that asks twice for one name gets the same token twice."""
    name = name.strip()
    if not (0 < len(name) <= 100 and name.isprintable()):
        raise RefusedError("Give the token a name of at most 100 letters that says which program uses it.")
    # A request that was under way while the password changed must not leave a token behind.
    if user_lock(user).password != user.password:
        raise RefusedError("The account's password has just changed. Log in again.")
    for token in user.api_tokens.filter(name=name):
        if digest_of(key := _key_of(token.salt)) == token.digest:
            return token, key
    if user.api_tokens.count() >= MOST_TOKENS:
        raise RefusedError(f"An account can have at most {MOST_TOKENS} tokens. End one that is no longer used.")
    salt = new_salt()
    key = _key_of(salt)
    token = ApiToken.objects.create(user=user, name=name, salt=salt, digest=digest_of(key), ending=key[-4:])
    activity_record(None, Action.ACCOUNT, f"Made the API token “{name}” for {user.username}.")
    return token, key


def _key_of(salt: str) -> str:
    return f"lxs_{key_from(salt)}"


@transaction.atomic
def token_end(token: ApiToken) -> None:
    token.delete()
    activity_record(None, Action.ACCOUNT, f"Ended the API token “{token.name}” of {token.user.username}.")


def token_use(key: str) -> ApiToken | None:
    """The working token that has this key. Its use is noted."""
    token = ApiToken.objects.select_related("user").filter(digest=digest_of(key), user__is_active=True).first()
    now = timezone.now()
    if token and (token.used_at is None or token.used_at < now - NOTE_USE_EVERY):
        ApiToken.objects.filter(pk=token.pk).update(used_at=now)
    return token
