import sys
from argparse import ArgumentParser
from getpass import getpass
from typing import Any

from annotation.core.projects import project_named
from annotation.management import base
from annotation.studio.own.services import studio_connect, studio_disconnect


class Command(base.Command):
    help = "Have a project labelled in a Label Studio that your team runs, or in the built-in one again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        connect = actions.add_parser("connect", help="connect; the token is read from standard input")
        connect.add_argument("project")
        connect.add_argument("url")
        connect.add_argument("--site-url", default="", help="LexiScan's address as Label Studio sees it, for webhooks")
        connect.add_argument("--topics", action="store_true", help="also ask about topics there")
        disconnect = actions.add_parser("disconnect", help="go back to the built-in Label Studio")
        disconnect.add_argument("project")
        disconnect.add_argument("--force", action="store_true", help="even if the last answers cannot be fetched")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        project = project_named(options["project"])
        if action == "disconnect":
            studio_disconnect(project, force=options["force"])
            self.say("The project is labelled in the built-in Label Studio again.")
            return
        # An argument would show in the shell's history and the list of processes.
        token = getpass("Token: ") if sys.stdin.isatty() else sys.stdin.readline()
        given = {"url": options["url"], "site_url": options["site_url"], "teaches_topics": options["topics"]}
        self.see_through(studio_connect(project, token=token, send=False, **given))
