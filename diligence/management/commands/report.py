import io
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from annotation.core.projects import project_named
from annotation.errors import RefusedError
from annotation.labelling.labels import topic_named
from annotation.management import base
from diligence.report.rows import Report
from diligence.report.workbook import report_write
from training.clauses.search import clauses_request


class Command(base.Command):
    help = "Write a project's due-diligence report as XLSX, after searching any contracts that still need it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--output", type=Path, metavar="FILE", help="PROJECT-due-diligence.xlsx by default")
        parser.add_argument("--topic", help="only this topic")

    def handle(self, *args: Any, output: Path | None, topic: str | None, **options: Any) -> None:
        project = project_named(options["project"])
        only = topic_named(project, topic) if topic else None
        output = output or Path(f"{project.slug}-due-diligence.xlsx")
        self.see_through(clauses_request(project, send=False))
        # In memory first, so that a failure leaves an earlier report whole.
        report_write(Report(project, topic=only), workbook := io.BytesIO(), site=settings.PUBLIC_URL)
        try:
            output.write_bytes(workbook.getvalue())
        except OSError as error:
            raise RefusedError(f"{output} cannot be written: {error.strerror}.") from error
        self.say(f"The report is in {output}.")
