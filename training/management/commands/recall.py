import json
from argparse import ArgumentParser
from typing import Any

from annotation.jobs.services import job_enqueue
from annotation.management import base
from annotation.projects.services import project_named
from training.recall.api import RecallSerializer
from training.recall.overview import recall_overview
from training.recall.services import round_request
from training.report.asking import topic_named
from training.topics.scanning import clauses_request


class Command(base.Command):
    help = "Show what the audit says about each topic's recall, or draw more sentences for it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--draw", type=int, metavar="N", help="queue this many more sentences to be audited")
        parser.add_argument("--topic", action="append", default=[], help="aim the draws at this topic")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, draw: int | None, topic: list[str], **options: Any) -> None:
        project = project_named(options["project"])
        topics = [topic_named(project, name) for name in topic]
        self.see_through(clauses_request(project, send=False))
        self.see_through(job_enqueue(project, "recall", send=False))
        if draw is not None:
            self.see_through(round_request(project, size=draw, topics=topics, send=False))
            return
        overview = RecallSerializer(recall_overview(project)).data
        lines = [f"{one['name']}: {one['statement']}" for one in overview["topics"]]
        self.stdout.write(json.dumps(overview) if options["json"] else "\n".join([*lines, "", overview["assumption"]]))
