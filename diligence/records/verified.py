"""Lays reviewers' verdicts over what a model found."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from diligence.models.contracts import Contract, Verdict, VerdictKind
from diligence.records.fields import STANDARD, RecordField, bare, field_named
from lexiscan.record import EndDate, Entity, Record, RecordWarning, Value
from lexiscan.validation.review import missing_fields, needs_review
from lexiscan.values.dates import CalendarDate
from lexiscan.values.durations import parse_duration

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
    value: str
    verdict: str
    by: str
    at: str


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


def calendar_date(value: Value) -> CalendarDate:
    return CalendarDate(*map(int, value.value.split("-")))


def verified_record(found: Record, verdicts: Sequence[Verdict], contract: Contract) -> ReviewedRecord:
    """`verdicts` are the current ones."""
    record = ReviewedRecord(**vars(found), review=_review(verdicts, contract))
    if verdicts:
        record.entities, record.fields = list(found.entities), dict(found.fields)
        names = dict.fromkeys(verdict.field for verdict in verdicts)
        for name in names:
            _lay_over(record, field_named(name), [verdict for verdict in verdicts if verdict.field == name])
        if "termination_date" not in names and names.keys() & {"effective_date", "term"}:
            record.termination_date = _end_date(record, found)
        if "total_value" not in names and (total := found.total_value):
            amounts = STANDARD["amounts"]
            if amounts.key(bare(total)) not in (amounts.key(bare(amount)) for amount in record.amounts):
                record.total_value = None
        _drop_overruled_mentions(record, found)
        record.warnings = _warnings(record, verdicts)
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
            )
            for verdict in verdicts
        ],
    )


def _lay_over(record: Record, field: RecordField, verdicts: list[Verdict]) -> None:
    """A verified value takes the place of the one that it is about, so that a list keeps its order."""
    items = {field.key(bare(item)): item for item in field.items(record)}
    places = {key: place for place, key in enumerate(items)}
    for key in chain(*([verdict.key, *verdict.replaces] for verdict in verdicts)):
        items.pop(key, None)
    for verdict in verdicts:
        if verdict.kind != VerdictKind.REMOVED:
            mentions = [_number_of(record, Entity(**entity)) for entity in verdict.evidence]
            items[verdict.key] = field.kind(**verdict.value, confidence=1.0, mentions=mentions)
            known = [places[key] for key in (verdict.key, *verdict.replaces) if key in places]
            places[verdict.key] = min(known, default=len(places))
    field.put(record, [items[key] for key in sorted(items, key=places.__getitem__)])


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


def _all_fields(record: Record) -> list[RecordField]:
    return [*STANDARD.values(), *map(field_named, record.fields)]


def _mentioned(record: Record) -> set[int]:
    return {number for field in _all_fields(record) for item in field.items(record) for number in item.mentions}


def _drop_overruled_mentions(record: Record, found: Record) -> None:
    kept = set(range(len(record.entities))) - (_mentioned(found) - _mentioned(record))
    numbers = {old: new for new, old in enumerate(sorted(kept, key=lambda old: record.entities[old].start))}
    record.entities = [record.entities[old] for old in numbers]
    for field in _all_fields(record):
        items = field.items(record)
        field.put(record, [replace(item, mentions=sorted(numbers[old] for old in item.mentions)) for item in items])


def _warnings(record: Record, verdicts: Sequence[Verdict]) -> list[RecordWarning]:
    # A verdict on one party does not say that none is missing.
    settled = {verdict.field for verdict in verdicts} - {"parties"}
    verified_amounts = sum(verdict.field == "amounts" and verdict.kind != VerdictKind.REMOVED for verdict in verdicts)
    if verified_amounts < len(record.amounts):
        settled.discard("amounts")
    warnings = [warning for warning in record.warnings if warning.code not in ("missing_field", "dates_out_of_order")]
    start, end = record.effective_date, record.termination_date
    if start and end and calendar_date(end).is_before(calendar_date(start)):
        message = f"The contract ends ({end.value}) before it takes effect ({start.value})."
        warnings.append(RecordWarning("dates_out_of_order", message))
    return [
        warning
        for warning in warnings + missing_fields(record)
        if (warning.field or FIELD_OF_WARNING.get(warning.code)) not in settled
    ]
