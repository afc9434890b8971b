from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import ProjectEndpoint
from annotation.jobs.api import JobSerializer, accepted, starts_job
from annotation.labelling.labels import topic_or_404
from annotation.models import Role
from training.models.screen import LanguageModel, ScreenMode
from training.screen import services
from training.screen.fields import CONTRACTS, MOST_CONTRACTS, proposals_request


class LanguageModelSerializer(serializers.ModelSerializer[LanguageModel]):
    key = serializers.CharField(
        write_only=True,
        required=False,
        allow_blank=True,
        help_text="Never shown again. Left out, the stored one stays, unless the address changes.",
    )

    class Meta:
        model = LanguageModel
        fields = [*services.DETAILS, "key", "spent"]


class ScreenModeSerializer(serializers.Serializer[Any]):
    mode = serializers.ChoiceField(ScreenMode.choices)


class TopicScreenSerializer(ScreenModeSerializer):
    id = serializers.IntegerField(source="topic.pk")
    name = serializers.CharField(source="topic.name")
    relevant = serializers.IntegerField()
    irrelevant = serializers.IntegerField()
    unknown = serializers.IntegerField()


class ScreenSerializer(serializers.Serializer[Any]):
    language_model = LanguageModelSerializer(allow_null=True)
    topics = TopicScreenSerializer(many=True)


class Screen(ProjectEndpoint):
    """The language-model screen: its model, and how many passages got each verdict. A POST runs it."""

    serializer_class = ScreenSerializer
    reader = Role.ADMIN

    def get(self, request: Request, slug: str) -> Response:
        model, topics = services.language_model_of(self.project), services.screen_progress(self.project)
        return Response(ScreenSerializer({"language_model": model, "topics": topics}).data)

    @starts_job
    def post(self, request: Request, slug: str) -> Response:
        return accepted(services.screen_request(self.project))


class ScreenModel(ProjectEndpoint):
    """Any OpenAI-compatible endpoint. Passages of the project's contracts are sent there when the screen runs.

    It needs a site admin, unless the address is listed in `LEXISCAN_LANGUAGE_MODEL_URLS`.
    """

    serializer_class = LanguageModelSerializer

    def put(self, request: Request, slug: str) -> Response:
        model = services.language_model_set(self.project, by=self.user, **self.given(LanguageModelSerializer))
        return Response(LanguageModelSerializer(model).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        services.language_model_remove(self.project)
        return Response(status=204)


class ScreenTopic(ProjectEndpoint):
    """Whether a topic uses the screen: `ahead` of the clause model, `alone`, or not."""

    serializer_class = ScreenModeSerializer

    def put(self, request: Request, slug: str, pk: int) -> Response:
        topic, given = topic_or_404(self.project, pk), self.given(ScreenModeSerializer)
        services.screen_mode_set(topic, given["mode"])
        return Response(given)


class ProposalsSerializer(serializers.Serializer[Any]):
    contracts = serializers.IntegerField(default=CONTRACTS, min_value=1, max_value=MOST_CONTRACTS)


class Proposals(ProjectEndpoint):
    """Have the language model propose an own field's values, for contracts whose value is not known yet."""

    @extend_schema(request=ProposalsSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str, name: str) -> Response:
        return accepted(proposals_request(self.project, name, **self.given(ProposalsSerializer)))
