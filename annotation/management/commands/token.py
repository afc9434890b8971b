from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User

from annotation.errors import RefusedError
from annotation.management import base
from annotation.projects.members import token_of


class Command(base.Command):
    help = "Print a user's REST API token."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--renew", action="store_true", help="make a new token, and end the old one")

    def handle(self, *args: Any, username: str, renew: bool, **options: Any) -> None:
        user = User.objects.filter(username__iexact=username).first()
        if user is None:
            raise RefusedError(f"There is no user called {username}. `lexiscan serve` creates the first admin.")
        self.stdout.write(token_of(user, renew=renew))
