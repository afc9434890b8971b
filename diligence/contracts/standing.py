"""Whether contracts are in force on a day, with their amendments applied."""

from datetime import date
from functools import lru_cache

from django.db.models import Count, Max, Q, Sum

from annotation.models import Project
from diligence.amendments.services import Links
from diligence.models.amendments import MasterLink
from diligence.models.contracts import Contract, ContractValue
from lexiscan.values.standing import Standing, standing

STANDINGS = {"in_force": "In force", "ended": "Ended", "not_started": "Not started", "no_end_date": "No end date"}


def amended_standings(project: Project, day: date) -> dict[int, Standing]:
    """By id, the standing of each contract that has amendments. Any other's follows from its own record."""
    amendments = ContractValue.objects.filter(field="contract_type", text="amendment")
    chosen = MasterLink.objects.filter(document__project=project)
    if not (amendments.filter(contract__document__project=project).exists() or chosen.exists()):
        return {}
    state = Contract.objects.filter(document__project=project).aggregate(Count("pk"), Max("pk"), Sum("revision"))
    return _amended_standings(project, day, (project.key, *state.values()))


@lru_cache(maxsize=8)
def _amended_standings(project: Project, day: date, _state: object) -> dict[int, Standing]:
    links = Links(project)
    masters = {master for pk, master in links.masters.items() if links.amends(pk)}
    return {pk: standing(links.terms(pk, day).record, day) for pk in masters}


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
