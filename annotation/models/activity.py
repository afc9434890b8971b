from django.db import models

from annotation.models.projects import Project


class Action(models.TextChoices):
    UPLOAD = "upload", "Upload"
    IMPORT = "import", "Import"
    EXPORT = "export", "Export"
    LABELS = "labels", "Labels and topics"
    ANSWER = "answer", "Answer changed"
    REVIEW = "review", "Contract review"
    PROMOTION = "promotion", "Promotion"
    MEMBERS = "members", "Team"
    SETTINGS = "settings", "Settings"
    DELETION = "deletion", "Deletion"
    ACCOUNT = "account", "Account"


class Interface(models.TextChoices):
    PAGE = "page", "Browser"
    API = "api", "API"
    COMMAND = "command", "Command line"
    AUTOMATIC = "automatic", "Automatic"


class Activity(models.Model):
    """Who did what, and when. It outlives its project and the account, so it never holds a contract's words."""

    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="activities")
    project_name = models.CharField(max_length=100, blank=True)
    username = models.CharField(max_length=254, blank=True)
    interface = models.CharField(max_length=10, choices=Interface)
    action = models.CharField(max_length=20, choices=Action)
    summary = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "activities"
        indexes = [models.Index(fields=["project", "action", "-id"])]

    def __str__(self) -> str:
        return self.summary
