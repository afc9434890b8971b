"""What the contract view shows beside the pages: the values, the clauses, and where each stands in the text."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from annotation.models import Document
from diligence.models.contracts import Verdict, VerdictKind
from diligence.records.fields import Item, RecordField, bare, fields_of
from diligence.records.services import current_verdicts, record_of
from diligence.records.verified import ReviewedRecord
from training.models.clauses import Decision

SURE = 0.7


@dataclass(frozen=True)
class PanelEntry:
    words: str
    note: str = ""
    verdict: Verdict | None = None
    confidence: float = 1
    places: str = ""
    """Its mentions as "start-end", with spaces between and the best first."""

    @property
    def removed(self) -> bool:
        return self.verdict is not None and self.verdict.kind == VerdictKind.REMOVED

    @property
    def doubtful(self) -> bool:
        return self.confidence < SURE


def _entry(
    field: RecordField, item: Item, record: ReviewedRecord, verdicts: dict[tuple[str, str], Verdict]
) -> PanelEntry:
    value = bare(item)
    mentions = sorted((record.entities[number] for number in item.mentions), key=lambda entity: -entity.confidence)
    return PanelEntry(
        field.words(value),
        "worked out from the term" if value.get("derived") else ", ".join(value.get("aliases", ())),
        verdicts.get((field.name, field.key(value))),
        item.confidence,
        " ".join(f"{entity.start}-{entity.end}" for entity in mentions),
    )


def record_panel(document: Document) -> dict[str, Any]:
    record = record_of(document)
    verdicts = {(verdict.field, verdict.key): verdict for verdict in current_verdicts().filter(document=document)}
    removed = [verdict for verdict in verdicts.values() if verdict.kind == VerdictKind.REMOVED]
    fields = [
        (
            field,
            [_entry(field, item, record, verdicts) for item in field.items(record)],
            [
                PanelEntry(field.words(verdict.value), verdict=verdict)
                for verdict in removed
                if verdict.field == field.name
            ],
        )
        for field in fields_of(document.project)
    ]
    clauses = list(
        document.clauses.filter(topic__retired=False)
        .select_related("topic", "decided_by")
        .order_by("topic__name", "start")
    )
    shown = [clause for clause in clauses if clause.likely or clause.decision == Decision.REJECTED]
    return {
        "record": record,
        "fields": fields,
        "topics": [(topic, list(found)) for topic, found in groupby(shown, lambda clause: clause.topic)],
        "near_misses": sorted({*clauses} - {*shown}, key=lambda clause: -(clause.probability or 0)),
        "searched": hasattr(document, "clause_search"),
    }
