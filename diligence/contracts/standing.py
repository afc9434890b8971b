"""Whether contracts are in force on a day, with their amendments applied."""

from datetime import date
from functools import lru_cache

from django.db.models import Count, Max, Q, QuerySet, Sum

from annotation.models import Project
from diligence.amendments.services import Links
from diligence.models.amendments import MasterLink
from diligence.models.contracts import Contract, ContractValue
from diligence.records.listing import KIN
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
    """Reads only the amendments that may be theirs, and the other masters that those may have."""
    typed = ContractValue.objects.filter(field="contract_type", text="amendment").values("contract")
    chosen = MasterLink.objects.filter(master__in=masters.values("pk"))
    may_amend = (Q(pk__in=typed) & _kin_of(masters)) | Q(pk__in=chosen.values("pk"))
    amendments = Contract.objects.filter(may_amend, document__project=project)
    if not amendments.exists():
        return {}
    links = Links(project, among=may_amend | _kin_of(amendments) | Q(pk__in=chosen.values("master")))
    amended = {master for pk, master in links.masters.items() if links.amends(pk)}
    wanted = amended.intersection(masters.values_list("pk", flat=True))
    return {pk: standing(links.terms(pk, day).record, day) for pk in wanted}


def _kin_of(contracts: QuerySet[Contract]) -> Q:
    keys = ContractValue.objects.filter(field=KIN)
    theirs = keys.filter(contract__in=contracts.values("pk")).values("number")
    return Q(pk__in=keys.filter(number__in=theirs).values("contract"))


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
