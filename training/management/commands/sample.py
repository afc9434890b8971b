from argparse import ArgumentParser
from typing import Any

from annotation.core.projects import project_named
from annotation.errors import RefusedError
from annotation.jobs.services import job_enqueue
from annotation.management import base
from models.sampling.query import STRATEGY_TITLES
from training.job_table import TrainingJob
from training.sampling.plan import focus_set, strategy_set


class Command(base.Command):
    help = "Choose the next sentences to label. Tasks that someone has open stay as they are."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--strategy", choices=STRATEGY_TITLES, help="the project's strategy from now on")
        focus = parser.add_mutually_exclusive_group()
        focus.add_argument("--focus", metavar="LABEL", help="choose sentences for this label from now on")
        focus.add_argument("--no-focus", dest="focus", action="store_const", const="", help="for all labels again")
        parser.add_argument("--topics", action="store_true", help="choose sentences to ask about topics")

    def handle(self, *args: Any, strategy: str | None, **options: Any) -> None:
        project = project_named(options["project"])
        if options["focus"] is not None:
            if options["topics"]:
                raise RefusedError("--focus is for labels. `lexiscan topic` focuses on a topic.")
            focus_set(project, options["focus"])
        if strategy:
            strategy_set(project, strategy)
        self.see_through(
            job_enqueue(project, TrainingJob.SAMPLE_TOPICS if options["topics"] else TrainingJob.SAMPLE, send=False)
        )
