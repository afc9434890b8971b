import sys
from argparse import ArgumentParser
from typing import Any

from django.db.models import Q

from annotation.core.projects import project_named
from annotation.errors import RefusedError
from annotation.management import base
from annotation.models import Project
from diligence.retention.erasing import erase
from diligence.retention.impact import impact_of
from diligence.retention.services import documents_chosen, documents_delete, project_delete


class Command(base.Command):
    help = "Delete contracts, or a whole project, for good. Prints the models that were trained on them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("--contract", action="append", metavar="NAME_OR_ID", help="may be repeated")
        what.add_argument("--whole-project", action="store_true")
        parser.add_argument("--yes", action="store_true", help="do not ask")

    def handle(self, *args: Any, contract: list[str] | None, yes: bool, **options: Any) -> None:
        project = project_named(options["project"])
        ids = [document_named(project, name) for name in contract or []]
        self.say(str(impact_of(project, documents_chosen(project, ids) if contract else None)))
        if not yes and not self.confirmed():
            raise RefusedError("Nothing was deleted. Confirm, or give --yes.")
        deletion = documents_delete(project, ids) if contract else project_delete(project)
        erase(deletion, unhurried=True)
        for name in deletion.trained_models:
            self.stdout.write(name)
        if deletion.in_former_studio:
            self.say("Some of it is in a Label Studio that the project has left. Delete it there.")
        self.say(
            f"Deleted, but not yet everywhere: {deletion.problem} It is tried again."
            if deletion.problem
            else "Deleted."
        )

    def confirmed(self) -> bool:
        self.say('Type "delete" to go on.')
        return sys.stdin.readline().strip() == "delete"


def document_named(project: Project, name: str) -> int:
    named = Q(name=name) | Q(pk=int(name)) if name.isdecimal() else Q(name=name)
    found = list(project.documents.filter(named).values_list("pk", flat=True))
    if not found:
        in_folders = project.documents.filter(name__endswith=f"/{name}").values_list("pk", "name")
        found = [pk for pk, path in in_folders if path.endswith(name)]  # SQLite alone would ignore case
    if not found:
        raise RefusedError(f"There is no contract {name} in {project.slug}.")
    if len(found) > 1:
        raise RefusedError(f"{name} fits the contracts {', '.join(map(str, found))}. Give one of these ids.")
    return found[0]
