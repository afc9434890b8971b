from collections.abc import Iterable, Sequence
from typing import Any

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from annotation.agreement.findings import arrow_of, confusion_in_words
from annotation.models import Label
from models.text.spans import DEFAULT_LABELS

register = template.Library()


@register.filter
def score(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.2f}"


@register.filter
def interval(estimate: dict[str, float] | None) -> str:
    """Write an estimate and its interval in points, as "84 (76–90)"."""
    return (
        "{:.0f} ({:.0f}–{:.0f})".format(*(100 * estimate[part] for part in ("value", "low", "high")))
        if estimate
        else "–"
    )


@register.filter
def label_title(name: str) -> str:
    return Label(name=name).title


@register.filter
def percent(share: float) -> str:
    return f"{share:.0%}"


@register.filter
def about(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes < 1:
        return "under a minute"
    return f"about {minutes} min" if minutes < 90 else f"about {minutes // 60} h {minutes % 60} min"


@register.filter
def item(mapping: dict[str, Any], key: str) -> Any:
    return mapping[key]


@register.inclusion_tag("annotation/figure.html")
def figure(row: dict[str, Any], name: str) -> dict[str, Any]:
    """One of an agreement report's figures, with its interval and trend."""
    details = row["details"].get(name, {})
    return {"value": row[name], "arrow": arrow_of(details.get("trend")), **details}


@register.filter
def in_words(confusion: dict[str, Any]) -> str:
    return confusion_in_words(confusion["kind"], [label_title(label) for label in confusion["labels"]])


@register.filter
def tone(label: str) -> str:
    return f"tone-{DEFAULT_LABELS.index(label) if label in DEFAULT_LABELS else 'own'}"


@register.filter
def marked(text: str, spans: Iterable[Sequence[Any]]) -> SafeString:
    """The text with its spans highlighted. Each span starts with its start, end and label."""
    pieces, done = [], 0
    for start, end, label, *_ in sorted(map(tuple, spans)):
        if done <= start < len(text):
            pieces.append((text[done:start], tone(label), label, text[start:end]))
            done = end
    return format_html(
        "{}{}", format_html_join("", '{}<mark class="{}" data-label="{}">{}</mark>', pieces), text[done:]
    )
