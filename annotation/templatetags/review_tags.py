from django import template

from annotation.models import Kind

register = template.Library()


@register.filter
def case_page(kind: str) -> str:
    """The name of the page on which a sentence's answers of this kind are decided."""
    return "topic-case" if kind == Kind.TOPIC else "case"
