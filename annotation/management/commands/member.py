from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from annotation.accounts.links import Link, link_issue
from annotation.core.projects import project_named
from annotation.management import base
from annotation.members.services import member_add, member_named, member_remove
from annotation.models import Role


class Command(base.Command):
    help = "Add a person to a project, remove one, or make a link at which one chooses a password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["add", "remove", "link"])
        parser.add_argument("project")
        parser.add_argument("username")
        parser.add_argument("--role", choices=Role.values, default=Role.ANNOTATOR.value)

    def handle(self, *args: Any, action: str, username: str, role: str, **options: Any) -> None:
        project = project_named(options["project"])
        if action == "remove":
            member_remove(project, username=username)
        elif action == "link":
            self.show(link_issue(member_named(project, username).user, by=None, project=project))
        elif (welcome := member_add(project, username=username, role=role)).link:
            self.show(welcome.link)
        else:
            self.say(welcome.without_link())

    def show(self, link: Link) -> None:
        how = f"This link was mailed to {link.username}" if link.mailed else f"Send {link.username} this link"
        self.say(f"{how}. It works once, within seven days.")
        if not settings.PUBLIC_URL:
            self.say("If people reach the site at another address, put that in its place, or set LEXISCAN_PUBLIC_URL.")
        self.stdout.write(link.url or "")
