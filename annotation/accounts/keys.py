"""Keys that the browser which asked for them can be shown again, so that a second click makes no second key.

A key is computed from a stored salt, the site's key and that browser's CSRF secret. The server does not keep the last,
and it changes at each login.
"""

import secrets

from django.middleware.csrf import get_token
from django.utils.crypto import salted_hmac

from annotation.activity.log import current_page_request


def new_salt() -> str:
    return secrets.token_hex(16)


def key_from(salt: str) -> str:
    """A key of 48 hex digits. For a program or a command it is random, and so different at each call."""
    request = current_page_request()
    if request is None:
        return secrets.token_hex(24)
    get_token(request)  # gives the browser a secret if it has none
    return salted_hmac("lexiscan.keys", f"{request.META['CSRF_COOKIE']} {salt}", algorithm="sha256").hexdigest()[:48]
