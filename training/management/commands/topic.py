from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Sequence
from typing import Any

from django.db import transaction

from annotation.core.projects import project_named
from annotation.errors import RefusedError
from annotation.labelling.catalogue import catalogue
from annotation.labelling.labels import topic_named
from annotation.management import base
from annotation.models import Project
from training.clauses.search import clauses_request
from training.models import Architecture
from training.runs.topics import awaiting_first_version
from training.runs.triggers import training_request
from training.topics.overview import topics_progress
from training.topics.services import topic_add, topic_retire, topic_update

ACTIONS = {
    "list": "list a project's topics, with how far each has come",
    "add": "add a topic of your own, or any of the starter's by name",
    "edit": "change a topic",
    "retire": "stop looking for topics; their answers are kept",
    "search": "search the contracts that are waiting for it",
}


def percentage(typed: str) -> float:
    """90, 90% and 0.9 are the same."""
    number = float(typed.removesuffix("%"))
    return number / 100 if number > 1 else number


class Command(base.Command):
    help = "Choose the topics that a project's contracts are searched for, such as change of control."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        actions.add_parser("catalogue", help="list the topics that the starter knows")
        for name, summary in ACTIONS.items():
            action = actions.add_parser(name, help=summary)
            action.add_argument("project")
            if name in ("add", "edit", "retire"):
                action.add_argument("names", nargs="+", metavar="TOPIC")
                action.add_argument("--no-search", action="store_true", help="leave the search to the server")
            if name in ("add", "edit"):
                action.add_argument("--definition", metavar="TEXT")
                action.add_argument("--example", action="append", dest="examples", metavar="SENTENCE")
                action.add_argument("--recall", type=percentage, metavar="PERCENT", help="the recall to aim for (90)")
            if name == "edit":
                action.add_argument("--focus", action=BooleanOptionalAction, help="ask annotators about it alone")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        if action == "catalogue":
            self.stdout.write("\n".join(f"{name}\t{definition}" for name, definition in catalogue().items()))
            return
        project = project_named(options["project"])
        if action == "list":
            self.list(project)
            return
        changes = {
            name: options[name]
            for name in ("definition", "examples", "recall", "focus")
            if options.get(name) is not None
        }
        self.change(project, action, options.get("names", []), changes)
        if not options.get("no_search"):
            if awaiting_first_version(project):
                self.see_through(training_request(project, trigger="new topic", model=Architecture.CLAUSES, send=False))
            self.see_through(clauses_request(project, send=False))

    @transaction.atomic
    def change(self, project: Project, action: str, names: Sequence[str], changes: dict[str, Any]) -> None:
        if len(names) > 1 and changes.keys() & {"definition", "examples"}:
            raise RefusedError(
                'A definition or an example is for one topic. Quote a name with spaces: "Force Majeure".'
            )
        for name in names:
            if action == "add":
                topic_add(project, name=name, **changes)
            elif action == "edit":
                topic_update(topic_named(project, name), **changes)
            else:
                topic_retire(topic_named(project, name))

    def list(self, project: Project) -> None:
        for row in topics_progress(project):
            found = f"in {row.contracts} of {row.searched} contracts"
            answers = f"{row.answers} answers, {row.relevant_answers} relevant"
            aim = f"aims at {100 * row.topic.details.recall:g}%"
            self.stdout.write("\t".join((row.topic.name, row.model or "no model yet", aim, found, answers)))
