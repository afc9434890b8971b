from argparse import ArgumentParser
from typing import Any

from annotation.management import base
from annotation.operations.serving.server import serve


class Command(base.Command):
    help = "Start the site, the workers, the scheduler and Label Studio. Ctrl-C stops them all."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--demo", action="store_true", help="add a project of twelve made-up contracts")
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets other machines in (127.0.0.1)")
        parser.add_argument("--port", type=int, default=8000, help="(8000)")

    def handle(self, *args: Any, demo: bool, host: str, port: int, **options: Any) -> None:
        serve(host=host, port=port, demo=demo, say=self.say)
