from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import transaction

from annotation.accounts.credentials import can_log_in
from annotation.accounts.links import link_issue
from annotation.accounts.people import open_account_require, user_create, user_find, user_named, user_update
from annotation.accounts.two_factor import second_factor_end
from annotation.management import base


class Command(base.Command):
    help = "Make someone a site admin, creating the account if need be, or turn off their two-factor login."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["site-admin", "end-two-factor"])
        parser.add_argument("username")

    def handle(self, *args: Any, action: str, username: str, **options: Any) -> None:
        if action == "end-two-factor":
            second_factor_end(user_named(username))
            self.say(f"Two-factor login is off for {username}.")
            return
        with transaction.atomic():
            user = user_find(username) or user_create(username)
            open_account_require(user)
            user_update(user, site_admin=True)
        self.say(f"{user.username} is a site admin.")
        if settings.PASSWORDS and not can_log_in(user):
            self.say("They choose a password at this link. It works once, within seven days.")
            self.stdout.write(link_issue(user, by=None).url or "")
