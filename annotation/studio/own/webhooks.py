"""Label Studio tries each webhook once and signs none, so one is only a cue to pull. Its body is never read."""

import hmac
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from annotation.job_table import AnnotationJob
from annotation.jobs.services import job_enqueue
from annotation.models import OwnStudio, Project
from annotation.studio.client import Studio

HEADER = "X-LexiScan-Secret"
ACTIONS = ["ANNOTATION_CREATED", "ANNOTATIONS_CREATED", "ANNOTATION_UPDATED", "ANNOTATIONS_DELETED", "TASKS_DELETED"]


@csrf_exempt
@login_not_required
@require_POST
def webhook(request: HttpRequest, key: UUID) -> HttpResponse:
    own = OwnStudio.objects.filter(project__key=key).select_related("project").first()
    if own is None or not hmac.compare_digest(request.headers.get(HEADER, "").encode(), own.webhook_secret.encode()):
        return HttpResponse(status=403)
    job_enqueue(own.project, AnnotationJob.SYNC)
    return HttpResponse(status=204)


def webhook_set(studio: Studio, project: Project, own: OwnStudio, *, wanted: bool = True) -> None:
    """Label Studio refuses private addresses by default. The pull that runs every minute then stands alone."""
    path = reverse("studio-webhook", args=[project.key])
    hook = {"url": own.site_url + path, "headers": {HEADER: own.webhook_secret}, "is_active": True}
    wanted, accepted = wanted and bool(own.site_url), False
    for held in studio.get("/api/webhooks/", project=project.studio_id):
        if wanted and not accepted and hook.items() <= held.items():
            accepted = True
        elif held["url"].endswith(path):
            studio.http.delete(f"/api/webhooks/{held['id']}/").raise_for_status()
    if wanted and not accepted:
        events = {"send_payload": False, "send_for_all_actions": False, "actions": ACTIONS}
        accepted = studio.http.post("/api/webhooks/", json={"project": project.studio_id, **hook, **events}).is_success
    OwnStudio.objects.filter(pk=own.pk).update(webhook_accepted=accepted)
