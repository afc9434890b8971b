from argparse import ArgumentParser
from typing import Any

from annotation.core.projects import project_named
from annotation.management import base
from annotation.models import Project
from annotation.projects.services import SETTINGS, label_add, project_create, project_update


def add_settings(parser: ArgumentParser) -> None:
    parser.add_argument("name")
    parser.add_argument("--date-order", choices=["dmy", "mdy", ""], help="how to read 04/09/2021")
    parser.add_argument("--double-percent", type=int, metavar="N", help="share that two people label (20)")
    parser.add_argument("--agreement-threshold", type=float, metavar="KAPPA", help="warn below this (0.8)")
    parser.add_argument("--guidelines", metavar="TEXT", help="shown to annotators as they label")
    parser.add_argument("--retrain-after", type=int, metavar="N", help="new labels between trainings (50); 0 for never")
    parser.add_argument("--retrain-hours", type=int, metavar="N", help="hours between scheduled trainings (0: never)")
    parser.add_argument("--audit-percent", type=int, metavar="N", help="share of labelling that measures models (10)")
    parser.add_argument("--batch-size", type=int, metavar="N", help="sentences that a round queues (100)")
    parser.add_argument(
        "--no-starter", dest="use_starter", action="store_false", default=None, help="learn from your labels alone"
    )


class Command(base.Command):
    help = "Create, change or list projects."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="create a project")
        add_settings(create)
        create.add_argument("--label", action="append", default=[], help="repeat it to replace the six default labels")
        change = actions.add_parser("set", help="change a project's settings")
        add_settings(change)
        change.add_argument("--add-label", action="append", default=[], dest="label")
        actions.add_parser("list", help="list the projects")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        settings = {name: options[name] for name in SETTINGS if options.get(name) is not None}
        if action == "create":
            self.stdout.write(project_create(name=options["name"], labels=options["label"], **settings).slug)
        elif action == "set":
            project = project_update(project_named(options["name"]), **settings)
            for label in options["label"]:
                label_add(project, name=label)
        else:
            for project in Project.objects.all():
                self.stdout.write(project.slug)
