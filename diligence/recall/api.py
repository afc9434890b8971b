from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import ProjectEndpoint
from annotation.core.numbers import WholeNumberField
from annotation.jobs.api import JobSerializer, accepted
from annotation.labelling.labels import topic_or_404
from annotation.models import Role
from diligence.recall import contracts, services
from diligence.recall.overview import recall_overview
from diligence.recall.statements import Statement


class RecallFiguresSerializer(serializers.Serializer[Any]):
    target = serializers.FloatField()
    value = serializers.FloatField()
    low = serializers.FloatField(help_text="Holds with 95% confidence, under the assumption.")
    high = serializers.FloatField(help_text="Holds with 95% confidence.")
    assuming_nothing = serializers.FloatField(help_text="The lower bound without the assumption.")
    contradicted = serializers.BooleanField(help_text="The audit contradicts the assumption, so `low` does without it.")
    contracts = serializers.IntegerField()
    audited = serializers.IntegerField()
    unanswered = serializers.IntegerField()
    found = serializers.IntegerField()
    missed = serializers.IntegerField()
    known = serializers.IntegerField(help_text="Sentences that people had marked relevant before the audit.")


class MoreAuditSerializer(serializers.Serializer[Any]):
    sentences = serializers.IntegerField()
    hours = serializers.FloatField()
    low = serializers.FloatField(help_text="The lower bound to expect then.")


class LowerCutoffSerializer(serializers.Serializer[Any]):
    choice = serializers.CharField(help_text="`likely`: the estimate reaches the target. `assured`: the bound does.")
    cutoff = serializers.FloatField()
    sentences = serializers.IntegerField(help_text="How many more the report would list.")
    hours = serializers.FloatField()


class MissedContractsSerializer(serializers.Serializer[Any]):
    statement = serializers.CharField(source="text")
    unlisted = serializers.IntegerField(help_text="Contracts that were searched, are not listed and were not read.")
    about = serializers.FloatField(help_text="How many of them probably have the clause.")
    at_most = serializers.IntegerField(allow_null=True, help_text="With 95% confidence. Null until an audit.")
    read = serializers.IntegerField()
    met = serializers.IntegerField(help_text="Those that the audit read and found the clause in.")


class ContractRoundSerializer(serializers.Serializer[Any]):
    contracts = serializers.IntegerField()
    hours = serializers.FloatField()
    at_most = serializers.IntegerField(help_text="The bound on the worst topic then, if the readers find nothing.")


class DrawnContractSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="document.pk")
    name = serializers.CharField(source="document.name")
    read = serializers.BooleanField()


class NewContractRoundSerializer(serializers.Serializer[Any]):
    size = serializers.IntegerField(default=contracts.USUAL_SIZE, min_value=1, max_value=contracts.LARGEST_ROUND)
    afresh = serializers.BooleanField(default=False, help_text="Begin a new audit, of the report as it is now.")


class TopicRecallSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="statement.topic.pk")
    name = serializers.CharField(source="statement.topic.name")
    state = serializers.ChoiceField(Statement.STATES, source="statement.state")
    statement = serializers.CharField(source="statement.text")
    figures = RecallFiguresSerializer(source="statement.figures", allow_null=True)
    missed = MissedContractsSerializer()
    more_audit = MoreAuditSerializer(many=True)
    lower_cutoffs = LowerCutoffSerializer(many=True)


class RecallSerializer(serializers.Serializer[Any]):
    method = serializers.CharField()
    contract_rounds = ContractRoundSerializer(many=True)
    drawn_contracts = DrawnContractSerializer(many=True)
    assumption = serializers.CharField()
    seconds_a_sentence = serializers.FloatField(source="pace.seconds")
    pace_measured = serializers.BooleanField(source="pace.measured")
    round = serializers.DictField(
        child=serializers.IntegerField(), allow_null=True, help_text="The `size` of the round under way, and `done`."
    )
    topics = TopicRecallSerializer(many=True)


class NewRecallRoundSerializer(serializers.Serializer[Any]):
    size = serializers.IntegerField(
        default=services.ROUND_SIZE, min_value=services.SMALLEST_ROUND, max_value=services.LARGEST_ROUND
    )
    topics = serializers.ListField(
        child=WholeNumberField(),
        default=list,
        max_length=200,
        help_text="The ids of the topics to aim at; all by default.",
    )


class CutoffChoiceSerializer(serializers.Serializer[Any]):
    choice = serializers.ChoiceField(services.CUTOFF_CHOICES, help_text="One that is on offer, or the model's `own`.")


class RecallOverview(ProjectEndpoint):
    """Each topic's audited recall, and what more review would buy."""

    serializer_class = RecallSerializer

    def get(self, request: Request, slug: str) -> Response:
        return Response(RecallSerializer(recall_overview(self.project)).data)


class RecallRoundEndpoint(ProjectEndpoint):
    """Draw more sentences for the recall audit, or stop the round that is under way."""

    @extend_schema(request=NewRecallRoundSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        given = self.given(NewRecallRoundSerializer)
        topics = [topic_or_404(self.project, pk) for pk in given["topics"]]
        return accepted(services.round_request(self.project, size=given["size"], topics=topics))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        services.round_stop(self.project)
        return Response(status=204)


class RecallCutoff(ProjectEndpoint):
    """Adopt a cut-off that the audit offers. The report follows in the background."""

    @extend_schema(request=CutoffChoiceSerializer, responses={204: None})
    def put(self, request: Request, slug: str, pk: int) -> Response:
        services.cutoff_choose(topic_or_404(self.project, pk), self.given(CutoffChoiceSerializer)["choice"])
        return Response(status=204)


class ContractRound(ProjectEndpoint):
    """Draw contracts to be read in full, or stop the round that is under way."""

    @extend_schema(request=NewContractRoundSerializer, responses={201: DrawnContractSerializer(many=True)})
    def post(self, request: Request, slug: str) -> Response:
        contracts.contracts_draw(self.project, **self.given(NewContractRoundSerializer))
        drawn = contracts.round_draws(self.project).select_related("document")
        return Response(DrawnContractSerializer(drawn, many=True).data, status=201)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        contracts.contracts_round_stop(self.project)
        return Response(status=204)


class ContractReading(ProjectEndpoint):
    """Say that a drawn contract has been read in full and all its clauses confirmed, or take that back."""

    writer = Role.REVIEWER

    @extend_schema(request=None, responses={204: None})
    def put(self, request: Request, slug: str, pk: int) -> Response:
        contracts.reading_mark(get_object_or_404(self.project.documents, pk=pk), read=True, by=self.user)
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        contracts.reading_mark(get_object_or_404(self.project.documents, pk=pk), read=False, by=self.user)
        return Response(status=204)
