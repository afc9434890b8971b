from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import ProjectEndpoint
from annotation.labelling.api import AnnotationSerializer
from annotation.models import Case, Role
from annotation.review.entities import Brief, brief_of, sentence_adjudicate
from annotation.review.topics import TopicBrief, topic_brief_of, topics_adjudicate

SPANS = "Each is `[start, end, label]`, counted from the start of the sentence."


class CaseSerializer(serializers.ModelSerializer[Case]):
    text = serializers.CharField(source="sentence.content")

    class Meta:
        model = Case
        fields = ["sentence", "kind", "text", "concern", "rank"]


class AnswerVersionSerializer(serializers.Serializer[Any]):
    by = serializers.CharField()
    spans = serializers.ListField(help_text=SPANS)
    problem = serializers.CharField()


class BriefSerializer(serializers.Serializer[Brief]):
    text = serializers.CharField(source="sentence.content")
    concern = serializers.CharField(source="case.concern", allow_null=True)
    revision = serializers.IntegerField()
    versions = AnswerVersionSerializer(many=True)
    history = AnnotationSerializer(many=True)


class DecisionSerializer(serializers.Serializer[Any]):
    spans = serializers.ListField(help_text=SPANS)
    revision = serializers.IntegerField(required=False, help_text="Refuses the decision if the answers changed since.")


class Cases(ProjectEndpoint, ListAPIView[Any]):
    """The sentences that wait for a reviewer, in order."""

    serializer_class = CaseSerializer
    filterset_fields = ["kind", "concern"]

    def get_queryset(self) -> QuerySet[Case]:
        return self.project.cases.select_related("sentence")


class EntityReview(ProjectEndpoint):
    """A sentence's answers with their history, and the decision between them."""

    serializer_class = BriefSerializer
    writer = Role.REVIEWER

    def get(self, request: Request, slug: str, pk: int) -> Response:
        sentence = get_object_or_404(self.project.sentences, pk=pk)
        return Response(self.get_serializer(brief_of(self.project, sentence)).data)

    @extend_schema(request=DecisionSerializer)
    def put(self, request: Request, slug: str, pk: int) -> Response:
        sentence = get_object_or_404(self.project.sentences, pk=pk)
        sentence_adjudicate(self.project, sentence, by=self.user, **self.given(DecisionSerializer))
        return self.get(request, slug, pk)


class TopicQuestionSerializer(serializers.Serializer[Any]):
    topic = serializers.CharField()
    said_yes = serializers.ListField(child=serializers.CharField())
    said_no = serializers.ListField(child=serializers.CharField())
    relevant = serializers.BooleanField(allow_null=True, help_text="Null while people differ.")


class TopicBriefSerializer(serializers.Serializer[TopicBrief]):
    text = serializers.CharField(source="sentence.content")
    concern = serializers.CharField(source="case.concern", allow_null=True)
    revision = serializers.IntegerField()
    questions = TopicQuestionSerializer(many=True)


class TopicDecisionSerializer(serializers.Serializer[Any]):
    relevant = serializers.ListField(child=serializers.CharField(), max_length=100, help_text="Names of topics.")
    revision = serializers.IntegerField(required=False, help_text="Refuses the decision if the answers changed since.")


class TopicReview(ProjectEndpoint):
    """What people said about a sentence's topics, and the decision between them."""

    serializer_class = TopicBriefSerializer
    writer = Role.REVIEWER

    def get(self, request: Request, slug: str, pk: int) -> Response:
        sentence = get_object_or_404(self.project.sentences, pk=pk)
        return Response(self.get_serializer(topic_brief_of(self.project, sentence)).data)

    @extend_schema(request=TopicDecisionSerializer)
    def put(self, request: Request, slug: str, pk: int) -> Response:
        sentence = get_object_or_404(self.project.sentences, pk=pk)
        topics_adjudicate(self.project, sentence, by=self.user, **self.given(TopicDecisionSerializer))
        return self.get(request, slug, pk)
