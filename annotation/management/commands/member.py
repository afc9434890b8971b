from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from annotation.accounts.links import Link, link_issue
from annotation.core.projects import project_named
from annotation.errors import RefusedError
from annotation.management import base
from annotation.members.services import member_add, member_named, member_remove, member_set_role
from annotation.models import Role


class Command(base.Command):
    help = "Add a person to a project, change their role, remove them, or make a link at which they choose a password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["add", "role", "remove", "link"])
        parser.add_argument("project")
        parser.add_argument("username")
        parser.add_argument("--role", choices=Role.values, help="annotator by default; `add` never lowers a role")

    def handle(self, *args: Any, action: str, username: str, role: str | None, **options: Any) -> None:
        project = project_named(options["project"])
        if action == "remove":
            member_remove(project, username=username)
        elif action == "link":
            self.show(link_issue(member_named(project, username).user, by=None, project=project))
        elif action == "role" and role is None:
            raise RefusedError("Say which role, with --role.")
        else:
            give = member_add if action == "add" else member_set_role
            welcome = give(project, username=username, role=role or Role.ANNOTATOR)
            if welcome.link:
                self.show(welcome.link)
            else:
                self.say(welcome.without_link())

    def show(self, link: Link) -> None:
        how = f"This link was mailed to {link.username}" if link.mailed else f"Send {link.username} this link"
        self.say(f"{how}. It works once, within seven days.")
        if link.for_waiting_role:
            self.say("Their new role begins when they have used it, since someone else could know their password.")
        if not settings.PUBLIC_URL:
            self.say("If people reach the site at another address, put that in its place, or set LEXISCAN_PUBLIC_URL.")
        self.stdout.write(link.url or "")
