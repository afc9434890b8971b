from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import ProjectEndpoint
from annotation.jobs.api import accepted, starts_job
from annotation.jobs.services import job_enqueue
from annotation.labelling.catalogue import catalogue
from annotation.labelling.labels import topic_or_404
from annotation.models import Label
from training.clauses.search import clauses_request
from training.job_table import TrainingJob
from training.topics.overview import TopicProgress, topics_progress
from training.topics.services import HIGHEST_RECALL, LOWEST_RECALL, MOST_EXAMPLES, topic_add, topic_retire, topic_update


class WordingSerializer(serializers.Serializer[Any]):
    definition = serializers.CharField(required=False, allow_blank=True, max_length=2000)
    examples = serializers.ListField(child=serializers.CharField(), required=False, max_length=MOST_EXAMPLES)
    recall = serializers.FloatField(required=False, min_value=LOWEST_RECALL, max_value=HIGHEST_RECALL)


class NewTopicSerializer(WordingSerializer):
    name = serializers.CharField(max_length=60, help_text="One from the catalogue needs nothing else.")


class TopicChangeSerializer(WordingSerializer):
    focus = serializers.BooleanField(required=False, help_text="While any topic has this, only those are asked about.")


class TopicSerializer(serializers.Serializer[TopicProgress]):
    id = serializers.IntegerField(source="topic.pk")
    name = serializers.CharField(source="topic.name")
    definition = serializers.CharField(source="topic.definition")
    examples = serializers.ListField(child=serializers.CharField(), source="topic.details.examples")
    recall = serializers.FloatField(source="topic.details.recall")
    focus = serializers.BooleanField(source="topic.details.focus")
    model = serializers.CharField(allow_null=True, help_text="Null until one has learned the topic.")
    cutoff = serializers.FloatField(allow_null=True)
    searched = serializers.IntegerField(help_text="The contracts that have been searched for it.")
    title = serializers.CharField(source="topic.title", help_text="The name that pages show.")
    contracts = serializers.IntegerField(help_text="Those in which it is confirmed or likely.")
    passages = serializers.IntegerField()
    answers = serializers.IntegerField()
    relevant_answers = serializers.IntegerField()
    agreement = serializers.DictField(allow_null=True)
    quality = serializers.DictField(allow_null=True, help_text="On the test set.")


class KnownTopicSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    definition = serializers.CharField()


class TopicEndpoint(ProjectEndpoint):
    serializer_class = TopicSerializer
    filter_backends = ()

    def topic(self, pk: int) -> Label:
        return topic_or_404(self.project, pk)

    def shown(self, topic: Label, status: int = 200) -> Response:
        row = next(row for row in topics_progress(self.project) if row.topic == topic)
        return Response(TopicSerializer(row).data, status=status)


class Topics(TopicEndpoint, ListAPIView[Any]):
    """The topics that the project looks for, with how far each has come."""

    def get_queryset(self) -> Any:
        return topics_progress(self.project) if self.project.pk else Label.objects.none()

    @extend_schema(request=NewTopicSerializer, responses={201: TopicSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add a topic, or bring back a retired one. Stored contracts are searched for it in the background."""
        return self.shown(topic_add(self.project, **self.given(NewTopicSerializer)), 201)


class OneTopic(TopicEndpoint):
    """A topic, with how far it has come."""

    def get(self, request: Request, slug: str, pk: int) -> Response:
        return self.shown(self.topic(pk))

    @extend_schema(request=TopicChangeSerializer)
    def patch(self, request: Request, slug: str, pk: int) -> Response:
        """Change a topic. Its name stays."""
        return self.shown(topic_update(self.topic(pk), **self.given(TopicChangeSerializer, partial=True)))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Retire a topic. Its answers are kept."""
        topic_retire(self.topic(pk))
        return Response(status=204)


class Catalogue(ProjectEndpoint, ListAPIView[Any]):
    """The topics that the starter model knows."""

    serializer_class = KnownTopicSerializer
    filter_backends = ()

    def get_queryset(self) -> Any:
        return [{"name": name, "definition": definition} for name, definition in catalogue().items()]


class SampleTopics(ProjectEndpoint):
    """Choose the next batch of sentences to ask about topics."""

    @starts_job
    def post(self, request: Request, slug: str) -> Response:
        return accepted(job_enqueue(self.project, TrainingJob.SAMPLE_TOPICS))


class SearchClauses(ProjectEndpoint):
    """Search now whatever contracts are waiting for it. The scheduler does this by itself."""

    @starts_job
    def post(self, request: Request, slug: str) -> Response:
        return accepted(clauses_request(self.project))
