from argparse import ArgumentParser
from typing import Any

from annotation.core.projects import project_named
from annotation.management import base
from annotation.projects.services import label_add
from lexiscan.fields.schema import OWN_TYPES
from training.screen.fields import CONTRACTS, proposals_request


class Command(base.Command):
    help = "Add a field of your own to a project, change one, or list them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="add a field, or change the one of that name")
        add.add_argument("project")
        add.add_argument("name", help="such as “monthly rent”; a register's column of that name teaches it")
        add.add_argument("--type", choices=OWN_TYPES, help="how its values are read and checked (default: text)")
        count = add.add_mutually_exclusive_group()
        count.add_argument("--single", action="store_true", default=None, help="at most one value a contract")
        count.add_argument("--many", dest="single", action="store_false", default=None, help="any number (the default)")
        add.add_argument("--definition", default="", metavar="TEXT", help="what it means, or a choice's question")
        add.add_argument(
            "--choice", action="append", dest="choices", metavar="ANSWER", help="repeat it (default: Yes and No)"
        )
        propose = actions.add_parser("propose", help="have the project's language model propose a field's values")
        propose.add_argument("project")
        propose.add_argument("name")
        propose.add_argument("--contracts", type=int, default=CONTRACTS, metavar="N", help="how many to ask about (30)")
        actions.add_parser("list", help="list a project's labels").add_argument("project")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        project = project_named(options["project"])
        if action == "add":
            details = {name: options[name] for name in ("name", "definition", "type", "single", "choices")}
            self.stdout.write(label_add(project, **details).name)
        elif action == "propose":
            self.see_through(proposals_request(project, options["name"], contracts=options["contracts"], send=False))
        else:
            for label in project.entity_labels():
                self.stdout.write("\t".join([label.name, label.type_in_words, " ".join(label.definition.split())]))
