"""The days on which a project's contracts end, renew, or can last be stopped from renewing."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from django.db.models import Q

from annotation.models import Project
from diligence.amendments.services import Links, with_amendments
from diligence.models.contracts import Contract
from lexiscan.record import Record
from lexiscan.values.standing import last_day_at_most, standing

KINDS = {"notice": "Last day to give notice", "renewal": "Last day before it renews", "end": "Last day of the contract"}


class Deadline(NamedTuple):
    day: date
    kind: str
    """A key of `KINDS`."""
    document: int
    record: Record
    ends_on: date | None = None
    """The day on which a notice ends the contract."""

    @property
    def title(self) -> str:
        return KINDS[self.kind]

    @property
    def parties(self) -> list[str]:
        return [party.name for party in self.record.parties]


class Deadlines(NamedTuple):
    coming: list[Deadline]
    without_an_end: int
    """How many contracts have no deadline only because no end date was found."""


def project_deadlines(project: Project, *, on: date, days: int) -> Deadlines:
    """Each contract's next deadlines within so many days from `on`, soonest first, with all its amendments applied."""
    contracts = Contract.objects.filter(document__project=project)
    # Only an amendment can give a deadline to a contract that has ended or has no end, so the rest are not read.
    running = Q(ends__isnull=False) & ~Q(last_day__lt=on)
    amended = with_amendments(project, contracts)
    links = Links(project, among=running | amended if amended else running)
    records = {pk: links.terms(pk).record for pk in links.records if not links.amends(pk)}
    deadlines = (deadline for pk, record in records.items() for deadline in _next_deadlines(pk, record, on))
    coming = [deadline for deadline in deadlines if 0 <= (deadline.day - on).days <= days]
    coming.sort(key=lambda deadline: (deadline.day, deadline.record.file, deadline.document))
    unread = set(contracts.filter(ends=None).values_list("pk", flat=True)) - links.records.keys()
    return Deadlines(coming, len(unread) + sum(record.termination_date is None for record in records.values()))


def _next_deadlines(pk: int, record: Record, day: date) -> Iterator[Deadline]:
    now = standing(record, day)
    if now.notice_by:
        yield Deadline(now.notice_by, "notice", pk, record, now.earliest_end)
    if now.period_end:
        renews = record.auto_renews and record.auto_renews.value and now.period_end != last_day_at_most(record)
        yield Deadline(now.period_end, "renewal" if renews else "end", pk, record)
