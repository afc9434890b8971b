"""A master agreement's terms as its amendments have left them."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date, timedelta
from typing import NamedTuple

from diligence.records.terms import TERMS
from diligence.records.verified import calendar_date
from lexiscan.record import Amount, EndDate, Record
from lexiscan.values.dates import CalendarDate
from lexiscan.values.durations import parse_duration
from lexiscan.values.standing import standing

_REPLACED = ("auto_renews", "renewal_term", "renewal_notice", "jurisdiction", "venue", "total_value")


class TermsInForce(NamedTuple):
    record: Record
    sources: dict[str, int]
    """For each of the record's keys, the contract that last changed it."""


def first_day(record: Record) -> date:
    """The day by which amendments are ordered. One with no date comes first, so that any dated one overrules it."""
    return calendar_date(record.effective_date).first_day() if record.effective_date else date.min


def terms_in_force(pk: int, master: Record, amendments: Mapping[int, Record], day: date = date.max) -> TermsInForce:
    """Apply, in order, the amendments that have taken effect by `day`. What one does not mention stays."""
    record, sources = master, dict.fromkeys(TERMS, pk)
    for number, amendment in sorted(amendments.items(), key=lambda pair: (first_day(pair[1]), pair[0])):
        if first_day(amendment) <= day:
            changes = _changes(record, amendment)
            record = replace(record, **changes, needs_review=record.needs_review or amendment.needs_review)  # type: ignore[arg-type]
            sources |= dict.fromkeys(changes, number)
    return TermsInForce(record, sources)


def _changes(record: Record, amendment: Record) -> dict[str, object]:
    stated = {key: getattr(amendment, key) for key in _REPLACED}
    if amendment.jurisdiction and amendment.jurisdiction.from_venue:
        del stated["jurisdiction"]
    stated["termination_date"] = _new_end(record, amendment)
    if not (amendment.master_agreement and amendment.master_agreement.extension):
        stated["term"] = amendment.term
    changes: dict[str, object] = {
        key: new for key, new in stated.items() if new and new.value != getattr(getattr(record, key), "value", None)
    }
    if (amounts := _new_amounts(record.amounts, amendment.amounts)) != record.amounts:
        changes["amounts"] = amounts
    return changes


def _new_end(record: Record, amendment: Record) -> EndDate | None:
    """A stated end; or else the old one plus an extension; or else a new term from the master's first day."""
    end, old, named = amendment.termination_date, record.termination_date, amendment.master_agreement
    follows_on = old and first_day(amendment) >= calendar_date(old).first_day()
    if end and (not end.derived or follows_on):
        return end
    length = amendment.term and parse_duration(amendment.term.value)
    if named and named.extension:
        # The master may have renewed itself since its first term.
        running = standing(record, first_day(amendment)).period_end
        start = CalendarDate(*(running + timedelta(1)).timetuple()[:3]) if running else None
    else:
        start = calendar_date(record.effective_date) if record.effective_date else None
    if not (amendment.term and length and start):
        return None
    return EndDate(length.last_day(start).isoformat(), amendment.term.confidence, [], derived=True)


def _new_amounts(old: list[Amount], stated: list[Amount]) -> list[Amount]:
    """A new rent replaces the old rent, which the amendment may well recite beside it."""
    known = {(amount.value, amount.currency) for amount in old}
    new = [
        amount for amount in stated if (amount.value, amount.currency) not in known and amount.purpose != "superseded"
    ]
    replaced = {(amount.purpose, amount.per) for amount in new}
    return [amount for amount in old if (amount.purpose, amount.per) not in replaced] + new
