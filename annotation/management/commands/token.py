from argparse import ArgumentParser
from typing import Any

from annotation.accounts.people import user_named
from annotation.accounts.tokens import token_create, token_end
from annotation.errors import RefusedError
from annotation.management import base


class Command(base.Command):
    help = "Make a REST API token for a user and print it. It cannot be shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        instead = parser.add_mutually_exclusive_group()
        instead.add_argument("--name", default="Command line", help="which program uses it")
        instead.add_argument("--list", action="store_true", help="list the user's tokens")
        instead.add_argument("--end", type=int, metavar="ID", help="end a token")

    def handle(self, *args: Any, username: str, name: str, end: int | None, **options: Any) -> None:
        user = user_named(username)
        if options["list"]:
            for token in user.api_tokens.all():
                self.stdout.write(f"{token.pk}\t…{token.ending}\t{token.created_at:%Y-%m-%d}\t{token.name}")
        elif end is None:
            self.stdout.write(token_create(user, name=name)[1])
        elif ended := user.api_tokens.filter(pk=end).first():
            token_end(ended)
        else:
            raise RefusedError(f"{user.username} has no token {end}. --list shows them.")
