from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import Endpoint, ProjectEndpoint
from annotation.documents import api as documents
from annotation.errors import RefusedError
from annotation.models import Role
from annotation.projects import api as projects
from diligence.models.deletion import Deletion
from diligence.retention.impact import Impact, impact_of
from diligence.retention.services import deletions_of, documents_delete, project_delete, studio_give_up

FORMER_STUDIO = "Some of it is in a team's Label Studio that LexiScan no longer reaches, and must be deleted there."


class ImpactSerializer(serializers.Serializer[Impact]):
    title = serializers.CharField()
    contracts = serializers.IntegerField()
    answers = serializers.IntegerField()
    trained_models = serializers.ListField(child=serializers.CharField())
    in_former_studio = serializers.BooleanField(help_text=FORMER_STUDIO)


class DeletionSerializer(serializers.ModelSerializer[Deletion]):
    trained_models = serializers.ListField(child=serializers.CharField())
    in_former_studio = serializers.BooleanField(help_text=FORMER_STUDIO)
    erased_at = serializers.DateTimeField(allow_null=True, help_text="Null while any place still holds the text.")

    class Meta:
        model = Deletion
        fields = [
            *("id", "project_name", "whole_project", "title", "trained_models", "in_former_studio"),
            *("created_at", "erased_at", "problem"),
        ]


def deletes(confirmed_by: str) -> Any:
    """Describe an operation that deletes only once it is confirmed."""
    confirm = OpenApiParameter("confirm", required=True, description=f"{confirmed_by}, once more.")
    return extend_schema(parameters=[confirm], responses={202: DeletionSerializer})


class DeletableProject(projects.OneProject):
    """A project's name, guidelines and settings."""

    @deletes("The project's slug")
    def delete(self, request: Request, slug: str) -> Response:
        """Delete the project for good, with its contracts, labels and models."""
        if request.query_params.get("confirm") != slug:
            raise RefusedError(f"{impact_of(self.project)} To go on, add ?confirm={slug}")
        return Response(DeletionSerializer(project_delete(self.project, by=self.user)).data, status=202)


class DeletableDocument(documents.OneDocument):
    """A contract, and how far reading it has got."""

    @deletes("The contract's id")
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Delete the contract for good, with its labels and its record."""
        self.get_object()
        if request.query_params.get("confirm") != str(pk):
            impact = impact_of(self.project, self.project.documents.filter(pk=pk))
            raise RefusedError(f"{impact} To go on, add ?confirm={pk}")
        return Response(DeletionSerializer(documents_delete(self.project, [pk], by=self.user)).data, status=202)


class DeletionImpact(ProjectEndpoint):
    """What deleting would take with it, and which models were trained on it."""

    serializer_class = ImpactSerializer
    reader = Role.ADMIN

    def get(self, request: Request, slug: str, pk: int | None = None) -> Response:
        chosen = None if pk is None else self.project.documents.filter(pk=pk)
        if chosen is not None:
            get_object_or_404(chosen)
        return Response(self.get_serializer(impact_of(self.project, chosen)).data)


class DeletionEndpoint(Endpoint):
    serializer_class = DeletionSerializer

    def get_queryset(self) -> QuerySet[Deletion]:
        return deletions_of(self.user) if self.user.pk else Deletion.objects.none()


class Deletions(DeletionEndpoint, ListAPIView[Any]):
    """The deletions in the projects that you run, newest first."""


class OneDeletion(DeletionEndpoint, RetrieveAPIView[Any]):
    """Poll this until `erased_at` is set."""


class GiveUp(DeletionEndpoint):
    @extend_schema(request=None)
    def post(self, request: Request, pk: int) -> Response:
        """Stop trying to reach a team's Label Studio."""
        studio_give_up(self.get_object())
        return Response(self.get_serializer(self.get_object()).data)
