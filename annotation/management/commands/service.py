from argparse import SUPPRESS, ArgumentParser
from typing import Any

from annotation.errors import RefusedError
from annotation.job_registry import Queue
from annotation.jobs.scheduler import scheduler_run
from annotation.management import base
from annotation.operations.serving.alone import scheduler_alone, site_alone, studio_alone
from annotation.operations.serving.ports import PortError
from annotation.studio.embedded import studio_install


class Command(base.Command):
    help = "Run one part alone, as in a container. `lexiscan worker` runs a worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parts = parser.add_subparsers(dest="part", required=True)
        site = parts.add_parser("site", help="the pages and the API; run as many as you like")
        scheduler = parts.add_parser("scheduler", help="the clock of background work; run one")
        scheduler.add_argument("--standby", action="store_true", help=SUPPRESS)  # as a child of `lexiscan serve`
        studio = parts.add_parser("label-studio", help="the built-in Label Studio; run one")
        studio.add_argument("--install-only", action="store_true", help="install it and stop, as for an image")
        for server, port in ((site, 8000), (studio, 8080)):
            server.add_argument("--host", default="127.0.0.1", help="(127.0.0.1)")
            server.add_argument("--port", type=int, default=port, help=f"({port})")

    def handle(self, *args: Any, part: str, **options: Any) -> None:
        if options.get("install_only"):
            studio_install(self.say)
        elif options.get("standby"):
            scheduler_run(list(Queue))
        elif part == "scheduler":
            scheduler_alone()
        else:
            start = site_alone if part == "site" else studio_alone
            try:
                start(options["host"], options["port"], self.say).become()
            except PortError as error:
                raise RefusedError(str(error)) from error
