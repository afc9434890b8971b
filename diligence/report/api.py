from functools import cached_property
from typing import Any

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import ProjectEndpoint
from diligence.recall.api import MissedContractsSerializer
from diligence.report.asking import ReportFilterSerializer, file_response, report_asked
from diligence.report.rows import Report
from training.clauses.findings import Finding
from training.models.clauses import StoredClause

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class ReportTopicSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="topic.pk")
    name = serializers.CharField(source="topic.name")
    title = serializers.CharField(source="topic.title")
    contracts = serializers.DictField(child=serializers.IntegerField(), help_text="How many have each finding.")
    recall = serializers.CharField(source="missed.text")
    missed = MissedContractsSerializer()
    screen = serializers.CharField(help_text="What part a language model had, if any.")


class ReportCellSerializer(serializers.Serializer[Any]):
    topic = serializers.CharField(source="topic.name")
    finding = serializers.ChoiceField(Finding.choices)
    found = serializers.BooleanField(help_text="Whether the finding is `confirmed` or `likely`.")
    probability = serializers.FloatField(allow_null=True, help_text="That the contract has the topic.")
    says = serializers.CharField()
    pages = serializers.ListField(child=serializers.IntegerField())
    confirmed = serializers.IntegerField(help_text="Passages that a person accepted or added.")
    rejected = serializers.IntegerField()


class ReportRowSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    note = serializers.CharField(help_text="Why the contract, or a part of it, was not searched.")
    topics = ReportCellSerializer(source="cells", many=True)


class ReportPassageSerializer(serializers.ModelSerializer[StoredClause]):
    contract = serializers.CharField(source="document.name")
    topic = serializers.CharField(source="topic.name")
    says = serializers.CharField()
    decided_by = serializers.CharField(source="decided_by.username", allow_null=True)

    class Meta:
        model = StoredClause
        fields = [
            "id", "document", "contract", "topic", "page", "start", "end", "text", "score", "probability", "says",
            "decision", "decided_by", "decided_at",
        ]  # fmt: skip


class ReportPassageFilterSerializer(ReportFilterSerializer):
    rejected = serializers.BooleanField(default=False, help_text="List what reviewers rejected instead.")
    to_check = serializers.BooleanField(default=False, help_text="List the passages that are only to check instead.")


class ReportEndpoint(ProjectEndpoint):
    filter_backends = ()

    @cached_property
    def report(self) -> Report:
        return report_asked(self.project, self.asked(ReportFilterSerializer))

    def page(self, rows: Any) -> Any:
        return self.paginate_queryset(rows)


class ReportSummary(ReportEndpoint):
    """For each topic of the due-diligence report, how many contracts have it, and what is known of its recall."""

    pagination_class = None

    @extend_schema(parameters=[ReportFilterSerializer], responses=ReportTopicSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return Response(ReportTopicSerializer(self.report.summary(), many=True).data)


class ReportContracts(ReportEndpoint):
    """Contracts by topics. Only `confirmed` and `likely` count as found."""

    @extend_schema(parameters=[ReportFilterSerializer], responses=ReportRowSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        rows = self.report.rows(self.page(self.report.contracts))
        return self.get_paginated_response(ReportRowSerializer(rows, many=True).data)


class ReportPassages(ReportEndpoint):
    """The passages found. One with a decision but nobody in `decided_by` follows from annotators' answers."""

    @extend_schema(parameters=[ReportPassageFilterSerializer], responses=ReportPassageSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        asked = self.asked(ReportPassageFilterSerializer)
        clauses = self.report.passages(next((name for name in ("rejected", "to_check") if asked[name]), "found"))
        page = self.page(clauses.select_related("document", "decided_by").prefetch_related("topic"))
        return self.get_paginated_response(ReportPassageSerializer(page, many=True).data)


class ReportWorkbook(ReportEndpoint):
    """The due-diligence report as XLSX."""

    @extend_schema(parameters=[ReportFilterSerializer], responses={(200, XLSX): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str) -> FileResponse:
        return file_response(request, self.report, "xlsx")


class ReportSchedule(ReportEndpoint):
    """The clauses that were found, as a Word schedule."""

    @extend_schema(parameters=[ReportFilterSerializer], responses={(200, DOCX): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str) -> FileResponse:
        return file_response(request, self.report, "docx")
