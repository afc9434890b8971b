"""What the report's pages and endpoints share."""

import tempfile
from typing import Any

from django.http import FileResponse, HttpRequest
from rest_framework import serializers

from annotation.core.numbers import WholeNumberField
from annotation.labelling.labels import topic_or_404
from annotation.models import Project
from diligence.report.rows import Finding, Report


class ReportFilterSerializer(serializers.Serializer[Any]):
    topic = WholeNumberField(required=False, help_text="A topic's id.")
    finding = serializers.ChoiceField(
        Finding.choices, required=False, help_text="Without a topic, `found` means any topic and `none` all of them."
    )
    name = serializers.CharField(required=False, max_length=200, help_text="A part of the contract's file name.")


def report_asked(project: Project, asked: dict[str, Any]) -> Report:
    topic = topic_or_404(project, asked["topic"]) if "topic" in asked else None
    return Report(project, topic=topic, finding=asked.get("finding", ""), name=asked.get("name", ""))


def workbook_response(request: HttpRequest, report: Report) -> FileResponse:
    from diligence.report.workbook import MOST_TO_DOWNLOAD, report_write

    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    report_write(report, file, site=request.build_absolute_uri("/").rstrip("/"), most=MOST_TO_DOWNLOAD)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{report.project.slug}-due-diligence.xlsx")
