"""Where in a contract a verified value stands, and which of those places are sure enough to learn from."""

from dataclasses import asdict
from decimal import Decimal
from typing import Any, NamedTuple

from annotation.documents.reading import document_restore
from annotation.errors import RefusedError
from annotation.models import Document, Sentence
from diligence.records.fields import Bare, RecordField
from lexiscan.fields.values import find_numbers
from lexiscan.known_values.spellings import find_phrase, plain
from lexiscan.reading.display import PDF_LOCK
from lexiscan.record import Entity
from lexiscan.values.dates import find_dates
from lexiscan.values.durations import find_durations, parse_duration
from lexiscan.values.money import find_amounts
from lexiscan.values.places import find_places
from lexiscan.values.text import fold

Stretch = tuple[int, int]

MOST_MENTIONS = 20
LONGEST_SELECTION = 2000
# A party or an amount is one wherever it stands. Any other value has its label only in the right role.
WHEREVER = ("PARTY", "MONEY")
# The text does not spell these values. Their evidence is a passage.
ANSWERS = ("choice", "yes_or_no", "language")


class VerdictEvidence(NamedTuple):
    entities: list[dict[str, Any]]
    certain: list[Stretch]


def overlap(one: Stretch, other: Stretch) -> bool:
    """Whether two stretches of text share a character."""
    return one[0] < other[1] and other[0] < one[1]


def found_evidence(field: RecordField, mentions: list[Entity]) -> VerdictEvidence:
    """The evidence of a value that is confirmed or removed as it stands."""
    best_first = sorted(mentions, key=lambda entity: -entity.confidence)[:MOST_MENTIONS]
    own = [(entity.start, entity.end) for entity in best_first if entity.label == field.label]
    certain = [] if field.type in ANSWERS else own if field.label in WHEREVER else own[:1]
    return VerdictEvidence(list(map(asdict, best_first)), certain)


def typed_evidence(
    document: Document, field: RecordField, value: Bare, selection: Stretch | None, entities: list[Entity]
) -> VerdictEvidence:
    """Find the evidence of a typed value.

    The reviewer's selection or else the places that spell the value. `entities` are the record's.
    """
    read = document_restore(document)
    if selection:
        start, end = selection
        if not 0 <= start < end <= min(len(read.text), start + LONGEST_SELECTION):
            raise RefusedError(f"Select words of the contract, {LONGEST_SELECTION:,} characters at most.")
        spelt = [(start + first, start + last) for first, last in _spellings(field, value, read.text[start:end])]
        places, certain = spelt[:1] or [selection], spelt if len(spelt) == 1 else []
    else:
        places = _spellings(field, value, read.text)
        marked = [(entity.start, entity.end) for entity in entities if entity.label == field.label]
        marked += _hinted(document, field.label)
        in_role = [place for place in places if any(overlap(place, mark) for mark in marked)]
        certain = in_role[:1] or (places[:1] if field.label in WHEREVER else [])
        places = (in_role or places)[:MOST_MENTIONS]
    with PDF_LOCK:
        mentions = [
            Entity(field.label, start, end, read.text[start:end], read.page_of(start), read.boxes(start, end), 1.0)
            for start, end in places
        ]
    return VerdictEvidence(list(map(asdict, mentions)), certain)


def _hinted(document: Document, label: str) -> list[Stretch]:
    return [
        (offset + start, offset + end)
        for offset, hints in Sentence.objects.filter(text=document.text_id).values_list("start", "hints")
        for start, end, name, *_ in hints
        if name == label
    ]


def _spellings(field: RecordField, value: Bare, text: str) -> list[Stretch]:
    folded = fold(text)
    found: list[Any]
    if field.type in ANSWERS:
        found = []
    elif field.type == "date":
        found = [day for day in find_dates(folded) if value["value"] in (one.isoformat() for one in day.readings)]
    elif field.type == "duration":
        wanted = parse_duration(value["value"])
        found = [term for term in find_durations(folded) if wanted and term.value.length == wanted.length]
    elif field.type == "money":
        found = [amount for amount in find_amounts(text, folded) if amount.value == Decimal(value["value"])]
    elif field.type in ("number", "percent"):
        found = [number for number in find_numbers(folded) if number.value == Decimal(value["value"])]
    elif field.type == "place" and value["code"]:
        found = [place for place in find_places(text, folded, 0, len(text)) if place.place.code == value["code"]]
    else:
        found = find_phrase(plain(text), field.words(value))
    return [(place[0], place[1]) for place in found]
