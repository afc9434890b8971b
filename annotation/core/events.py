"""Tells a project's webhooks of what has happened."""

from annotation.models.webhooks import Delivery, Event, Webhook

__all__ = ["Event", "event_emit"]


def event_emit(project_id: int, event: Event, *, contract: int | None = None, **data: object) -> None:
    """Queue an event. Call it in the transaction of the change, so that both are stored or neither.

    `data` leaves the site, so it must hold no contract's name or words.
    """
    if contract:
        data["contract"] = contract
    Delivery.objects.bulk_create(
        Delivery(webhook=webhook, document_id=contract, event=event, data=data)
        for webhook in Webhook.objects.filter(project=project_id).only("events")
        if event in webhook.events
    )
