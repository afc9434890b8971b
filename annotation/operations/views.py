import sys

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views import defaults
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from annotation.jobs.outages import outage_behind
from annotation.operations.metrics import Installation

PLAIN = "text/plain; charset=utf-8"


@login_not_required
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    token = settings.METRICS_TOKEN
    is_scraper = token and constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {token}")
    if not (is_scraper or request.user.is_superuser):
        advice = "Log in as a site admin, or send LEXISCAN_METRICS_TOKEN as a bearer token."
        return HttpResponse(advice, PLAIN, status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(Installation()), CONTENT_TYPE_LATEST)


def server_error(request: HttpRequest) -> HttpResponse:
    """Answer a request that crashed. In an outage it says what is down, and needs neither database nor disk."""
    error = sys.exception()
    outage = outage_behind(error) if error else None
    if outage is None:
        return defaults.server_error(request)
    message, later = f"{outage} Try again when that is mended.", {"Retry-After": "10"}
    if request.path.startswith("/api/"):
        shape = {"code": "unavailable", "message": message, "fields": {}}
        return JsonResponse({"error": shape}, status=503, headers=later)
    if request.path.startswith("/studio/api/"):
        return JsonResponse({"status_code": 503, "detail": message}, status=503, headers=later)
    return HttpResponse(message, PLAIN, status=503, headers=later)
