import json
from argparse import ArgumentParser
from typing import Any

from annotation.core.projects import project_named
from annotation.jobs.services import job_enqueue
from annotation.labelling.labels import topic_named
from annotation.management import base
from diligence.job_table import DiligenceJob
from diligence.recall.api import RecallSerializer
from diligence.recall.contracts import contracts_draw, unread_draws
from diligence.recall.overview import recall_overview
from diligence.recall.services import round_request
from training.clauses.search import clauses_request


class Command(base.Command):
    help = "Show how many contracts the report may be missing, or draw more contracts or sentences to audit it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--contracts", type=int, metavar="N", help="draw this many more to be read in full")
        parser.add_argument("--draw", type=int, metavar="N", help="queue this many more sentences to be audited")
        parser.add_argument("--topic", action="append", default=[], help="aim the draws at this topic")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, draw: int | None, topic: list[str], **options: Any) -> None:
        project = project_named(options["project"])
        topics = [topic_named(project, name) for name in topic]
        self.see_through(clauses_request(project, send=False))
        self.see_through(job_enqueue(project, DiligenceJob.RECALL, send=False))
        if options["contracts"] is not None:
            contracts_draw(project, size=options["contracts"])
            self.stdout.write("\n".join(unread_draws(project).values_list("document__name", flat=True)))
            return
        if draw is not None:
            self.see_through(round_request(project, size=draw, topics=topics, send=False))
            return
        overview = RecallSerializer(recall_overview(project)).data
        shown = [one for one in overview["topics"] if not topics or one["id"] in {topic.pk for topic in topics}]
        if options["json"]:
            self.stdout.write(json.dumps(overview | {"topics": shown}))
            return
        lines = [f"{one['name']}: {one['missed']['statement']} {one['statement']}" for one in shown]
        assumed = [overview["assumption"]] if any(one["figures"] for one in shown) else []
        self.stdout.write("\n".join([*lines, "", overview["method"], *assumed]))
