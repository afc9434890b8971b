"""Field F1: the values in a contract's record, against those that its known labels give."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lexiscan.extraction.combination import combine
from lexiscan.extraction.extractor import pattern_hits
from lexiscan.reading import Document
from lexiscan.validation import build_record
from lexiscan.values.dates import DateOrder
from lexiscan.values.text import squeeze
from models.tagging.interface import Example
from models.tagging.metrics import Score
from models.tagging.model import EntityModel
from models.text.spans import Span

LIKELY = 0.5


class F1(NamedTuple):
    """Micro-averaged, from 0 to 100."""

    fields: float = 0.0
    spans: float = 0.0
    """Exact spans, before a record's validation can make up for a weak tagger."""


@dataclass
class KnownContract:
    """A test contract. Only its labelled sentences are read, and a label counts only if all were checked for it."""

    document: Document
    examples: Sequence[Example]
    date_order: DateOrder | None = None
    marks: list[Span] = field(init=False)
    wanted: dict[str, set[str]] = field(init=False)

    def __post_init__(self) -> None:
        self.marks = [span.shifted(example.sentence.offset) for example in self.examples for span in example.spans]
        self.wanted = self.values(self.marks)

    def values(self, mentions: Sequence[Span]) -> dict[str, set[str]]:
        """By label, without case or punctuation. An end date that was only worked out would count its parts twice."""
        record = build_record(self.document, mentions, date_order=self.date_order)
        end = record.termination_date
        singles = {
            "EDATE": record.effective_date,
            "TDATE": None if end and end.derived else end,
            "TERM": record.term,
            "JUR": record.jurisdiction,
        }
        return {
            "PARTY": {squeeze(party.name) for party in record.parties},
            "MONEY": {f"{amount.value} {amount.currency}" for amount in record.amounts},
            **{label: {single.value} for label, single in singles.items() if single},
            **{label: {squeeze(found.value) for found in values} for label, values in record.fields.items()},
        }

    def mentions(self, model: EntityModel, *, patterns: bool) -> list[Span]:
        sentences = [example.sentence for example in self.examples]
        tagged = [
            span.shifted(sentence.offset)
            for sentence, prediction in zip(sentences, model.predict(sentences), strict=True)
            for span in prediction.spans
        ]
        if not patterns:
            return tagged
        hits = pattern_hits(self.document, sentences)
        read = [hit for hit in hits if any(0 <= hit.start - s.offset < len(s.text) for s in sentences)]
        return combine(read, tagged)

    def score(self, mentions: Sequence[Span], labels: Collection[str]) -> tuple[Score, Score]:
        """Of the values, and of the spans."""
        said, fields, spans = self.values(mentions), Score(), Score()
        for label in set(labels).difference(*(example.unknown for example in self.examples)):
            fields += _overlap(said.get(label, set()), self.wanted.get(label, set()))
            likely = {span[:2] for span in mentions if span.label == label and span.confidence >= LIKELY}
            spans += _overlap(likely, {span[:2] for span in self.marks if span.label == label})
        return fields, spans


def _overlap(given: set[Any], wanted: set[Any]) -> Score:
    return Score(len(given & wanted), len(given), len(wanted))


def score_model(model: EntityModel, test: Sequence[KnownContract], labels: Collection[str], *, patterns: bool) -> F1:
    scores = [contract.score(contract.mentions(model, patterns=patterns), labels) for contract in test]
    return F1(*(100 * sum(column, Score()).f1 for column in zip(*scores, strict=True)))
