"""Endpoints for training runs and the models that they make."""

from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import ProjectEndpoint
from annotation.core.numbers import WholeNumberField
from annotation.jobs.api import JobSerializer, accepted
from annotation.models import Kind, Role
from models.estimation.estimates import LEAST_LABEL_MARKS
from models.tagging.settings import PRESETS
from training.evaluation.figures import figures_in_use
from training.models import Architecture, ModelVersion, OutOfFoldError, TrainingRun
from training.registry.in_use import model_in_use, standing_promotions
from training.registry.services import model_promote, model_roll_back, name_in_use, version_named
from training.registry.topics import topic_versions
from training.runs.triggers import LARGEST_SEED, distillation_request, training_request
from training.runs.views import archive_response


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


class ReportField(serializers.JSONField):
    """A run's report, without validation figures that rest on a handful of marks."""

    def to_representation(self, value: Any) -> Any:
        few = {label: of for label, of in (value.get("validation") or {}).items() if _has_few_marks(of)}
        blanked = {label: dict.fromkeys(of) | {"support": of["support"]} for label, of in few.items()}
        return value | {"validation": value["validation"] | blanked} if few else value


def _has_few_marks(figures: Any) -> bool:
    return isinstance(figures, dict) and figures.get("support", LEAST_LABEL_MARKS) < LEAST_LABEL_MARKS


class RunReportSerializer(RunSerializer):
    report = ReportField()

    class Meta(RunSerializer.Meta):
        fields = [*RunSerializer.Meta.fields, "report"]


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


class VersionSerializer(serializers.ModelSerializer[ModelVersion]):
    name = serializers.CharField()
    architecture = serializers.CharField(source="run.architecture")
    examples = serializers.IntegerField(source="run.snapshot.examples")
    base = serializers.CharField(source="run.base")
    data_hash = serializers.CharField(source="run.snapshot.digest")
    report = ReportField(source="run.report")
    pruned = serializers.BooleanField()
    promoted = serializers.SerializerMethodField(help_text="Whether it is in use, for any label.")
    in_use_for = serializers.SerializerMethodField(help_text="The labels or topics that it answers for.")
    estimate = serializers.JSONField(help_text="Out of fold, by label, for as long as `quality` has no figures.")

    class Meta:
        model = ModelVersion
        fields = [
            "number",
            "name",
            "kind",
            "architecture",
            "base",
            "examples",
            "data_hash",
            "promoted",
            "in_use_for",
            "pruned",
            "quality",
            "estimate",
            "comparison",
            "report",
            "created_at",
        ]

    def get_promoted(self, version: ModelVersion) -> bool:
        return bool(self.get_in_use_for(version))

    def get_in_use_for(self, version: ModelVersion) -> list[str]:
        return [name for name, holder in self.context["in_use"][version.kind].items() if holder == version]


class OptionsSerializer(serializers.Serializer[Any]):
    """Refuses an option that it does not know, since ignoring a misspelt one would do something else than was meant."""

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if unknown := sorted(set(self.initial_data).difference(self.fields, ["csrfmiddlewaretoken"])):
            message = f"There is no such option. The options are {', '.join(self.fields)}."
            raise serializers.ValidationError({name[:60]: [message] for name in unknown[:10]})
        return attrs


class DistilSerializer(OptionsSerializer):
    preset = serializers.ChoiceField(list(PRESETS), required=False)
    seed = serializers.IntegerField(min_value=0, max_value=LARGEST_SEED, required=False)


class TrainSerializer(DistilSerializer):
    model = serializers.ChoiceField(Architecture.choices, default=Architecture.BILSTM_CRF)
    base = serializers.CharField(default="", allow_blank=True, max_length=500, help_text="For site admins only.")


