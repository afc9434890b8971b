from django.conf import settings
from django.db import models
from django.utils import timezone

from annotation.accounts.encryption import SecretField
from annotation.models import Project


class Deletion(models.Model):
    """What was deleted, and what is still to be cleared away outside the database's tables."""

    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="deletions")
    project_key = models.UUIDField()
    project_name = models.CharField(max_length=100)
    whole_project = models.BooleanField(default=False)
    title = models.TextField()
    trained_models = models.JSONField(default=list)
    in_former_studio = models.BooleanField(default=False)
    """Some of it went to a team's Label Studio that the project has since left, and that we can no longer reach."""
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    files = models.JSONField(default=list)
    folders = models.JSONField(default=list)
    """Prefixes in the file store."""
    cached = models.JSONField(default=list)
    """Names in the home's cache."""
    task_keys = models.JSONField(default=list)
    in_built_in_studio = models.BooleanField(default=False)
    studio_url = models.CharField(max_length=500, blank=True)
    studio_token = SecretField(blank=True)

    database_rewritten = models.BooleanField(default=False)
    erased_at = models.DateTimeField(null=True)
    due_at = models.DateTimeField(null=True, default=timezone.now, db_index=True)
    """When it is next worked on. Null after the second pass, which catches what running jobs wrote meanwhile."""
    problem = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"deletion {self.pk}"
