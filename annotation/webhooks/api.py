from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import ProjectEndpoint
from annotation.models import Role
from annotation.models.webhooks import Delivery, Event, Webhook
from annotation.webhooks.services import webhook_add, webhook_remove, webhook_test


class WebhookSerializer(serializers.ModelSerializer[Webhook]):
    events = serializers.ListField(child=serializers.ChoiceField(Event.choices), default=Event.values)
    secret = serializers.CharField(read_only=True, help_text="Checks the signature of each event.")

    class Meta:
        model = Webhook
        fields = ["id", "url", "events", "secret", "created_at"]


class DeliverySerializer(serializers.ModelSerializer[Delivery]):
    class Meta:
        model = Delivery
        fields = ["key", "event", "data", "state", "attempts", "problem", "created_at"]


class WebhookEndpoint(ProjectEndpoint):
    reader = Role.ADMIN
    serializer_class = WebhookSerializer

    def get_queryset(self) -> QuerySet[Webhook]:
        return self.project.webhooks.all()


class Webhooks(WebhookEndpoint, ListAPIView[Any]):
    """The addresses that are told of this project's events."""

    @extend_schema(responses={201: WebhookSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add a webhook, or change the events of the one at this address."""
        webhook = webhook_add(self.project, by=self.user, **self.given(WebhookSerializer))
        return Response(self.get_serializer(webhook).data, status=201)


class OneWebhook(WebhookEndpoint, RetrieveAPIView[Any]):
    """A webhook, with its secret."""

    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Remove the webhook. Events that wait for it are dropped."""
        webhook_remove(self.get_object())
        return Response(status=204)


class TryWebhook(WebhookEndpoint):
    @extend_schema(request=None, responses={202: DeliverySerializer})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Send a test event, and try at once whatever else waits."""
        return Response(DeliverySerializer(webhook_test(self.get_object())).data, status=202)


class Deliveries(ProjectEndpoint, ListAPIView[Any]):
    """A webhook's events of the last 30 days, newest first."""

    reader = Role.ADMIN
    serializer_class = DeliverySerializer
    filterset_fields = ["state"]

    def get_queryset(self) -> QuerySet[Delivery]:
        if getattr(self, "swagger_fake_view", False):
            return Delivery.objects.none()
        return get_object_or_404(self.project.webhooks, pk=self.kwargs["pk"]).deliveries.all()
