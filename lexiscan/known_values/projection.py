"""Marking known values in a document's text."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from lexiscan.fields.contract import ContractText
from lexiscan.fields.model import FieldModel
from lexiscan.fields.schema import DEFAULT_FIELDS
from lexiscan.known_values.own_fields import mentions_in_role
from lexiscan.known_values.register import KnownValues
from lexiscan.known_values.spellings import find_name, find_phrase, plain, split_names
from lexiscan.reading import Document
from lexiscan.rules import find_document_spans, find_spans, without_overlaps
from lexiscan.values.dates import DateOrder, WrittenDate, find_dates, parse_date
from lexiscan.values.durations import WrittenDuration, find_durations, parse_duration
from lexiscan.values.money import parse_amount
from lexiscan.values.names import party_name
from lexiscan.values.places import find_places, parse_place
from models.text.spans import DEFAULT_LABELS, Span

Stretch = tuple[int, int]

_RUNNING_NAME = 12
"""A name that is used more often than this is also the party's defined term."""
_INTRODUCED = 0.9
_LAW_WORDS = re.compile(r"govern|constru|interpret|jurisdiction|arbitrat|court")
_TERM_WORDS = re.compile(r"\bterm\b|terminat|expir|in (?:full )?(?:force|effect)|continue|duration")


@dataclass(frozen=True)
class Projection:
    spans: list[Span]
    """In document offsets, not overlapping, each inside one sentence."""
    unknown: frozenset[str]
    """Labels that were not given, or were given but not placed."""
    unplaced: list[tuple[str, str]]
    """Each label and value that was not found in the text."""
    values: dict[str, list[str]]
    """The known values, with a cell that lists several names split into them."""
    covered: list[Span]
    """Mentions that are left out of `spans` because another label's has the same words."""


def project_values(
    document: Document, known: KnownValues, *, date_order: DateOrder | None = None, fields: FieldModel | None = None
) -> Projection:
    """Mark the mentions that play each value's role: Delaware as the governing law, not as a place of incorporation.

    For an own field, its ranker in `fields` tells which those are.
    """
    fields = fields or FieldModel()
    projector = _Projector(document, date_order, fields)
    values = dict(known.values)
    if values.get("MONEY") == []:
        del values["MONEY"]  # A contract without a price can still name amounts.
    types = {label: (DEFAULT_FIELDS.get(label) or fields.ranker(label).field).type for label in values}
    for label in (label for label in values if types[label] == "name"):
        values[label] = [name for cell in values[label] for name in projector.names_in(cell)]
    given = dict(values)
    choices = {label for label in values if types[label] == "choice"}  # An answer is not words of the contract.
    placed = {
        (label, value): projector.place(label, value)
        for label in values
        if label not in choices
        for value in values[label]
    }
    for end in values.get("TDATE", ()):
        # A register's end date is often computed, and the text holds only the term that it came from.
        if terms := projector.terms_between(values.get("EDATE", []), end):
            placed["TDATE", end] += terms
            values.setdefault("TERM", [])
    unplaced = [label_and_value for label_and_value, spans in placed.items() if not spans]
    unknown = {label for label in DEFAULT_LABELS if label not in values} | {label for label, _ in unplaced}
    if len(values.get("PARTY", ())) == 1 and projector.lists_another_party(placed["PARTY", values["PARTY"][0]]):
        unknown.add("PARTY")  # Many registers name only the counterparty.
    # A landlord is also a party. The tagger has seen more parties, so the own field keeps the words.
    marked = {span for spans in placed.values() for span in spans}
    ranked = (span._replace(confidence=span.label not in DEFAULT_LABELS) for span in marked)
    spans = [Span(*span[:3]) for span in without_overlaps(sorted(ranked))]
    return Projection(spans, frozenset(unknown | choices), unplaced, given, sorted(marked.difference(spans)))


