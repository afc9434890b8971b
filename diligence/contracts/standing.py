"""Whether contracts are in force on a day, with their amendments applied."""

from datetime import date
from functools import lru_cache

from django.db.models import Count, Max, Q, QuerySet, Sum

from annotation.models import Project
from diligence.amendments.services import Links, with_amendments
from diligence.models.contracts import Contract
from lexiscan.values.standing import Standing, standing

STANDINGS = {"in_force": "In force", "ended": "Ended", "not_started": "Not started", "no_end_date": "No end date"}


def amended_standings(project: Project, day: date, ids: list[int] | None = None) -> dict[int, Standing]:
    """By id, the standing of each contract that has amendments, among these or all. Any other's is its record's."""
    contracts = Contract.objects.filter(document__project=project)
    if ids is not None:
        return _standings(project, day, contracts.filter(pk__in=ids))
    state = contracts.aggregate(Count("pk"), Max("pk"), Sum("revision"))
    return _all_standings(project, day, (project.key, *state.values()))


@lru_cache(maxsize=8)
def _all_standings(project: Project, day: date, _state: object) -> dict[int, Standing]:
    return _standings(project, day, Contract.objects.filter(document__project=project))


def _standings(project: Project, day: date, masters: QuerySet[Contract]) -> dict[int, Standing]:
    if (amended_and_kin := with_amendments(project, masters)) is None:
        return {}
    links = Links(project, among=amended_and_kin)
    amended = {master for pk, master in links.masters.items() if links.amends(pk)}
    wanted = amended.intersection(masters.values_list("pk", flat=True))
    return {pk: standing(links.terms(pk, day).record, day) for pk in wanted}


def with_standing(project: Project, status: str, day: date) -> Q:
    """The contracts that have this status on the day."""
    ended = Q(contract__last_day__lt=day)
    started = Q(contract__starts__lte=day) | Q(contract__starts=None)
    own = {
        "ended": ended,
        "not_started": ~ended & Q(contract__starts__gt=day),
        "in_force": ~ended & started & Q(contract__ends__isnull=False),
        "no_end_date": started & Q(contract__ends=None, contract__extraction__gt=""),
    }
    amended = amended_standings(project, day)
    fitting = [pk for pk, now in amended.items() if now.status == status]
    return (own[status] & ~Q(pk__in=list(amended))) | Q(pk__in=fitting)
