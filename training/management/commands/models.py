from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.core.projects import project_named
from annotation.errors import RefusedError
from annotation.management import base
from annotation.models import Kind, Project
from annotation.templatetags.lexiscan_tags import interval
from training.registry.services import DOES, promoted_version, version_export, version_named
from training.registry.verdicts import verdict_in_words


class Command(base.Command):
    help = "List a project's models with their F1 on the test set, or export one for `lexiscan extract --model`."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--export", nargs=2, metavar=("VERSION", "DIR"), help="write a version to a new folder")

    def handle(self, *args: Any, export: list[str] | None, **options: Any) -> None:
        project = project_named(options["project"])
        if export:
            self.export(project, export[0], Path(export[1]))
            return
        promoted = [promoted_version(project, kind) for kind in Kind]
        for version in project.versions.select_related("run__snapshot").reverse():
            f1 = interval(version.quality.get("all", {}).get("f1"))
            verdict = DOES[version.kind].capitalize() if version in promoted else verdict_in_words(version)
            columns = (version.number, version.run.architecture, f"{version.run.snapshot.examples} sentences")
            self.stdout.write("\t".join(map(str, (*columns, f"F1 {f1}", verdict))))

    def export(self, project: Project, name: str, folder: Path) -> None:
        version = version_named(project, name)
        try:
            if folder.exists() and any(folder.iterdir()):
                raise RefusedError(f"{folder} is not empty. Name a new folder.")
            version_export(version, folder)
        except OSError as error:
            raise RefusedError(f"{error.filename}: {error.strerror}.") from error
        self.say(f"{version.name} is in {folder}.")
