"""Lays reviewers' verdicts over what a model found."""

import dataclasses
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from diligence.models.contracts import Contract, Verdict, VerdictKind
from diligence.records.fields import DEPOSIT, STANDARD, Item, RecordField, amount_key, bare, field_named
from lexiscan.record import Amount, EndDate, Entity, Record, RecordWarning, Value
from lexiscan.validation.review import missing_fields, needs_review
from lexiscan.values.dates import CalendarDate
from lexiscan.values.durations import parse_duration

DETAILS = ("role", "purpose", "per")
"""What a model adds to a value. A verdict that is silent on them leaves them to the model."""
# A warning goes once a reviewer has settled the field that it is about. Those with other codes name theirs.
FIELD_OF_WARNING = {
    "unknown_term_start": "termination_date",
    "unknown_jurisdiction": "jurisdiction",
    "ambiguous_amount": "amounts",
    "amount_mismatch": "amounts",
}


@dataclass(frozen=True)
class Verified:
    field: str
    value: str | bool
    verdict: str
    by: str
    at: str
    currency: str | None = None


@dataclass(frozen=True)
class Review:
    revision: int = 0
    assignee: str | None = None
    signed_off_by: str | None = None
    signed_off_at: str | None = None
    verified: list[Verified] = dataclasses.field(default_factory=list)


@dataclass
class ReviewedRecord(Record):
    review: Review = dataclasses.field(default_factory=Review)
    id: int | None = None
    deal: str | None = None
    folder: str | None = None
    tags: list[str] = dataclasses.field(default_factory=list)


def calendar_date(value: Value) -> CalendarDate:
    """Read a record's date, which may lack its day."""
    return CalendarDate(*map(int, value.value.split("-")))


def verified_record(found: Record, verdicts: Sequence[Verdict], contract: Contract) -> ReviewedRecord:
    """The model's record as the current verdicts change it."""
    record = ReviewedRecord(**vars(found), review=_review(verdicts, contract))
    if verdicts:
        record.entities = list(found.entities)
        record.fields = dict(found.fields)
        names = dict.fromkeys(verdict.field for verdict in verdicts)
        for name in names:
            _lay_over(record, field_named(name), [verdict for verdict in verdicts if verdict.field == name])
        if "termination_date" not in names and names.keys() & {"effective_date", "term"}:
            record.termination_date = _end_date(record, found)
        if "total_value" not in names:
            record.total_value = _total(record, found, verdicts)
        settled = _settled(record, verdicts)
        record.omissions = {name: chance for name, chance in found.omissions.items() if name not in settled}
        record.warnings = _warnings(record, found, settled - {"parties"})
        if "termination_date" in names:
            _check_confirmed_end(record, found)
        _drop_overruled_mentions(record, found)
        record.needs_review = needs_review(record)
    if contract.signed_off_at:
        record.needs_review = False
    return record


def _review(verdicts: Sequence[Verdict], contract: Contract) -> Review:
    return Review(
        contract.revision,
        contract.assignee.username if contract.assignee else None,
        contract.signed_off_by.username if contract.signed_off_by else None,
        contract.signed_off_at.isoformat(timespec="seconds") if contract.signed_off_at else None,
        [
            Verified(
                verdict.field,
                verdict.value.get("name") or verdict.value["value"],
                verdict.kind,
                verdict.by.username,
                verdict.created_at.isoformat(timespec="seconds"),
                verdict.value.get("currency"),
            )
            for verdict in verdicts
        ],
    )


def is_about(verdict: Verdict, field: RecordField, item: Item, *, or_replaces: bool = False) -> bool:
    """Whether the verdict is on this item or, with `or_replaces`, on a correction of it."""
    if not verdict.key or not field.many:
        return True
    key = field.key(bare(item))
    if field.kind is Amount and "purpose" not in verdict.value:
        key = key.removesuffix(DEPOSIT)
    return key == verdict.key or (or_replaces and key in verdict.replaces)


def _lay_over(record: Record, field: RecordField, verdicts: list[Verdict]) -> None:
    """A verified value takes the place of the one that it is about, so that a list keeps its order."""
    items = field.items(record)
    verified: list[Item] = []
    for verdict in verdicts:
        old = [item for item in items if is_about(verdict, field, item, or_replaces=item not in verified)]
        place = items.index(old[0]) if old else len(items)
        items = [item for item in items if item not in old]
        if verdict.kind != VerdictKind.REMOVED:
            details = {name: part for name, part in vars(old[0]).items() if name in DETAILS} if old else {}
            mentions = [_number_of(record, Entity(**entity)) for entity in verdict.evidence]
            verified.append(field.item(verdict.value if field.is_own else details | verdict.value, mentions))
            items.insert(place, verified[-1])
    field.put(record, items)