class Train(ProjectEndpoint):
    """Train a model on the project's labels."""

    @extend_schema(request=TrainSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        given = self.given(TrainSerializer)
        return accepted(training_request(self.project, trigger="api", by=self.user, **given))


class Distil(ProjectEndpoint):
    """Teach the fast model what the newest transformer knows."""

    @extend_schema(request=DistilSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        return accepted(distillation_request(self.project, trigger="api", **self.given(DistilSerializer)))


class LabelFiguresSerializer(serializers.Serializer[Any]):
    label = serializers.CharField()  # type: ignore[assignment]
    version = serializers.IntegerField(source="version.number", allow_null=True, help_text="Null for the starter.")
    source = serializers.CharField(allow_null=True, help_text="`test set`, `out-of-fold estimate`, or null.")  # type: ignore[assignment]
    marks = serializers.IntegerField()
    precision = serializers.DictField(allow_null=True)
    recall = serializers.DictField(allow_null=True)
    f1 = serializers.DictField(allow_null=True, help_text="`value`, and its 95% `low` and `high`.")


class InUseSerializer(serializers.Serializer[Any]):
    model = serializers.CharField()
    labels = LabelFiguresSerializer(many=True)
    last_promotion = serializers.DictField(
        child=serializers.IntegerField(allow_null=True), help_text="By kind, the id of what `rollback/` would undo."
    )


class InUse(ProjectEndpoint):
    """The model that makes the records: for each label, the version that answers for it and how well."""

    serializer_class = InUseSerializer

    def get(self, request: Request, slug: str) -> Response:
        in_use = model_in_use(self.project)
        last = {
            kind: standing_promotions(self.project, kind).values_list("pk", flat=True).first() for kind in Kind.values
        }
        described = {"model": in_use.name, "labels": figures_in_use(self.project, in_use), "last_promotion": last}
        return Response(self.get_serializer(described).data)


class InUseArchive(ProjectEndpoint):
    """The model that makes the records, with all its parts, as a ZIP for `lexiscan extract --model`."""

    reader = Role.ADMIN

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str) -> FileResponse:
        return archive_response(self.project, None)


class RollBackSerializer(OptionsSerializer):
    kind = serializers.ChoiceField(Kind.choices, default=Kind.ENTITY)
    promotion = WholeNumberField(
        required=False, help_text="From `in-use/`. With it, a repeated request undoes no more."
    )


class RollBack(ProjectEndpoint):
    """Undo the last promotion of a model for entities, or for topics."""

    @extend_schema(
        request=RollBackSerializer, responses=inline_serializer("RolledBack", {"model": serializers.CharField()})
    )
    def post(self, request: Request, slug: str) -> Response:
        given = self.given(RollBackSerializer)
        model_roll_back(self.project, **given)
        return Response({"model": name_in_use(self.project, given["kind"])})


class VersionEndpoint(ProjectEndpoint):
    serializer_class = VersionSerializer

    def get_serializer_context(self) -> dict[str, Any]:
        if "slug" not in self.kwargs:
            return {}
        return {"in_use": {Kind.ENTITY: model_in_use(self.project).versions, Kind.TOPIC: topic_versions(self.project)}}


class Versions(VersionEndpoint, ListAPIView[Any]):
    """The project's models, newest first, with their quality on the test set."""

    filterset_fields = ["kind"]

    def get_queryset(self) -> QuerySet[ModelVersion]:
        return self.project.versions.select_related("run__snapshot")


class OneVersion(VersionEndpoint):
    """A model that has not been pruned. `number` may be `latest`."""

    def get(self, request: Request, slug: str, number: str) -> Response:
        return Response(self.get_serializer(version_named(self.project, number)).data)


class VersionArchive(ProjectEndpoint):
    """A model's folder as a ZIP, for `lexiscan extract --model`. `number` may be `latest`."""

    reader = Role.ADMIN

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str, number: str) -> FileResponse:
        return archive_response(self.project, version_named(self.project, number))


class OutOfFoldErrorSerializer(serializers.ModelSerializer[OutOfFoldError]):
    text = serializers.CharField(source="sentence.content")
    expected = serializers.JSONField(help_text="Marks that were missed, each as its start and end in `text`.")
    found = serializers.JSONField(help_text="Marks that were made wrongly.")

    class Meta:
        model = OutOfFoldError
        fields = ["label", "sentence", "text", "expected", "found"]


class VersionErrors(ProjectEndpoint, ListAPIView[Any]):
    """Some of the errors behind a version's out-of-fold estimate, for each label."""

    serializer_class = OutOfFoldErrorSerializer
    filterset_fields = ["label"]

    def get_queryset(self) -> QuerySet[OutOfFoldError]:
        if "number" not in self.kwargs:
            return OutOfFoldError.objects.none()
        return version_named(self.project, self.kwargs["number"]).errors.select_related("sentence")


class PromoteSerializer(OptionsSerializer):
    labels = serializers.ListField(
        child=serializers.CharField(), required=False, allow_empty=False, help_text="By default, all that it knows."
    )


class Promote(VersionEndpoint):
    """Have this model make the project's records, or find its clauses. `latest` is the newest for records."""

    @extend_schema(request=PromoteSerializer)
    def post(self, request: Request, slug: str, number: str) -> Response:
        version = version_named(self.project, number)
        model_promote(version, self.given(PromoteSerializer).get("labels"), by=self.user)
        return Response(self.get_serializer(version).data)
