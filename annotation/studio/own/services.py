"""Moving a project's labelling to a team's own Label Studio, and back."""

import re
from urllib.parse import urlsplit

from django.conf import settings
from django.db import transaction

from annotation.activity.log import activity_record
from annotation.core.projects import project_lock
from annotation.errors import RefusedError
from annotation.labelling.assignment import tasks_take_back
from annotation.models import Job, OwnStudio, Project
from annotation.models.activity import Action
from annotation.studio.client import StudioDownError, studio
from annotation.studio.copies import copies_delete
from annotation.studio.mirror import project_copy, project_unlink
from annotation.studio.own.handover import waiting
from annotation.studio.own.webhooks import webhook_set
from annotation.studio.sync import own_studio_of, project_pull, sync_request


def _address(given: str) -> str:
    """A page's address, pasted from the browser, stands for the site that it is on."""
    try:
        parts = urlsplit(given.strip())
        plain = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        plain = False
    if not plain or len(given) > 400 or not (given.strip().isprintable() and " " not in given.strip()):
        raise RefusedError("Give an address such as https://labels.example.com, with no name or password in it.")
    return f"{parts.scheme}://{parts.netloc}" + re.sub(r"/(?:projects|user)(?:/.*)?$", "", parts.path).rstrip("/")


def studio_connect(
    project: Project, *, url: str, token: str, site_url: str = "", teaches_topics: bool = False, send: bool = True
) -> Job:
    """Connect a project to a team's own Label Studio, and return the first sync.

    Only a site admin may call this, since contracts' sentences go to the address.
    The token is asked for each time, so that a stored one is never sent to another address.
    """
    site_url = site_url or settings.PUBLIC_URL
    details = {"url": _address(url), "token": token.strip(), "site_url": site_url and _address(site_url)}
    if not re.fullmatch(r"[\w.-]{8,2000}", details["token"], re.ASCII):
        raise RefusedError("That is not a token. Copy one from Account & Settings in Label Studio.")
    with studio(OwnStudio(**details)) as connection:
        if not isinstance(person := connection.find("/api/current-user/whoami"), dict) or "email" not in person:
            raise RefusedError("What answered is not Label Studio. Check the address.")
    with transaction.atomic():
        earlier = own_studio_of(project_lock(project))
        if earlier is None:
            tasks_take_back(project.tasks.exclude(assignee=None))
        if earlier is None or earlier.url != details["url"]:
            project_unlink(project)
        OwnStudio.objects.update_or_create(project=project, defaults={**details, "teaches_topics": teaches_topics})
        activity_record(project, Action.SETTINGS, f"Moved labelling to the Label Studio at {details['url']}.")
        return sync_request(project, send=send)


def studio_disconnect(project: Project, *, force: bool = False) -> None:
    """Fetch the last answers and label in the embedded Label Studio again. Answered tasks stay where they are."""
    own = own_studio_of(project)
    if own is None:
        raise RefusedError("This project already uses the built-in Label Studio.")
    project.refresh_from_db()
    try:
        with studio(own) as connection:
            if project_copy(connection, project):
                webhook_set(connection, project, own, wanted=False)
                unanswered = [pk for pk in waiting(project).values_list("studio_id", flat=True) if pk]
                copies_delete(connection, project, unanswered, only_untouched=True)
                project_pull(connection, project)
    except StudioDownError as error:
        if not force:
            raise RefusedError(f"{error} Answers may be waiting there. To leave them, force the change.") from error
    with transaction.atomic():
        project_lock(project)
        tasks_take_back(waiting(project))
        project_unlink(project)
        own.delete()
        activity_record(project, Action.SETTINGS, "Moved labelling back to the built-in Label Studio.")
