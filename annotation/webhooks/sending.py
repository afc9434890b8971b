"""Signs and sends events as the Standard Webhooks specification describes, until they are acknowledged."""

import hmac
import json
import ssl
import time
from base64 import b64decode, b64encode
from datetime import timedelta
from typing import NamedTuple

import httpx
from django.db.models import F, Min
from django.utils import timezone

from annotation.job_table import AnnotationJob
from annotation.jobs.polls import is_resting
from annotation.jobs.runner import JobContext
from annotation.jobs.services import job_enqueue_unasked
from annotation.models import Project
from annotation.models.webhooks import Delivery, DeliveryState, Webhook
from annotation.webhooks.services import SECRET_PREFIX, listed_urls

TIMEOUT_SECONDS = 10
# After this a job ends, so that a slow receiver leaves the worker to others.
TURN_SECONDS = 5
SOONEST_RETRY = timedelta(seconds=5)
LATEST_RETRY = timedelta(hours=1)
GIVE_UP_AFTER = timedelta(days=3)
KEEP_FOR = timedelta(days=30)


class Failure(NamedTuple):
    problem: str
    holds_for_all: bool = True
    """False if the receiver answered, and so might take another event."""


def webhooks_poll(project: Project) -> None:
    waiting = Delivery.objects.filter(webhook__project=project, state=DeliveryState.WAITING).order_by()
    for webhook, due_at in waiting.values_list("webhook").annotate(Min("due_at")):
        if not is_resting(project, due_at):
            job_enqueue_unasked(project, AnnotationJob.WEBHOOK, subject=str(webhook))


def webhook_job(context: JobContext) -> dict[str, object]:
    """Send what is due for one webhook, oldest first."""
    deliveries = Delivery.objects.filter(webhook=int(context.job.subject))
    due = deliveries.filter(state=DeliveryState.WAITING, due_at__lte=timezone.now()).order_by("pk")
    end = time.monotonic() + TURN_SECONDS
    with httpx.Client(timeout=TIMEOUT_SECONDS, verify=ssl.create_default_context(), trust_env=False) as client:
        while time.monotonic() < end and (delivery := due.select_related("webhook__project").first()):
            row = deliveries.filter(pk=delivery.pk)
            failure = _send(client, delivery)
            row.update(attempts=F("attempts") + 1)
            if failure is None:
                row.update(state=DeliveryState.DELIVERED, problem="")
                continue
            now = timezone.now()
            failed = due if failure.holds_for_all else row
            failed.filter(created_at__lt=now - GIVE_UP_AFTER).update(
                state=DeliveryState.FAILED, problem=failure.problem
            )
            rest = min(max((now - delivery.created_at) / 2, SOONEST_RETRY), LATEST_RETRY)
            failed.update(problem=failure.problem, due_at=now + rest)
    deliveries.filter(created_at__lt=timezone.now() - KEEP_FOR).exclude(state=DeliveryState.WAITING).delete()
    return {}


def _send(client: httpx.Client, delivery: Delivery) -> Failure | None:
    webhook = delivery.webhook
    if not (webhook.by_site_admin or webhook.url in listed_urls()):
        return Failure("The site no longer allows this address.")
    if not webhook.secret:
        return Failure("The site's key has changed. Add the address again to get a new secret.")
    data = {"project": webhook.project.slug, **delivery.data}
    body = json.dumps({"type": delivery.event, "timestamp": delivery.created_at.isoformat(), "data": data})
    try:
        # The answer's body is never read or shown, and a redirect is not followed.
        with client.stream("POST", webhook.url, content=body, headers=_headers(webhook, delivery, body)) as answer:
            return None if answer.is_success else Failure(f"It answered {answer.status_code}.", holds_for_all=False)
    except httpx.TimeoutException:
        return Failure(f"It gave no answer in {TIMEOUT_SECONDS} seconds.")
    except (httpx.TransportError, UnicodeError) as error:
        return Failure("Its certificate is not trusted." if "CERTIFICATE" in str(error) else "It cannot be reached.")


def _headers(webhook: Webhook, delivery: Delivery, body: str) -> dict[str, str]:
    now = int(time.time())
    key = b64decode(webhook.secret.removeprefix(SECRET_PREFIX))
    signature = hmac.digest(key, f"{delivery.key}.{now}.{body}".encode(), "sha256")
    return {
        "Content-Type": "application/json",
        "User-Agent": "LexiScan",
        "webhook-id": str(delivery.key),
        "webhook-timestamp": str(now),
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }
