"""The keys that open an account. Only their digests are stored."""

import hashlib

from django.conf import settings
from django.db import models


def digest_of(key: str) -> str:
    """The keys are long and random, so a fast hash is enough."""
    return hashlib.sha256(key.encode()).hexdigest()


class PasswordLink(models.Model):
    """An invitation or a password reset: whoever opens it chooses the account's password."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="password_links")
    digest = models.CharField(max_length=64, unique=True)
    shown_to = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    """The admin who could copy it. Null if it only went by mail, or was made on the command line."""
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"link {self.pk}"


class ApiToken(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4)
    created_at = models.DateTimeField(auto_now_add=True)
    used_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name
