"""`lexiscan service`: one part of an installation whose parts share no disk."""

from collections.abc import Callable
from typing import NoReturn

from django.conf import settings
from django.contrib.auth.models import User

from annotation.errors import RefusedError
from annotation.jobs.scheduler import scheduler_run
from annotation.operations.serving.children import site_child, studio_child
from annotation.operations.serving.ports import listen
from annotation.operations.serving.supervisor import Child
from annotation.studio.embedded import studio_install
from lexiscan.site.database import migrate_if_behind
from lexiscan.site.settings.environment import env
from lexiscan.site.settings.services import SHORTEST_SECRET
from lexiscan.site.storage import storage_prepare

SITE_GRACE_SECONDS = 25


def _require(*names: str) -> None:
    """Without these a part would quietly keep its own copy of what the others must see."""
    if missing := [f"LEXISCAN_{name}" for name in names if not env.str(f"LEXISCAN_{name}", "")]:
        raise RefusedError(f"Set {', '.join(missing)}. On one machine, `lexiscan serve` needs no settings.")


def scaled_settings_check() -> None:
    _require("DATABASE_URL", "BROKER_URL", "S3_URL", "STUDIO_URL", "SECRET_KEY")
    if len(settings.SECRET_KEY) < SHORTEST_SECRET:
        raise RefusedError(f"LEXISCAN_SECRET_KEY must have at least {SHORTEST_SECRET} characters.")


def site_alone(host: str, port: int, say: Callable[[str], None]) -> Child:
    scaled_settings_check()
    migrate_if_behind()
    storage_prepare()
    # No password is made up here, since a service's log is often kept and widely read.
    if not User.objects.filter(is_superuser=True).exists():
        say("There is no admin yet. Run `lexiscan createsuperuser`, or `lexiscan restore` with a backup.")
    return site_child(listen(host, port), grace_seconds=SITE_GRACE_SECONDS)


def scheduler_alone() -> NoReturn:
    scaled_settings_check()
    migrate_if_behind()
    scheduler_run()


def studio_alone(host: str, port: int, say: Callable[[str], None]) -> Child:
    _require("STUDIO_URL")
    studio_install(say)
    return studio_child(listen(host, port))