def _total(record: Record, found: Record, verdicts: Sequence[Verdict]) -> Amount | None:
    """The total follows a correction of the amount that it is, and goes if that is removed."""
    total = found.total_value
    if total is None:
        return None
    key = amount_key(bare(total))
    amounts = {amount_key(bare(amount)): amount for amount in record.amounts}
    on_it = [one for one in verdicts if one.field == "amounts" and key in (one.key, *one.replaces)]
    if key in amounts or not on_it:
        return total
    return amounts.get(amount_key(on_it[-1].value)) if on_it[-1].kind != VerdictKind.REMOVED else None


def _number_of(record: Record, mention: Entity) -> int:
    for number, entity in enumerate(record.entities):
        if (entity.label, entity.start, entity.end) == (mention.label, mention.start, mention.end):
            return number
    record.entities.append(mention)
    return len(record.entities) - 1


def _last_day(record: Record) -> str | None:
    term = parse_duration(record.term.value) if record.term else None
    return term.last_day(calendar_date(record.effective_date)).isoformat() if term and record.effective_date else None


def _end_date(record: Record, found: Record) -> EndDate | None:
    """One that was worked out from the start and the term follows their corrections."""
    end = found.termination_date
    if end and not end.derived:
        return end
    runs_from_another_day = (
        end.value != _last_day(found)
        if end
        else any(warning.code == "unknown_term_start" for warning in found.warnings)
    )
    if runs_from_another_day:
        return end if record.term and found.term and record.term.value == found.term.value else None
    start, term, last = record.effective_date, record.term, _last_day(record)
    if not (start and term and last):
        return None
    return EndDate(last, min(start.confidence, term.confidence), [*start.mentions, *term.mentions], derived=True)


def _check_confirmed_end(record: Record, found: Record) -> None:
    """A confirmed end date stays. Once the start and the term give another, it is no longer theirs, and is flagged."""
    end = record.termination_date
    if end is None or not end.derived:
        return
    now = _end_date(record, found)
    if now is None or now.value != end.value:
        record.termination_date = replace(end, derived=False)
        message = f"The end date ({end.value}) was confirmed before the start or the term changed."
        hint = f" The record now points to {now.value}." if now else ""
        record.warnings.append(RecordWarning("end_date_outdated", message + hint, "termination_date"))


def _mentioned(record: Record) -> set[int]:
    return {number for item in record.values() for number in item.mentions}


def _drop_overruled_mentions(record: Record, found: Record) -> None:
    _drop_mentions(record, _mentioned(found))


def retired_labels_drop(record: Record, retired: Collection[str]) -> None:
    """Take a project's retired labels out of a record that was made while they were in use."""
    mentions = {number for number, entity in enumerate(record.entities) if entity.label in retired}
    if mentions or record.fields.keys() & retired:
        record.fields = {name: values for name, values in record.fields.items() if name not in retired}
        _drop_mentions(record, mentions)


def _drop_mentions(record: Record, unwanted: set[int]) -> None:
    """Those that a value still points to stay."""
    kept = set(range(len(record.entities))) - (unwanted - _mentioned(record))
    numbers = {old: new for new, old in enumerate(sorted(kept, key=lambda old: record.entities[old].start))}
    record.entities = [record.entities[old] for old in numbers]

    def renumbered(item: Any) -> Any:
        return item and replace(item, mentions=sorted(numbers[old] for old in item.mentions))

    record.master_agreement = renumbered(record.master_agreement)
    for field in [*STANDARD.values(), *map(field_named, record.fields)]:
        field.put(record, list(map(renumbered, field.items(record))))


def _settled(record: Record, verdicts: Sequence[Verdict]) -> set[str]:
    """The fields with a verdict, and none of whose values is without one."""
    standing = Counter(verdict.field for verdict in verdicts if verdict.kind != VerdictKind.REMOVED)
    names = {verdict.field for verdict in verdicts}
    return {name for name in names if standing[name] >= len(field_named(name).items(record))}


def _warnings(record: Record, found: Record, settled: set[str]) -> list[RecordWarning]:
    outdated = {"missing_field", "dates_out_of_order"}
    if "language" in settled and getattr(record.language, "value", None) != getattr(found.language, "value", None):
        outdated.add("unsupported_language")
    warnings = [warning for warning in record.warnings if warning.code not in outdated]
    start, end = record.effective_date, record.termination_date
    if start and end and calendar_date(end).is_before(calendar_date(start)):
        message = f"The contract ends ({end.value}) before it takes effect ({start.value})."
        warnings.append(RecordWarning("dates_out_of_order", message))
    return [
        warning
        for warning in warnings + missing_fields(record)
        if (warning.field or FIELD_OF_WARNING.get(warning.code)) not in settled
    ]
