from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.access import projects_of, require_site_admin
from annotation.core.api import Endpoint, ProjectEndpoint
from annotation.labelling.labels import label_name
from annotation.models import Kind, Label, Project, Role
from annotation.projects.services import (
    MAX_CHOICES,
    MAX_LABELS,
    SETTINGS,
    label_add,
    label_define,
    label_retire,
    project_create,
    project_update,
)
from lexiscan.fields.schema import OWN_TYPES


class LabelSerializer(serializers.ModelSerializer[Label]):
    type = serializers.CharField(source="field.type")
    single = serializers.BooleanField(source="field.single")
    choices = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Label
        fields = ["name", "definition", "type", "single", "choices", "retired"]


class DefinitionSerializer(serializers.Serializer[Any]):
    definition = serializers.CharField(allow_blank=True, max_length=2000)
    type = serializers.ChoiceField(OWN_TYPES, required=False)
    single = serializers.BooleanField(required=False, allow_null=True, help_text="At most one value a contract.")
    choices = serializers.ListField(child=serializers.CharField(), required=False, max_length=MAX_CHOICES)


class NewLabelSerializer(DefinitionSerializer):
    name = serializers.CharField(max_length=60)
    definition = serializers.CharField(allow_blank=True, max_length=2000, required=False)


class ProjectSerializer(serializers.ModelSerializer[Project]):
    labels = LabelSerializer(source="entity_labels", many=True, read_only=True)

    class Meta:
        model = Project
        fields = ["slug", "name", "labels", *SETTINGS, "reading_paused", "created_at"]
        read_only_fields = ["slug"]


class NewProjectSerializer(serializers.ModelSerializer[Project]):
    labels = serializers.ListField(child=serializers.CharField(), required=False, max_length=MAX_LABELS)

    class Meta:
        model = Project
        fields = ["name", "labels", *SETTINGS]


class Projects(Endpoint, ListAPIView[Any]):
    """The projects that you are in."""

    serializer_class = ProjectSerializer

    def get_queryset(self) -> QuerySet[Project]:
        return projects_of(self.user).prefetch_related("labels") if self.user.pk else Project.objects.none()

    @extend_schema(request=NewProjectSerializer, responses={201: ProjectSerializer})
    def post(self, request: Request) -> Response:
        """Create a project. For site admins."""
        require_site_admin(self.user)
        project = project_create(owner=self.user, **self.given(NewProjectSerializer))
        return Response(self.get_serializer(project).data, status=201)


class OneProject(ProjectEndpoint):
    """A project's name, guidelines and settings."""

    serializer_class = ProjectSerializer
    reader = Role.ANNOTATOR

    def get(self, request: Request, slug: str) -> Response:
        return Response(self.get_serializer(self.project).data)

    def patch(self, request: Request, slug: str) -> Response:
        project = project_update(self.project, **self.given(self.serializer_class, partial=True))
        return Response(self.get_serializer(project).data)


class LabelEndpoint(ProjectEndpoint):
    serializer_class = LabelSerializer

    def get_queryset(self) -> QuerySet[Label]:
        return self.project.labels.filter(kind=Kind.ENTITY)

    def get_object(self) -> Label:
        return get_object_or_404(self.get_queryset(), name=label_name(self.kwargs["name"]))


class Labels(LabelEndpoint, ListAPIView[Any]):
    """The fields of a project's records, which are also what people mark inside sentences."""

    filterset_fields = ["retired"]

    @extend_schema(request=NewLabelSerializer, responses={201: LabelSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add a label, or bring back a retired one."""
        label = label_add(self.project, **self.given(NewLabelSerializer))
        return Response(self.get_serializer(label).data, status=201)


class OneLabel(LabelEndpoint, RetrieveAPIView[Any]):
    """A label, with its definition and type."""

    @extend_schema(request=DefinitionSerializer)
    def put(self, request: Request, slug: str, name: str) -> Response:
        label = label_define(self.get_object(), **self.given(DefinitionSerializer))
        return Response(self.get_serializer(label).data)

    def delete(self, request: Request, slug: str, name: str) -> Response:
        """Retire the label. Its marks are kept."""
        label_retire(self.get_object())
        return Response(status=204)
