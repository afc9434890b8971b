import io
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from annotation.core.projects import project_named
from annotation.errors import RefusedError
from annotation.labelling.labels import topic_named
from annotation.management import base
from diligence.report.asking import report_writer
from diligence.report.rows import Report
from training.clauses.search import clauses_request


class Command(base.Command):
    help = "Write a project's due-diligence report as XLSX or DOCX, after searching any contracts that still need it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument(
            "--output",
            type=Path,
            metavar="FILE",
            help="a name that ends in .docx gives the schedule; default: PROJECT-due-diligence.xlsx",
        )
        parser.add_argument("--topic", action="append", default=[], help="only this topic; repeat it for several")

    def handle(self, *args: Any, output: Path | None, topic: list[str], **options: Any) -> None:
        project = project_named(options["project"])
        topics = [topic_named(project, name) for name in topic]
        output = output or Path(f"{project.slug}-due-diligence.xlsx")
        self.see_through(clauses_request(project, send=False))
        # In memory first, so that a failure leaves an earlier report whole.
        write = report_writer(output.suffix.lower().removeprefix("."))
        write(Report(project, topics=topics), written := io.BytesIO(), site=settings.PUBLIC_URL)
        try:
            output.write_bytes(written.getvalue())
        except OSError as error:
            raise RefusedError(f"{output} cannot be written: {error.strerror}.") from error
        self.say(f"The report is in {output}.")
