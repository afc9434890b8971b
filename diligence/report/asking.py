"""What the report's pages and endpoints share."""

import tempfile
from collections.abc import Callable
from typing import IO, Any

from django.core.exceptions import BadRequest
from django.http import FileResponse, HttpRequest
from rest_framework import serializers

from annotation.core.numbers import WholeNumberField
from annotation.labelling.labels import topic_or_404
from annotation.models import Project
from diligence.report.rows import FILTERS, Report


class ReportFilterSerializer(serializers.Serializer[Any]):
    topic = serializers.ListField(
        child=WholeNumberField(), required=False, max_length=200, help_text="A topic's id. Repeat it for several."
    )
    finding = serializers.ChoiceField(
        FILTERS, required=False, help_text="Of several topics, `none` must hold for all, and any other for one."
    )
    name = serializers.CharField(required=False, max_length=200, help_text="A part of the contract's file name.")


def report_asked(project: Project, asked: dict[str, Any]) -> Report:
    """Make the report that some validated filters describe."""
    topics = [topic_or_404(project, pk) for pk in asked.get("topic", ())]
    return Report(project, topics=topics, finding=asked.get("finding", ""), name=asked.get("name", ""))


def report_in_address(request: HttpRequest, project: Project) -> Report:
    """Make the report that a page's address asks for."""
    given: dict[str, Any] = {name: value for name, value in request.GET.dict().items() if value.strip()}
    asked = ReportFilterSerializer(data=given | {"topic": list(filter(None, request.GET.getlist("topic")))})
    if not asked.is_valid():
        raise BadRequest("The report has no such filter.")
    return report_asked(project, asked.validated_data)


def report_writer(extension: str) -> Callable[..., None]:
    """Load what writes an XLSX or a DOCX file. Their libraries are slow to import."""
    if extension == "docx":
        from diligence.report.schedule import schedule_write

        return schedule_write
    from diligence.report.workbook import workbook_write

    return workbook_write


def file_response(request: HttpRequest, report: Report, extension: str) -> FileResponse:
    """Write the report, and send it as a download."""
    file: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    report_writer(extension)(report, file, site=request.build_absolute_uri("/").rstrip("/"), download=True)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{report.project.slug}-due-diligence.{extension}")
