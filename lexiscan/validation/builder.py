"""Assembling the record."""

from collections.abc import Collection, Iterable
from functools import partial

from lexiscan.fields.contract import ContractText, overlapping
from lexiscan.fields.model import FieldModel
from lexiscan.fields.schema import BUILT_IN, COLUMN_FIELDS, RECORD_KEYS
from lexiscan.reading import Document
from lexiscan.record import Entity, Record, RecordWarning
from lexiscan.rules import without_overlaps
from lexiscan.rules.columns import Proposal
from lexiscan.validation.amounts import choose_amounts
from lexiscan.validation.columns import add_columns
from lexiscan.validation.dates import chosen_dates
from lexiscan.validation.evidence import Evidence, rounded
from lexiscan.validation.jurisdiction import chosen_jurisdiction
from lexiscan.validation.own_fields import own_values
from lexiscan.validation.parties import chosen_parties
from lexiscan.validation.review import missing_fields, needs_review
from lexiscan.values.dates import DateOrder
from models.text.spans import DEFAULT_LABELS, Span

_LIKELY = 0.5
_NOTABLE_OMISSION = 0.01


def build_record(
    document: Document,
    mentions: Iterable[Span],
    *,
    file: str = "",
    model: str | None = None,
    labels: Iterable[str] = DEFAULT_LABELS,
    date_order: DateOrder | None = None,
    include_text: bool = False,
) -> Record:
    """Make a record of any system's mentions, which are in document offsets.

    Each of `labels` beyond the defaults gets a key under `fields`.
    """
    spans = sorted(mentions)
    own = [span for span in spans if span.label not in DEFAULT_LABELS]
    own_labels = [label for label in (*labels, *(span.label for span in own)) if label not in DEFAULT_LABELS]
    hits = [span for span in spans if span.label in DEFAULT_LABELS]
    record = decide_record(ContractText(document, hits, own, own_labels, date_order), spans, FieldModel())
    record.file, record.model = file, model
    record.text = document.text if include_text else None
    return record


def decide_record(
    contract: ContractText, mentions: list[Span], fields: FieldModel, languages: Collection[str] = ("en",)
) -> Record:
    """Let the rankers choose each field's values, and check them against each other. `mentions` become the entities."""
    document = contract.document
    evidence = Evidence(document, mentions)
    record = Record("", pages=len(document.pages), ocr_pages=[page.number for page in document.pages if page.ocr])
    own = [
        name
        for name in dict.fromkeys([*fields.rankers, *contract.tagger_labels])
        if name not in (*DEFAULT_LABELS, *COLUMN_FIELDS)
    ]
    decisions = {name: fields.decide(name, contract) for name in (*BUILT_IN, *own)}
    record.parties = chosen_parties(evidence, decisions["PARTY"])
    record.jurisdiction = chosen_jurisdiction(evidence, contract, decisions["JUR"])
    record.effective_date, record.term, record.termination_date = chosen_dates(
        evidence, contract, decisions["EDATE"], decisions["TERM"], decisions["TDATE"]
    )
    record.amounts, record.total_value = choose_amounts(evidence)
    record.fields = {
        name: own_values(evidence, contract, fields.ranker(name).field, decisions[name], record.amounts) for name in own
    }
    record.omissions = {
        RECORD_KEYS.get(name, name): rounded(decision.omission)
        for name, decision in decisions.items()
        if decision.omission >= _NOTABLE_OMISSION
    }
    record.warnings = [RecordWarning(warning.code, warning.message) for warning in document.warnings]
    record.warnings += dict.fromkeys(evidence.warnings + missing_fields(record))
    _attach_entities(record, document, evidence.spans)
    add_columns(record, document, languages, partial(_as_taught, contract, fields))
    record.needs_review = needs_review(record)
    return record


def _as_taught(contract: ContractText, fields: FieldModel, key: str, proposals: list[Proposal]) -> list[Proposal]:
    """A column's proposals, or the choice of its ranker if a team has taught one."""
    if (ranker := fields.rankers.get(f"record.{key}")) is None:
        return proposals
    return [
        Proposal(*one.mentions[0][:2], one.candidate.value.value, one.probability)
        for one in ranker.decide(contract).chosen
    ]


def _attach_entities(record: Record, document: Document, spans: list[Span]) -> None:
    """Keep the mentions that support a value, the own labels' and the likely ones, and renumber the references."""
    values = record.values()
    kept = {number for value in values for number in value.mentions}
    claimed = without_overlaps(spans[number] for number in kept if spans[number].label in DEFAULT_LABELS)
    kept |= {
        number
        for number, span in enumerate(spans)
        if span.label not in DEFAULT_LABELS or (span.confidence >= _LIKELY and not overlapping(claimed, span))
    }
    numbers = {old: new for new, old in enumerate(sorted(kept, key=spans.__getitem__))}
    record.entities = [_entity(document, spans[old]) for old in numbers]
    for value in values:
        value.mentions[:] = sorted(numbers[old] for old in value.mentions)


def _entity(document: Document, span: Span) -> Entity:
    start, end = span.start, span.end
    text = document.text[start:end]
    return Entity(
        span.label, start, end, text, document.page_of(start), document.boxes(start, end), rounded(span.confidence)
    )
