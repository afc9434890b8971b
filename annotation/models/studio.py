import secrets

from django.db import models

from annotation.accounts.encryption import SecretField
from annotation.models.projects import Project


def new_secret() -> str:
    return secrets.token_urlsafe(32)


class OwnStudio(models.Model):
    """The Label Studio that a team runs itself. A project without one uses the embedded one."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="own_studio")
    url = models.CharField(max_length=500)
    token = SecretField()
    site_url = models.CharField(max_length=500, blank=True)
    """LexiScan's address as Label Studio sees it, for webhooks."""
    webhook_secret = SecretField(default=new_secret)
    webhook_accepted = models.BooleanField(default=False)
    teaches_topics = models.BooleanField(default=False)
    """Whether it also gets the sentences chosen to teach topics. An audit of recall goes there in any case."""
    chooser = models.CharField(max_length=120, blank=True)
    generation = models.PositiveIntegerField(default=0)
    """Rises whenever another model becomes the `chooser` of sentences."""
    sent = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.url
