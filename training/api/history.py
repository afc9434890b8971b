"""What the loop has done so far."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveAPIView

from annotation.api.base import ProjectEndpoint
from training.models import SamplingRound, TrainingRun


class BatchSerializer(serializers.ModelSerializer[SamplingRound]):
    class Meta:
        model = SamplingRound
        fields = ["id", "kind", "chosen_by", "documents_read", "queued", "created_at"]


class RunSerializer(serializers.ModelSerializer[TrainingRun]):
    state = serializers.CharField(source="job.state", allow_null=True, help_text="Null once its job is forgotten.")
    version = serializers.IntegerField(source="version.number", allow_null=True, help_text="The model that it made.")
    examples = serializers.IntegerField(source="snapshot.examples")
    data_hash = serializers.CharField(source="snapshot.digest")

    class Meta:
        model = TrainingRun
        fields = [
            *("id", "architecture", "base", "trigger", "job", "state", "version"),
            *("examples", "data_hash", "created_at"),
        ]


class RunReportSerializer(RunSerializer):
    class Meta(RunSerializer.Meta):
        fields = [*RunSerializer.Meta.fields, "report"]


class Batches(ProjectEndpoint, ListAPIView[Any]):
    """The batches of sentences that were chosen for labelling, newest first. `sample/` chooses another."""

    serializer_class = BatchSerializer
    filterset_fields = ["kind"]

    def get_queryset(self) -> QuerySet[SamplingRound]:
        return self.project.rounds.all()


class Runs(ProjectEndpoint, ListAPIView[Any]):
    """Training runs, newest first. `train/` starts another."""

    serializer_class = RunSerializer
    filterset_fields = ["architecture", "trigger"]

    def get_queryset(self) -> QuerySet[TrainingRun]:
        return self.project.runs.select_related("job", "version", "snapshot").defer("report")


class OneRun(ProjectEndpoint, RetrieveAPIView[Any]):
    """A training run, with its settings, curves and validation figures."""

    serializer_class = RunReportSerializer

    def get_queryset(self) -> QuerySet[TrainingRun]:
        return self.project.runs.all()
