from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.generics import ListAPIView

from annotation.activity.filters import ActivityFilter
from annotation.core.api import ProjectEndpoint, SiteEndpoint
from annotation.models import Role
from annotation.models.activity import Activity


class ActivitySerializer(serializers.ModelSerializer[Activity]):
    class Meta:
        model = Activity
        fields = ["id", "created_at", "project_name", "username", "interface", "action", "summary"]


class ProjectActivity(ProjectEndpoint, ListAPIView[Any]):
    """Who did what in the project, newest first. For its admins."""

    serializer_class = ActivitySerializer
    filterset_class = ActivityFilter
    reader = Role.ADMIN

    def get_queryset(self) -> QuerySet[Activity]:
        return self.project.activities.all()


class SiteActivity(SiteEndpoint, ListAPIView[Any]):
    """Who did what anywhere, in deleted projects too, newest first. For site admins."""

    serializer_class = ActivitySerializer
    filterset_class = ActivityFilter
    queryset = Activity.objects.all()
