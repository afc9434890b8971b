from functools import cached_property
from typing import Any

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import ProjectEndpoint
from diligence.report.asking import ReportFilterSerializer, report_asked, workbook_response
from diligence.report.rows import Finding, Report
from training.models.clauses import StoredClause

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class ReportTopicSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="topic.pk")
    name = serializers.CharField(source="topic.name")
    contracts = serializers.DictField(child=serializers.IntegerField(), help_text="How many have each finding.")
    recall = serializers.CharField(source="statement.text")
    screen = serializers.CharField(help_text="What part a language model had, if any.")


class ReportCellSerializer(serializers.Serializer[Any]):
    topic = serializers.CharField(source="topic.name")
    finding = serializers.ChoiceField(Finding.choices)
    pages = serializers.ListField(child=serializers.IntegerField())
    confirmed = serializers.IntegerField(help_text="Passages that a person accepted or added.")
    rejected = serializers.IntegerField()


class ReportRowSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    note = serializers.CharField(help_text="Why the contract, or a part of it, could not be read.")
    topics = ReportCellSerializer(source="cells", many=True)


class ReportPassageSerializer(serializers.ModelSerializer[StoredClause]):
    contract = serializers.CharField(source="document.name")
    topic = serializers.CharField(source="topic.name")
    decided_by = serializers.CharField(source="decided_by.username", allow_null=True)

    class Meta:
        model = StoredClause
        fields = [
            "id", "document", "contract", "topic", "page", "start", "end", "text", "score",
            "decision", "decided_by", "decided_at",
        ]  # fmt: skip


class ReportPassageFilterSerializer(ReportFilterSerializer):
    rejected = serializers.BooleanField(default=False, help_text="List what reviewers rejected instead.")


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

    @extend_schema(responses=ReportTopicSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return Response(ReportTopicSerializer(Report(self.project).summary(), many=True).data)


class ReportContracts(ReportEndpoint):
    """Contracts by topics. `none` means searched with nothing found; `unread` means not searched yet."""

    @extend_schema(parameters=[ReportFilterSerializer], responses=ReportRowSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        rows = self.report.rows(self.page(self.report.contracts().values_list("pk", flat=True)))
        return self.get_paginated_response(ReportRowSerializer(rows, many=True).data)


class ReportPassages(ReportEndpoint):
    """The report's passages. One with a decision but nobody in `decided_by` follows from annotators' answers."""

    @extend_schema(parameters=[ReportPassageFilterSerializer], responses=ReportPassageSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        clauses = self.report.passages(rejected=self.asked(ReportPassageFilterSerializer)["rejected"])
        page = self.page(clauses.select_related("document", "topic", "decided_by"))
        return self.get_paginated_response(ReportPassageSerializer(page, many=True).data)


class ReportWorkbook(ReportEndpoint):
    """The due-diligence report as XLSX."""

    @extend_schema(parameters=[ReportFilterSerializer], responses={(200, XLSX): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str) -> FileResponse:
        return workbook_response(request, self.report)
