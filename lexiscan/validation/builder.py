"""Assembling the record."""

from collections.abc import Iterable

from lexiscan.reading import Document
from lexiscan.record import Entity, Record, RecordWarning, Value
from lexiscan.validation.amounts import choose_amounts
from lexiscan.validation.columns import add_columns
from lexiscan.validation.dates import ContractDates
from lexiscan.validation.evidence import Evidence, rank, rounded
from lexiscan.validation.jurisdiction import choose_jurisdiction
from lexiscan.validation.parties import choose_parties
from lexiscan.validation.review import missing_fields, needs_review
from lexiscan.values.dates import DateOrder
from lexiscan.values.text import one_line
from models.text.spans import DEFAULT_LABELS, Span

_LIKELY = 0.5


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
    """`mentions` are in document offsets. Each of `labels` beyond the defaults gets a key under `fields`."""
    spans = sorted(mentions)
    evidence = Evidence(document, spans)
    record = Record(file, model=model, pages=len(document.pages), text=document.text if include_text else None)
    record.ocr_pages = [page.number for page in document.pages if page.ocr]
    record.parties = choose_parties(evidence)
    record.jurisdiction = choose_jurisdiction(evidence)
    dates = ContractDates(evidence, date_order, record.jurisdiction.code if record.jurisdiction else None)
    record.effective_date, record.term, record.termination_date = dates.choose()
    record.amounts, record.total_value = choose_amounts(evidence)
    own_labels = dict.fromkeys(
        label for label in (*labels, *(span.label for span in spans)) if label not in DEFAULT_LABELS
    )
    record.fields = {label: _values(evidence, label) for label in own_labels}
    record.warnings = [RecordWarning(warning.code, warning.message) for warning in document.warnings]
    record.warnings += dict.fromkeys(evidence.warnings + missing_fields(record))
    _attach_entities(record, document, spans)
    add_columns(record, document)
    record.needs_review = needs_review(record)
    return record


def _attach_entities(record: Record, document: Document, spans: list[Span]) -> None:
    """Keep the mentions that are likely or that support a value, and renumber the values' references to them."""
    values = record.values()
    kept = {number for number, span in enumerate(spans) if span.confidence >= _LIKELY}
    kept.update(*(value.mentions for value in values))
    numbers = {old: new for new, old in enumerate(sorted(kept))}
    record.entities = [_entity(document, spans[old]) for old in numbers]
    for value in values:
        value.mentions[:] = [numbers[old] for old in value.mentions]


def _entity(document: Document, span: Span) -> Entity:
    start, end = span.start, span.end
    text = document.text[start:end]
    return Entity(
        span.label, start, end, text, document.page_of(start), document.boxes(start, end), rounded(span.confidence)
    )


def _values(evidence: Evidence, label: str) -> list[Value]:
    scored = ((one_line(mention.text), mention, mention.confidence) for mention in evidence.mentions(label))
    return [Value(found.value, rounded(found.score), found.numbers) for found in rank(scored, key=str.casefold)]
