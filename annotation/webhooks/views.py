from typing import Any

from django.db.models import Count, Q
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from annotation.core.access import user_of
from annotation.core.views import page_of, project_button, project_page
from annotation.models import Project, Role
from annotation.models.webhooks import Delivery, DeliveryState, Event
from annotation.webhooks.services import listed_urls, webhook_add, webhook_remove, webhook_test


@project_page("annotation/webhooks.html", Role.ADMIN)
def webhooks(request: HttpRequest, project: Project) -> dict[str, Any]:
    waiting = Count("deliveries", filter=Q(deliveries__state=DeliveryState.WAITING))
    deliveries = Delivery.objects.filter(webhook__project=project).select_related("webhook").defer("webhook__secret")
    return {
        "webhooks": project.webhooks.annotate(waiting=waiting).order_by("pk"),
        "events": Event.choices,
        "listed_urls": listed_urls(),
        "page": page_of(request, deliveries),
    }


@project_button()
def add(request: HttpRequest, project: Project) -> str:
    webhook_add(project, url=request.POST.get("url", ""), events=request.POST.getlist("events"), by=user_of(request))
    return "The webhook is saved. Give its secret to the receiver."


@project_button()
def test(request: HttpRequest, project: Project, pk: int) -> str:
    webhook_test(get_object_or_404(project.webhooks, pk=pk))
    return "A test event is on its way. Reload in a few seconds to see how it went."


@project_button()
def remove(request: HttpRequest, project: Project, pk: int) -> str:
    webhook_remove(get_object_or_404(project.webhooks, pk=pk))
    return "The webhook is removed."
