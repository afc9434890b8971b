from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import ProjectEndpoint
from diligence.amendments.api import DaySerializer
from diligence.deadlines.calendars import calendar_download
from diligence.deadlines.services import project_deadlines


class PeriodSerializer(DaySerializer):
    days = serializers.IntegerField(default=365, min_value=0, max_value=36_500, help_text="How far ahead to look.")


class DeadlineSerializer(serializers.Serializer[Any]):
    day = serializers.DateField()
    kind = serializers.CharField(help_text="notice, renewal or end.")
    document = serializers.IntegerField()
    name = serializers.CharField(source="record.file")
    parties = serializers.ListField(child=serializers.CharField())
    ends_on = serializers.DateField(allow_null=True, help_text="The day on which a notice ends the contract.")
    needs_review = serializers.BooleanField(source="record.needs_review")


class DeadlineList(ProjectEndpoint):
    """Each contract's next last day to give notice, and the day on which it next ends or renews, soonest first."""

    @extend_schema(parameters=[PeriodSerializer], responses=DeadlineSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        coming: Any = project_deadlines(self.project, **self.asked(PeriodSerializer)).coming
        return self.get_paginated_response(DeadlineSerializer(self.paginate_queryset(coming), many=True).data)


class DeadlineCalendar(ProjectEndpoint):
    """The same deadlines as an iCalendar file."""

    @extend_schema(parameters=[PeriodSerializer], responses={(200, "text/calendar"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str) -> HttpResponse:
        return calendar_download(
            request, self.project, project_deadlines(self.project, **self.asked(PeriodSerializer)).coming
        )
