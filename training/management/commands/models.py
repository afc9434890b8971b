from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.core.projects import project_named
from annotation.errors import RefusedError
from annotation.management import base
from annotation.models import Project
from annotation.templatetags.lexiscan_tags import interval
from training.evaluation.figures import OUT_OF_FOLD, overall_figures
from training.registry.services import model_export, version_named
from training.registry.verdicts import uses_in_words, verdict_in_words

IN_USE = "in-use"


class Command(base.Command):
    help = "List a project's models with their F1 on the test set, or export one for `lexiscan extract --model`."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument(
            "--export", nargs=2, metavar=("VERSION", "DIR"), help=f"write a version, or `{IN_USE}`, to a new folder"
        )

    def handle(self, *args: Any, export: list[str] | None, **options: Any) -> None:
        project = project_named(options["project"])
        if export:
            self.export(project, export[0], Path(export[1]))
            return
        uses = uses_in_words(project)
        for version in project.versions.select_related("run__snapshot").reverse():
            figures = overall_figures(version)
            f1 = f"F1 {interval(figures.f1)}" + (f", {OUT_OF_FOLD}" if figures.source == OUT_OF_FOLD else "")
            use = uses.get(version, "")
            verdict = use[:1].upper() + use[1:] or verdict_in_words(version)
            columns = (version.number, version.run.architecture, f"{version.run.snapshot.examples} sentences")
            self.stdout.write("\t".join(map(str, (*columns, f1, verdict))))

    def export(self, project: Project, name: str, folder: Path) -> None:
        version = None if name == IN_USE else version_named(project, name)
        try:
            if folder.exists() and any(folder.iterdir()):
                raise RefusedError(f"{folder} is not empty. Name a new folder.")
            exported = model_export(project, version, folder)
        except OSError as error:
            raise RefusedError(f"{error.filename}: {error.strerror}.") from error
        self.say(f"{exported} is in {folder}.")
