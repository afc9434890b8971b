"""The endpoints through which programs label."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import ProjectEndpoint
from annotation.core.numbers import WholeNumberField
from annotation.labelling.api import AnnotationList, AnnotationSerializer, KindSerializer
from annotation.labelling.context import sentence_context
from annotation.labelling.programs import predictions_store, task_answer, task_take
from annotation.models import Role, Task

SPANS = "Each is `[start, end, label]`, counted from the start of the sentence."
MOST_PREDICTIONS = 5000
MOST_SECONDS = 24 * 3600


class PersonSerializer(serializers.Serializer[Any]):
    person = serializers.CharField(required=False, help_text="The username of the member for whom the program acts.")


class NextTaskSerializer(PersonSerializer, KindSerializer):
    model = serializers.CharField(required=False, max_length=100, help_text="A name for the program's own answers.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if {"model", "person"} <= attrs.keys():
            raise serializers.ValidationError("Give `model` or `person`, not both.")
        return attrs


class OfferedLabelSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    definition = serializers.CharField()


class OpenTaskSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    kind = serializers.CharField()
    purpose = serializers.CharField(help_text="`audit` is the test set, and `recall` a recall audit.")
    sentence = serializers.IntegerField()
    text = serializers.CharField()
    before = serializers.CharField()
    after = serializers.CharField()
    labels = OfferedLabelSerializer(many=True, help_text="The labels to mark, or the topics to judge.")
    prefill = serializers.ListField(help_text=SPANS)


class TaskAnswerSerializer(PersonSerializer):
    task = WholeNumberField()
    spans = serializers.ListField(required=False, help_text=SPANS)
    topics = serializers.ListField(child=serializers.CharField(), required=False, help_text="Those that apply.")
    seconds = serializers.FloatField(required=False, min_value=0, max_value=MOST_SECONDS)
    in_agreement = serializers.BooleanField(default=False, help_text="Count it in kappa and the other figures.")


class PredictionSerializer(serializers.Serializer[Any]):
    sentence = WholeNumberField()
    spans = serializers.ListField(allow_null=True, help_text=f"{SPANS} Null takes the prediction away.")


class PredictionsSerializer(serializers.Serializer[Any]):
    predictions = serializers.ListField(child=PredictionSerializer(), max_length=MOST_PREDICTIONS)


class StoredCountSerializer(serializers.Serializer[Any]):
    stored = serializers.IntegerField()


class LabellingEndpoint(ProjectEndpoint):
    writer = Role.ANNOTATOR

    def answer(self, given: dict[str, Any]) -> Response:
        stored = task_answer(self.project, by=self.user, **given)
        stored.document_id = stored.sentence.text.document_id  # type: ignore[attr-defined]
        return Response(AnnotationSerializer(stored).data, status=201)


class NextTask(LabellingEndpoint):
    """Take the next task. The same one comes again until it is answered or skipped; 204 means that none is left."""

    @extend_schema(request=NextTaskSerializer, responses={200: OpenTaskSerializer, 204: None})
    def post(self, request: Request, slug: str) -> Response:
        task = task_take(self.project, by=self.user, **self.given(NextTaskSerializer))
        return Response(OpenTaskSerializer(self._described(task)).data) if task else Response(status=204)

    def _described(self, task: Task) -> dict[str, Any]:
        offered = self.project.labels.filter(kind=task.kind, name__in=task.label_set.names if task.label_set else [])
        about = {"id": task.pk, "kind": task.kind, "purpose": task.purpose, "sentence": task.sentence_id}
        shown = {"text": task.sentence.content, "labels": offered, "prefill": task.prefill}
        return about | shown | sentence_context(task.sentence)


class Annotations(LabellingEndpoint, AnnotationList):
    """People's current answers; with `origin=model`, programs'."""

    @extend_schema(
        description="Answer a task. The answer is model-labelled unless it is given for a `person`.",
        request=TaskAnswerSerializer,
        responses={201: AnnotationSerializer},
    )
    def post(self, request: Request, slug: str) -> Response:
        return self.answer(self.given(TaskAnswerSerializer))


class SkipTask(LabellingEndpoint):
    """Leave a task to a person."""

    @extend_schema(request=PersonSerializer, responses={201: AnnotationSerializer})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        return self.answer(self.given(PersonSerializer) | {"task": pk, "skipped": True})


class Predictions(ProjectEndpoint):
    """Supply the marks that annotators start from. Test sentences and those labelled twice never show any."""

    @extend_schema(request=PredictionsSerializer, responses=StoredCountSerializer)
    def post(self, request: Request, slug: str) -> Response:
        given = {one["sentence"]: one["spans"] for one in self.given(PredictionsSerializer)["predictions"]}
        return Response({"stored": predictions_store(self.project, given)})
