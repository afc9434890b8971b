"""Adding, trying out and removing a project's webhooks."""

import secrets
from base64 import b64encode
from collections.abc import Collection

import httpx
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from annotation.activity.log import Action, activity_record
from annotation.core.projects import project_lock
from annotation.errors import RefusedError
from annotation.models import Project
from annotation.models.webhooks import Delivery, DeliveryState, Event, Webhook

MOST_WEBHOOKS = 10
LONGEST_URL = 500
TEST_EVENT = "webhook.tested"
SECRET_PREFIX = "whsec_"


def listed_urls() -> list[str]:
    """The addresses that a project's admin may choose. Any other could be a service inside the site's network."""
    return [url.strip() for url in settings.WEBHOOK_URLS]


def _host_of(url: str) -> str:
    """The part that the activity log may show, since a path often holds a key. Anything but an address is refused."""
    try:
        parts = httpx.URL(url)
        fits = len(url) <= LONGEST_URL and 0 <= (parts.port or 0) < 2**16
        if parts.scheme in ("http", "https") and parts.host and not parts.userinfo and fits:
            return parts.host
    except (httpx.InvalidURL, ValueError):
        pass
    raise RefusedError("Give an address such as https://example.com/hooks/lexiscan, with no name or password in it.")


@transaction.atomic
def webhook_add(project: Project, *, url: str, events: Collection[str], by: User) -> Webhook:
    """Add a webhook. If the address has one already, its events change and its secret stays."""
    url = url.strip()
    host = _host_of(url)
    if not (chosen := [event for event in Event.values if event in events]):
        raise RefusedError("Choose at least one event.")
    if not by.is_superuser and url not in listed_urls():
        raise PermissionDenied("Only a site admin can add a webhook at this address.")
    webhook = project_lock(project).webhooks.filter(url=url).first() or Webhook(project=project, url=url)
    if not webhook.pk and project.webhooks.count() >= MOST_WEBHOOKS:
        raise RefusedError(f"A project can have {MOST_WEBHOOKS} webhooks. Remove one first.")
    if webhook.events != chosen:
        activity_record(project, Action.SETTINGS, f"Set a webhook at {host} for {', '.join(chosen)}.", by=by)
    webhook.events = chosen
    webhook.by_site_admin = bool(webhook.by_site_admin) or by.is_superuser
    webhook.secret = webhook.secret or SECRET_PREFIX + b64encode(secrets.token_bytes(32)).decode()
    webhook.save()
    return webhook


@transaction.atomic
def webhook_remove(webhook: Webhook) -> None:
    """Remove a webhook, with whatever still waits for it."""
    project_lock(webhook.project)
    if Webhook.objects.filter(pk=webhook.pk).delete()[0]:
        activity_record(webhook.project, Action.SETTINGS, f"Removed the webhook at {_host_of(webhook.url)}.")


@transaction.atomic
def webhook_test(webhook: Webhook) -> Delivery:
    """Send a test event, and try at once whatever else waits."""
    project_lock(webhook.project)
    waiting = webhook.deliveries.filter(state=DeliveryState.WAITING)
    waiting.update(due_at=timezone.now())
    return waiting.filter(event=TEST_EVENT).first() or webhook.deliveries.create(event=TEST_EVENT, data={})
