"""The page of a contract's terms in force, where its master agreement is also chosen."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from rest_framework.serializers import Serializer

from annotation.core.access import user_of
from annotation.core.views import project_button, project_page
from annotation.errors import RefusedError
from annotation.models import Project, Role
from diligence.amendments.api import DaySerializer
from diligence.amendments.in_force import first_day
from diligence.amendments.services import Links, master_link, master_unlink
from diligence.amendments.wording import term_in_words
from diligence.records.terms import TERMS
from lexiscan.values.standing import standing

_MOST_CHOICES = 100


def asked_or_default(request: HttpRequest, serializer: type[Serializer[Any]]) -> dict[str, Any]:
    """A page's query string, checked. If it is wrong, the page says so and shows its defaults."""
    checked = serializer(data={name: value for name, value in request.GET.items() if value})
    if not checked.is_valid():
        messages.error(request, " ".join(str(why[0]) for why in checked.errors.values()))
        checked = serializer(data={})
        checked.is_valid(raise_exception=True)
    return checked.validated_data


@project_page("diligence/terms.html")
def terms(request: HttpRequest, project: Project, pk: int) -> dict[str, Any] | HttpResponse:
    document, links = get_object_or_404(project.documents, pk=pk), Links(project)
    if pk not in links.records:
        return redirect("contract", project.slug, pk)
    day, own = asked_or_default(request, DaySerializer)["on"], links.records[pk]
    in_force = links.terms(pk, day)

    def named(other: int) -> dict[str, Any]:
        record = links.records[other]
        return {"pk": other, "record": record, "starts": "".join(term_in_words(record, "effective_date"))}

    return {
        "document": document,
        "own": own,
        "day": day,
        "is_today": day == timezone.localdate(),
        "standing": None if links.amends(pk) else standing(in_force.record, day),
        "unchecked": in_force.record.needs_review,
        "rows": [
            (title, term_in_words(in_force.record, key), named(in_force.sources[key]), term_in_words(own, key))
            for key, title in TERMS.items()
        ],
        "dependents": [
            named(other) | {"amends": links.amends(other), "pending": first_day(links.records[other]) > day}
            for other in links.dependents(pk)
        ],
        "master": named(links.masters[pk]) if pk in links.masters else None,
        "linked_by": links.chosen_by.get(pk),
        "choices": [named(other) for other in links.possible_masters(pk, request.GET.get("find", ""))[:_MOST_CHOICES]],
    }


@project_button(Role.REVIEWER)
def link(request: HttpRequest, project: Project, pk: int) -> str:
    document, user = get_object_or_404(project.documents, pk=pk), user_of(request)
    chosen = request.POST.get("master", "")
    if "withdraw" in request.POST:
        master_unlink(document, by=user)
        return "The link is found from the records again."
    if chosen != "none" and not (chosen.isdecimal() and len(chosen) < 19):
        raise RefusedError("Choose a master agreement first.")
    master_link(document, master=None if chosen == "none" else int(chosen), by=user)
    return "The link is saved."
