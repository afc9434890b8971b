"""Endpoints for batches, the learning curve, the strategy, the pool and the sentences queued by hand."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import ProjectEndpoint
from annotation.core.numbers import WholeNumberField
from annotation.jobs.api import accepted, starts_job
from annotation.jobs.services import job_enqueue
from annotation.labelling.api import TaskSerializer
from annotation.labelling.queue.waiting import requested
from annotation.models import Sentence, Task
from models.sampling.query import STRATEGY_TITLES
from training.job_table import TrainingJob
from training.models import SamplingRound
from training.sampling.by_hand import pool_search, request_withdraw, sentences_request
from training.sampling.curve import learning_curve
from training.sampling.plan import focus_of, focus_set, strategy_of, strategy_set


class BatchSerializer(serializers.ModelSerializer[SamplingRound]):
    class Meta:
        model = SamplingRound
        fields = ["id", "kind", "chosen_by", "documents_read", "queued", "created_at"]


class Batches(ProjectEndpoint, ListAPIView[Any]):
    """The batches of sentences that were chosen for labelling, newest first. `sample/` chooses another."""

    serializer_class = BatchSerializer
    filterset_fields = ["kind"]

    def get_queryset(self) -> QuerySet[SamplingRound]:
        return self.project.rounds.all()


class Sample(ProjectEndpoint):
    """Choose the next batch of sentences to label."""

    @starts_job
    def post(self, request: Request, slug: str) -> Response:
        return accepted(job_enqueue(self.project, TrainingJob.SAMPLE))


MOST_REQUESTED = 500


class CurvePointSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField(allow_null=True, help_text="Null for the starter.")
    labels = serializers.IntegerField()
    seconds = serializers.FloatField()
    f1 = serializers.DictField(child=serializers.FloatField(), help_text="`value`, and its 95% `low` and `high`.")
    audit_marks = serializers.IntegerField()


class LearningSerializer(serializers.Serializer[Any]):
    points = CurvePointSerializer(many=True)
    verdict = serializers.CharField(source="trend.verdict")
    gain = serializers.FloatField(source="trend.gain", allow_null=True, help_text="In F1, for twice the labels.")
    advice = serializers.CharField()


class StrategySerializer(serializers.Serializer[Any]):
    strategy = serializers.ChoiceField(list(STRATEGY_TITLES.items()))


class SamplingFocusSerializer(serializers.Serializer[Any]):
    label = serializers.CharField(allow_null=True, help_text="Null for all labels.")  # type: ignore[assignment]


class FoundSerializer(serializers.ModelSerializer[Sentence]):
    document = serializers.IntegerField(source="document_id")
    text = serializers.CharField(source="content")

    class Meta:
        model = Sentence
        fields = ["id", "document", "start", "text"]


class WantedSerializer(serializers.Serializer[Any]):
    sentences = serializers.ListField(child=WholeNumberField(), allow_empty=False, max_length=MOST_REQUESTED)


class Learning(ProjectEndpoint):
    """The learning curve on the test set, and whether more labelling pays."""

    serializer_class = LearningSerializer

    def get(self, request: Request, slug: str) -> Response:
        return Response(self.get_serializer(learning_curve(self.project)).data)


class ChosenStrategy(ProjectEndpoint):
    """Changing the strategy starts a sampling round."""

    serializer_class = StrategySerializer

    def get(self, request: Request, slug: str) -> Response:
        return Response({"strategy": strategy_of(self.project)})

    def put(self, request: Request, slug: str) -> Response:
        strategy_set(self.project, **self.given(StrategySerializer))
        job_enqueue(self.project, TrainingJob.SAMPLE)
        return self.get(request, slug)


class SamplingFocus(ProjectEndpoint):
    """The one label that sentences are chosen for. Changing it starts a sampling round."""

    serializer_class = SamplingFocusSerializer

    def get(self, request: Request, slug: str) -> Response:
        return Response({"label": focus_of(self.project)})

    def put(self, request: Request, slug: str) -> Response:
        focus_set(self.project, self.given(SamplingFocusSerializer)["label"])
        job_enqueue(self.project, TrainingJob.SAMPLE)
        return self.get(request, slug)


class PoolSearch(ProjectEndpoint):
    """Sentences that hold all the words and can still be queued."""

    pagination_class = None

    @extend_schema(parameters=[OpenApiParameter("q", required=True)], responses=FoundSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return Response(FoundSerializer(pool_search(self.project, request.query_params.get("q", "")), many=True).data)


class Requests(ProjectEndpoint, ListAPIView[Any]):
    """The tasks that were queued by hand and still wait."""

    serializer_class = TaskSerializer

    def get_queryset(self) -> QuerySet[Task]:
        return requested(self.project).select_related("sentence").order_by("pk")

    @extend_schema(request=WantedSerializer, responses={201: WantedSerializer})
    def post(self, request: Request, slug: str) -> Response:
        tasks = sentences_request(self.project, self.given(WantedSerializer)["sentences"], by=self.user)
        return Response({"sentences": [task.sentence_id for task in tasks]}, status=201)


class OneRequest(ProjectEndpoint):
    """Take a sentence that was queued by hand out of the queue."""

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        request_withdraw(self.project, pk)
        return Response(status=204)