class _Projector:
    def __init__(self, document: Document, date_order: DateOrder | None, fields: FieldModel) -> None:
        self.document = document
        self.fields = fields
        self.text = document.text
        self.folded = plain(document.text)
        self.sentences = document.sentences
        self.date_order = date_order
        self._hits: dict[Stretch, list[Span]] = {}

    def place(self, label: str, value: str) -> list[Span]:
        finders: dict[str, Callable[[str, str], list[Stretch]]] = {
            "PARTY": self._party, "EDATE": self._date, "TDATE": self._date,
            "TERM": self._term, "JUR": self._jurisdiction, "MONEY": self._amount,
        }  # fmt: skip
        stretches = finders.get(label, self._own_label)(label, value)
        return [Span(*stretch, label) for stretch in stretches if self._sentence_of(stretch)]

    def names_in(self, cell: str) -> list[str]:
        """Commas and "and" part names only where the text does not have the whole cell as one name."""
        names = split_names(cell)
        if len(names) == 1 or self._is_one_name(cell):
            return [cell]
        are_names = all(party_name(name).form or find_name(self.text, self.folded, name) for name in names)
        return names if are_names else [cell]

    def lists_another_party(self, marked: list[Span]) -> bool:
        """Whether the sentence that introduces this party introduces another."""
        return any(
            hit.label == "PARTY" and hit.confidence >= _INTRODUCED and not any(map(hit.overlaps, marked))
            for span in marked[:_RUNNING_NAME]
            for hit in self._hits_around((span.start, span.end))
        )

    def terms_between(self, starts: list[str], end: str) -> list[Span]:
        first, last = parse_date(starts[0]) if starts else None, parse_date(end)
        if not (first and last):
            return []
        wanted = last.read(self.date_order).first_day()
        return [
            Span(*stretch, "TERM")
            for stretch in self._in_role(
                "TERM",
                [
                    (written.start, written.end)
                    for written in self._durations
                    if abs((written.value.last_day(first.read(self.date_order)).first_day() - wanted).days) <= 1
                ],
                _TERM_WORDS,
            )
            if self._sentence_of(stretch)
        ]

    def _is_one_name(self, cell: str) -> bool:
        return any(
            (hit.start, hit.end) == stretch or (hit.start == stretch[0] and abs(hit.end - stretch[1]) == 1)
            for stretch in find_name(self.text, self.folded, cell)
            for hit in self._hits_around(stretch)
        )

    def _party(self, label: str, value: str) -> list[Stretch]:
        found = find_name(self.text, self.folded, value)
        if len(found) <= _RUNNING_NAME:
            return found
        standing_alone = [stretch for stretch in found if self._sentence_of(stretch) == stretch]
        return sorted({found[0], *standing_alone, *(stretch for stretch in found if self._role(label, stretch))})

    def _date(self, label: str, value: str) -> list[Stretch]:
        wanted = parse_date(value)
        if wanted is None:
            return []
        day = wanted.read(self.date_order)
        found = [
            (written.start, written.end)
            for written in self._dates
            if day in ((written.read(self.date_order),) if self.date_order else written.readings)
        ]
        return [stretch for stretch in found if self._role(label, stretch)] or found[:1]

    def _term(self, label: str, value: str) -> list[Stretch]:
        wanted = parse_duration(value)
        found = [(term.start, term.end) for term in self._durations if wanted and term.value.length == wanted.length]
        return self._in_role(label, found, _TERM_WORDS)

    def _jurisdiction(self, label: str, value: str) -> list[Stretch]:
        wanted = parse_place(value)
        if wanted is None:
            return self._in_role(label, find_phrase(self.folded, value), _LAW_WORDS)
        found = [
            (written.start, written.end)
            for start, end in self._sentences_with(_LAW_WORDS)
            for written in find_places(self.text, self.folded, start, end)
            if wanted == written.place or {wanted.code, written.place.code} == {"GB-ENG", "GB-EAW"}
        ]
        # The forum is marked only in a contract that names no governing law.
        return [stretch for stretch in found if self._role(label, stretch) > 0.6] or self._in_role(
            label, found, _LAW_WORDS
        )

    def _amount(self, label: str, value: str) -> list[Stretch]:
        """Once the known amount is found every amount is marked, since MONEY labels them all."""
        wanted = parse_amount(value)
        hits = [hit for sentence in self.sentences for hit in self._hits_around(sentence) if hit.label == label]
        amounts = filter(None, (parse_amount(self.text[hit.start : hit.end]) for hit in hits))
        found = wanted and any(
            amount.value == wanted.value
            and (wanted.currency in (None, amount.currency) or amount.plain_dollars or wanted.plain_dollars)
            for amount in amounts
        )
        return [(hit.start, hit.end) for hit in hits] if found else []

    def _own_label(self, label: str, value: str) -> list[Stretch]:
        return mentions_in_role(self._contract, self.folded, self.fields.ranker(label), value)

    def _in_role(self, label: str, found: list[Stretch], wording: re.Pattern[str]) -> list[Stretch]:
        """Those that the patterns accept, or else the first in a sentence with the right wording."""
        scores = [self._role(label, stretch) for stretch in found]
        if any(scores):
            return [stretch for stretch, score in zip(found, scores, strict=True) if score >= 0.75 * max(scores)]
        return [stretch for stretch in found if wording.search(self.folded, *self._sentence_of(stretch) or stretch)][:1]

    def _role(self, label: str, stretch: Stretch) -> float:
        span = Span(*stretch, label)
        return max(
            (hit.confidence for hit in self._hits_around(stretch) if hit.label == label and hit.overlaps(span)),
            default=0,
        )

    def _hits_around(self, stretch: Stretch) -> list[Span]:
        sentence = self._sentence_of(stretch)
        if sentence is None:
            return []
        if sentence not in self._hits:
            self._hits[sentence] = [hit.shifted(sentence[0]) for hit in find_spans(self.text[slice(*sentence)])]
        return self._hits[sentence]

    def _sentence_of(self, stretch: Stretch) -> Stretch | None:
        index = bisect_right(self.sentences, stretch[0], key=lambda sentence: sentence[0]) - 1
        return self.sentences[index] if index >= 0 and stretch[1] <= self.sentences[index][1] else None

    def _sentences_with(self, wording: re.Pattern[str]) -> Iterator[Stretch]:
        return (sentence for sentence in self.sentences if wording.search(self.folded, *sentence))

    @cached_property
    def _contract(self) -> ContractText:
        hits = [hit for sentence in self.sentences for hit in self._hits_around(sentence)]
        return ContractText(self.document, find_document_spans(self.document, hits), date_order=self.date_order)

    @cached_property
    def _dates(self) -> list[WrittenDate]:
        return find_dates(self.folded)

    @cached_property
    def _durations(self) -> list[WrittenDuration]:
        return find_durations(self.folded)


def implied_terms(contract: ContractText, values: Mapping[str, list[str]]) -> list[str]:
    """The contract's term, where a register gives only the start and the end that was computed from it."""
    projector = _Projector(contract.document, None, FieldModel())
    spans = [span for end in values.get("TDATE", ()) for span in projector.terms_between(values.get("EDATE", []), end)]
    return [term.isoformat() for span in spans[:1] if (term := parse_duration(contract.words(span)))]
