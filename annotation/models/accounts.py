"""What opens an account. Keys are stored as digests, or encrypted where they must be read back."""

import hashlib
from typing import Any

from django.conf import settings
from django.db import models
from django_otp.models import Device, ThrottlingMixin

from annotation.accounts.encryption import SecretField
from annotation.models.projects import Project, Role


def digest_of(key: str) -> str:
    """What is stored of a key. The keys are long and random, so a fast hash is enough."""
    return hashlib.sha256(key.encode()).hexdigest()


class Invitation(models.Model):
    """A role that waits for a new password, because an outsider to the project could know the present one."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_invitation_a_project")]

    def __str__(self) -> str:
        return f"{self.user} ({self.role})"


class PasswordLink(models.Model):
    """A link at which an account's password is chosen."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="password_links")
    digest = models.CharField(max_length=64, unique=True)
    salt = models.CharField(max_length=32, default="")
    shown_to = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    """The admin who could copy it. Null if it only went by mail, or was made on the command line."""
    invitation = models.ForeignKey(Invitation, models.CASCADE, null=True, related_name="links")
    created_at = models.DateTimeField(auto_now_add=True)
    mailed_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"link {self.pk}"


class PasswordOrigin(models.Model):
    """Says that an admin could have set the account's password, and so could hold its sessions and tokens."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="password_origin")
    admin = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    """The one who saw the link. Null if it is not known who did."""

    def __str__(self) -> str:
        return f"the password of {self.user}"


class ApiToken(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    salt = models.CharField(max_length=32, default="")
    ending = models.CharField(max_length=4)
    created_at = models.DateTimeField(auto_now_add=True)
    used_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name


class SecondFactor(ThrottlingMixin, Device):
    """An authenticator app and its recovery codes. django-otp's own devices would store both in the clear."""

    user: models.OneToOneField[Any, Any] = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="second_factor"
    )
    name = confirmed = None
    key = SecretField()
    last_step: models.BigIntegerField[int, int] = models.BigIntegerField()
    """The half-minute of the last code that was accepted. No code works twice."""
    recovery_digests = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"the second factor of {self.user}"

    def get_throttle_factor(self) -> int:
        return 1


class Identity(models.Model):
    """Who an account's owner is to the OpenID Connect provider. Unlike an address, this is never reused."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="identity")
    issuer = models.TextField()
    subject = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_an_identity")]

    def __str__(self) -> str:
        return self.subject
