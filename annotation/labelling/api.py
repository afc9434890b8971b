from typing import Any

import django_filters as filters
from django.db.models import OuterRef, QuerySet, Subquery
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView

from annotation.core.api import ProjectEndpoint
from annotation.core.numbers import IdFilter
from annotation.labelling.queue.waiting import unopened
from annotation.models import Annotation, Kind, Origin, Sentence, Task


class KindSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(Kind.choices, default=Kind.ENTITY)


class TaskSerializer(serializers.ModelSerializer[Task]):
    text = serializers.CharField(source="sentence.content")

    class Meta:
        model = Task
        fields = ["id", "kind", "sentence", "text", "rank", "reason", "prefill", "chosen_by"]


class AnnotationSerializer(serializers.ModelSerializer[Annotation]):
    document = serializers.IntegerField(source="document_id")
    start = serializers.IntegerField(source="sentence.start")
    text = serializers.CharField(source="sentence.content")
    author = serializers.CharField(source="author.username", allow_null=True)
    bio = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Annotation
        fields = [
            *("id", "document", "sentence", "start", "text", "spans", "bio", "author", "annotator", "current"),
            *("kind", "origin", "outcome", "problem", "prefilled", "independent", "seconds", "created_at"),
        ]


class AnnotationFilter(filters.FilterSet):
    document = IdFilter("sentence__text__document")
    sentence = IdFilter()
    author = filters.CharFilter("author__username")
    after = IdFilter("id", "gt", help_text="The last id that you have, to get only what is new.")

    class Meta:
        model = Annotation
        fields = ["kind", "origin", "outcome"]


@extend_schema(parameters=[KindSerializer])
class TaskQueue(ProjectEndpoint, ListAPIView[Any]):
    """The tasks that will be handed out next."""

    serializer_class = TaskSerializer

    def get_queryset(self) -> QuerySet[Task]:
        return unopened(self.project, **self.asked(KindSerializer)).select_related("sentence").order_by("rank")


class AnnotationList(ProjectEndpoint, ListAPIView[Any]):
    serializer_class = AnnotationSerializer
    filterset_class = AnnotationFilter

    def get_queryset(self) -> QuerySet[Annotation]:
        answers = self.project.annotations.filter(current=True)
        if not (self.request and self.request.query_params.get("origin") == Origin.MODEL):
            answers = answers.exclude(origin__in=[Origin.WEAK, Origin.MODEL])
        # As a join, this would also be made for every answer that is only counted.
        document = Subquery(Sentence.objects.filter(pk=OuterRef("sentence")).values("text__document"))
        return answers.select_related("sentence", "author").annotate(document_id=document)
