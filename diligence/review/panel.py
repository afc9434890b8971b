"""What the contract view shows beside the pages: the values, the clauses, and where each stands in the text."""

from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Any, NamedTuple

from annotation.models import Document
from diligence.models.contracts import Verdict, VerdictKind
from diligence.records.fields import AMOUNT_PURPOSES, PERIODS, Bare, Item, RecordField, bare, field_named, fields_of
from diligence.records.reasons import SURE, review_reasons
from diligence.records.services import found_record, record_of
from diligence.records.verified import DETAILS, is_about
from lexiscan.record import Record
from training.models.clauses import Decision


@dataclass(frozen=True)
class PanelEntry:
    field: RecordField
    value: Bare
    verdict: Verdict | None = None
    confidence: float = 1
    places: str = ""
    """Its mentions as "start-end", with spaces between and the best first."""
    passage: str = ""
    """The evidence of an answer, which the value itself does not quote."""
    questioned: bool = False
    """A warning is about it, so it can be confirmed again."""

    @property
    def words(self) -> str:
        return self.field.words(self.value)

    @property
    def note(self) -> str:
        return self.field.note(self.value)

    @property
    def key(self) -> str:
        return self.field.key(self.value)

    @property
    def details(self) -> Bare:
        return {name: self.value[name] for name in DETAILS if self.value.get(name)}

    @property
    def removed(self) -> bool:
        return self.verdict is not None and self.verdict.kind == VerdictKind.REMOVED

    @property
    def doubtful(self) -> bool:
        return self.confidence < SURE


class HistoryStep(NamedTuple):
    at: datetime
    by: str
    what: str


def _entry(field: RecordField, item: Item, record: Record, verdicts: list[Verdict]) -> PanelEntry:
    mentions = sorted((record.entities[number] for number in item.mentions), key=lambda entity: -entity.confidence)
    return PanelEntry(
        field,
        bare(item),
        next((verdict for verdict in verdicts if is_about(verdict, field, item)), None),
        getattr(item, "confidence", 1),
        " ".join(f"{entity.start}-{entity.end}" for entity in mentions),
        mentions[0].text if mentions and field.is_own and field.type == "choice" else "",
        any(warning.field == field.name for warning in record.warnings),
    )


def _entries(field: RecordField, record: Record, found: Record, verdicts: list[Verdict]) -> list[PanelEntry]:
    """A removed value keeps its line, so that a second click does not meet the next value's button."""
    own = [verdict for verdict in verdicts if verdict.field == field.name and verdict.current]
    kept = [verdict for verdict in own if verdict.kind != VerdictKind.REMOVED]
    entries = [_entry(field, item, record, kept) for item in field.items(record)]
    entries += [PanelEntry(field, verdict.value, verdict) for verdict in own if verdict not in kept]
    places = {field.key(bare(item)): place for place, item in enumerate(field.items(found))}

    def place(entry: PanelEntry) -> int:
        keys = [entry.key, *(entry.verdict.replaces if entry.verdict else ())]
        return min((places[key] for key in keys if key in places), default=len(field.items(found)))

    return sorted(entries, key=place)


def _history(fields: list[RecordField], verdicts: list[Verdict]) -> list[HistoryStep]:
    by_name = {field.name: field for field in fields}
    steps = []
    for verdict in verdicts:
        field = by_name.get(verdict.field) or field_named(verdict.field)
        what = f"{field.title}: {field.words(verdict.value)}"
        steps.append(HistoryStep(verdict.created_at, verdict.by.username, f"{verdict.kind} {what}"))
        if verdict.undone_by and verdict.undone_at:
            steps.append(HistoryStep(verdict.undone_at, verdict.undone_by.username, f"undid “{verdict.kind} {what}”"))
    return sorted(steps, reverse=True)


def record_panel(document: Document) -> dict[str, Any]:
    """The template context of a contract's record, its history and its clauses."""
    record = record_of(document)
    found = record if record.error else found_record(Document.objects.select_related("record").get(pk=document.pk))
    verdicts = list(document.verdicts.select_related("by", "undone_by"))
    fields = fields_of(document.project)
    clauses = list(
        document.clauses.filter(topic__retired=False)
        .select_related("decided_by")
        .prefetch_related("topic")
        .order_by("topic__name", "start")
    )
    shown = [clause for clause in clauses if clause.likely or clause.decision == Decision.REJECTED]
    return {
        "record": record,
        "reasons": review_reasons(record),
        "fields": [(field, _entries(field, record, found, verdicts)) for field in fields],
        "history": _history(fields, verdicts),
        "purposes": AMOUNT_PURPOSES,
        "periods": PERIODS,
        "topics": [(topic, list(found)) for topic, found in groupby(shown, lambda clause: clause.topic)],
        "near_misses": sorted({*clauses} - {*shown}, key=lambda clause: -(clause.probability or 0)),
        "to_check": any(clause.relevant for clause in clauses if clause not in shown),
        "searched": hasattr(document, "clause_search"),
    }
