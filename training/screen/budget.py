"""A request's greatest possible cost is taken from the budget before it is sent, and the rest is put back after."""

from django.db.models import F, QuerySet

from training.models.screen import LanguageModel


def _row(model: LanguageModel) -> QuerySet[LanguageModel]:
    return LanguageModel.objects.filter(pk=model.pk)


def budget_take(model: LanguageModel, tokens: int) -> bool:
    """Reserve tokens, and return whether there were enough.

    One conditional update, so that jobs cannot overrun it together. It fails too once the address has changed.
    """
    within = _row(model).filter(url=model.url, spent__lte=F("budget") - tokens)
    return bool(within.update(spent=F("spent") + tokens))


def budget_settle(model: LanguageModel, *, taken: int, used: int) -> None:
    """Put back what a request did not use."""
    _row(model).update(spent=F("spent") + (used - taken))
