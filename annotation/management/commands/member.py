from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from annotation.management import base
from annotation.models import Role
from annotation.projects.members import member_add, member_remove
from annotation.projects.services import project_named


class Command(base.Command):
    help = "Add a person to a project, or remove one. A new person gets a link at which to choose a password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["add", "remove"])
        parser.add_argument("project")
        parser.add_argument("username")
        parser.add_argument("--role", choices=Role.values, default=Role.ANNOTATOR.value)

    def handle(self, *args: Any, action: str, project: str, username: str, role: str, **options: Any) -> None:
        if action == "remove":
            member_remove(project_named(project), username=username)
            return
        welcome = member_add(project_named(project), username=username, role=role)
        if welcome.path:
            self.say(f"Send {username} this link. It works once, within seven days.")
            self.stdout.write((settings.PUBLIC_URL or "http://127.0.0.1:8000") + welcome.path)
        else:
            self.say(f"{username} already has an account, and is now {role} in {project}.")
