from typing import Any

from django import template

from annotation.models import Document
from diligence.amendments.services import Links

register = template.Library()


@register.inclusion_tag("diligence/links.html")
def contract_links(document: Document) -> dict[str, Any]:
    """Leads from a contract to its terms in force, and warns if amendments have changed its record."""
    links, pk = Links(document.project, around=document.pk), document.pk
    master = links.masters.get(pk)
    return {
        "project": document.project,
        "document": document,
        "master": master and {"pk": master, "name": links.records[master].file},
        "amendments": sum(map(links.amends, links.dependents(pk))),
    }
