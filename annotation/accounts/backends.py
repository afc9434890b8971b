from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.http import HttpRequest


class SingleSignOnBackend(ModelBackend):
    """Keeps sessions that began at the provider apart from those by password, so that either kind can be turned off."""

    def authenticate(self, request: HttpRequest | None, *args: Any, **credentials: Any) -> None:
        return None
