"""Single sign-on by OpenID Connect. Authlib speaks the protocol; this says whose account an identity opens."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from annotation.accounts.credentials import credentials_end, outsider_could_log_in, password_origin_set, user_lock
from annotation.accounts.links import public_url
from annotation.accounts.people import open_account_require, user_find
from annotation.activity.log import activity_record
from annotation.errors import RefusedError
from annotation.models.accounts import Identity
from annotation.models.activity import Action

logger = logging.getLogger(__name__)


@cache
def _client(issuer: str, client_id: str, secret: str) -> Any:
    from authlib.integrations.django_client import OAuth

    return OAuth().register(
        "provider",
        client_id=client_id,
        client_secret=secret,
        server_metadata_url=f"{issuer}/.well-known/openid-configuration",
        client_kwargs={"scope": "openid email profile", "code_challenge_method": "S256", "default_timeout": 15},
    )


@contextmanager
def _provider() -> Iterator[Any]:
    from authlib.common.errors import AuthlibBaseError

    try:
        yield _client(settings.OIDC_ISSUER, settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET)
    except AuthlibBaseError as error:
        logger.warning("Single sign-on failed: %r", str(error)[:500])
        raise RefusedError("Single sign-on was cancelled, refused or took too long. Try again.") from error
    except OSError as error:
        logger.exception("The single sign-on provider does not answer.")
        raise RefusedError("The single sign-on provider does not answer. Try again, or tell a site admin.") from error


def sign_on_begin(request: HttpRequest) -> HttpResponse:
    """Send the browser to the provider."""
    with _provider() as provider:
        return provider.authorize_redirect(request, public_url(reverse("sso-callback")))


def sign_on_finish(request: HttpRequest) -> User:
    """The account of the person whom the provider has sent back."""
    with _provider() as provider:
        for_us = {"aud": {"essential": True, "value": settings.OIDC_CLIENT_ID}}
        token = provider.authorize_access_token(request, claims_options=for_us)
        if "userinfo" not in token:
            raise RefusedError("The provider sent no ID token. Tell a site admin.")
        claims = token["userinfo"]
        # Some providers tell these only when asked.
        if _verified_name(claims) is None and "userinfo_endpoint" in provider.server_metadata:
            more = provider.userinfo(token=token)
            claims = {**more, "iss": claims["iss"]} if more.get("sub") == claims["sub"] else claims
    return _account_of(claims)


def _verified_name(claims: Mapping[str, Any]) -> str | None:
    claim = settings.OIDC_USERNAME_CLAIM
    verified = claim != "email" or claims.get("email_verified") in (True, "true")
    return claims[claim] if verified and isinstance(claims.get(claim), str) else None


@transaction.atomic
def _account_of(claims: Mapping[str, Any]) -> User:
    known = Identity.objects.filter(issuer=claims["iss"], subject=claims["sub"]).first()
    user = user_lock(known.user if known else _invited(claims))
    open_account_require(user)
    if not known:
        if Identity.objects.filter(user=user, issuer=claims["iss"]).exclude(subject=claims["sub"]).exists():
            raise RefusedError(f"{user.username} belongs to someone else at the provider. Ask a site admin.")
        Identity.objects.update_or_create(user=user, defaults={"issuer": claims["iss"], "subject": claims["sub"]})
        activity_record(None, Action.ACCOUNT, f"Tied {user.username} to single sign-on.", by=user)
    if user.invitations.exists():
        if outsider_could_log_in(user, None):
            credentials_end(user)
            activity_record(None, Action.ACCOUNT, f"Ended the password and tokens of {user.username}.", by=user)
        password_origin_set(user, None)
    return user


def _invited(claims: Mapping[str, Any]) -> User:
    name = _verified_name(claims)
    if name is None:
        raise RefusedError(f"The provider did not vouch for your {settings.OIDC_USERNAME_CLAIM}. Tell a site admin.")
    user = user_find(name)
    # Only ASCII letters may differ in case: an address that merely looks alike is someone else's.
    if user is None or user.username.encode().lower() != name.encode().lower():
        raise RefusedError(f"{name} has no account here. Ask a project's admin to invite that name.")
    return user
