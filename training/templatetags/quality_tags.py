from typing import Any

from django import template

from annotation.models import Kind, Label
from models.estimation.estimates import ALL

register = template.Library()


@register.filter
def quality_rows(quality: dict[str, Any], kind: str) -> list[tuple[str, str]]:
    """The keys and titles of a quality table's rows, in an order that does not depend on the database."""
    names = sorted(quality.keys() - {ALL})
    return [*((name, name if kind == Kind.TOPIC else Label(name=name).title) for name in names), (ALL, "All")]


@register.filter
def figures_of(quality: dict[str, Any], label: str) -> dict[str, Any]:
    return quality.get(label, {})
