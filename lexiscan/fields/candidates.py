"""The values that a contract offers for a field, each with the places that mention it."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from heapq import nlargest

from lexiscan.fields.contract import ContractText, overlapping
from lexiscan.fields.finders import FINDERS, FINDERS_OF, IMPLIED_PERIOD
from lexiscan.fields.names import group_names, spellings
from lexiscan.fields.schema import BUILT_IN, COLUMN_FIELDS, STANDARD_FIELDS, Field
from lexiscan.fields.values import FieldValue, normalise, value_key
from lexiscan.fields.words import own_words, stems
from lexiscan.rules import without_overlaps
from lexiscan.values.dates import date_at
from lexiscan.values.durations import parse_duration
from lexiscan.values.places import Place, parse_place, postal_place
from lexiscan.values.text import fold
from models.text.spans import Span

PROPOSED = "proposed"
"""Stands for the finder of a mention that the field's own patterns or the tagger marked."""
CLAUSES = "clauses"
"""The finder of a choice's evidence that asks the clause model."""

_MOST_VALUES = 300
_SENTENCES_OF_A_CHOICE = 8
_CLAUSES_OF_A_CHOICE = 3
_ON_TOPIC = 0.1
_SURE_OF_ITS_EDGES = 0.9
_PERIODS = {"annual": "P1Y", "year": "P1Y", "quarter": "P3M", "month": "P1M", "week": "P1W"}


@dataclass(frozen=True)
class CandidateValue:
    value: FieldValue
    mentions: list[Span]
    """Each is labelled with its finder, and has the confidence of whatever pattern or tagger marked it."""
    aliases: Sequence[str] = ()
    short_forms: Sequence[Span] = ()


def find_candidates(contract: ContractText, field: Field, finders: Iterable[str]) -> list[CandidateValue]:
    """Gather what the field's patterns, the tagger and these finders propose, and group it by value."""
    if field.type == "choice":
        clauses = _clauses_about(contract, field) if CLAUSES in finders else []
        others = (one for one in sentences_about(contract, field) if not any(map(one.overlaps, clauses)))
        sentences = [*clauses, *others, Span(0, 0, "silence", 0)]
        return [CandidateValue(FieldValue(answer), sentences) for answer in field.answers]
    mentions = _mentions(contract, field, finders)
    if field.type == "name":
        places = [mention for mention in mentions if mention.label == "places"]
        return _names(contract, [one for one in mentions if one.label != "places"]) + _grouped(contract, field, places)
    return _grouped(contract, field, mentions)


def _mentions(contract: ContractText, field: Field, finders: Iterable[str]) -> list[Span]:
    """Only free text can be read in several ways. Otherwise a later source adds what overlaps nothing found so far."""
    sources = [
        [hit._replace(label=finder) for hit in _proposed(contract, BUILT_IN["PARTY"])]
        if finder == "parties"
        else [Span(start, end, finder, 0) for start, end in FINDERS[finder](contract, field)]
        for finder in finders
    ]
    sources.insert(0 if field.name in STANDARD_FIELDS else len(sources), _proposed(contract, field))
    found: list[Span] = []
    for spans in sources:
        if field.type == "text":
            taken = {span[:2] for span in found}
            found += [span for span in spans if span[:2] not in taken]
        else:
            found += [span for span in spans if not overlapping(found, span)]
        found.sort()
    return found


def _proposed(contract: ContractText, field: Field) -> list[Span]:
    """What the field's own patterns and the tagger marked. The tagger's word alone counts half."""
    if field.name in COLUMN_FIELDS:
        return [hit._replace(label=PROPOSED) for hit in contract.column_hits[field.name]]
    hits = contract.hits_by_label[field.name] if field.name in BUILT_IN else []
    tagged = contract.tagged_by_label[field.name]
    # The parsers read dates and amounts to their ends, where a tagger may cut "forty-five days" in two.
    parses = tagged and field.name not in BUILT_IN and field.type not in ("text", "name")
    whole = [Span(*stretch, "") for stretch in FINDERS[FINDERS_OF[field.type][0]](contract, field)] if parses else []
    spans = dict.fromkeys(hits)
    for span in tagged:
        agreeing = overlapping(hits, span)
        if not agreeing:
            edges = next(iter(overlapping(whole, span)), span)
            spans[edges._replace(confidence=span.confidence / 2)] = None
        elif field.type == "name" and span.confidence >= _SURE_OF_ITS_EDGES and len(agreeing) == 1:
            if _cuts_a_listed_name(contract, span, agreeing[0]):
                continue
            spans.pop(agreeing[0], None)
            spans[span._replace(confidence=agreeing[0].confidence)] = None
    return [span._replace(label=PROPOSED) for span in without_overlaps(spans)]


def _cuts_a_listed_name(contract: ContractText, tagged: Span, hit: Span) -> bool:
    """All that stands between a list's "and" and the legal form is the name, even a word such as "Executive"."""
    cut = contract.text[hit.start : tagged.start].split()
    return tagged.end == hit.end and len(cut) == 1 and contract.lead(hit, 9).endswith((") and ", "between "))


def _names(contract: ContractText, mentions: list[Span]) -> list[CandidateValue]:
    return [
        CandidateValue(FieldValue(name), group.mentions, aliases, group.short_forms)
        for group in group_names(contract, mentions)
        for name, *aliases in [spellings(contract, group)]
    ]


def _grouped(contract: ContractText, field: Field, mentions: list[Span]) -> list[CandidateValue]:
    """A value takes the form of its most confident mention, or else of its first."""
    candidates: dict[str, CandidateValue] = {}
    for mention in sorted(mentions, key=lambda mention: (-mention.confidence, mention.label == "numbers")):
        if value := read_mention(contract, field, mention):
            # "Rs. 5,000" and "5,000/-" are one amount.
            key = str(Decimal(value.value).normalize()) if field.type == "money" else value_key(field, value)
            if field.type == "place" and (place := place_of(contract, mention)):
                key = place.code
            if key in candidates or len(candidates) < _MOST_VALUES:
                candidates.setdefault(key, CandidateValue(value, [])).mentions.append(mention)
    return list(candidates.values())


def read_mention(contract: ContractText, field: Field, mention: Span) -> FieldValue | None:
    """The value that these words of the contract stand for, if they are of the field's type."""
    words = contract.words(mention)
    if field.type == "date":
        written = date_at(contract.text, mention.start, mention.end)
        return FieldValue(contract.day(written).isoformat()) if written else None
    if field.type == "place" and (place := place_of(contract, mention)):
        return FieldValue(place.name)
    return _read(field, words)


def place_of(contract: ContractText, mention: Span) -> Place | None:
    """The known place that a mention names. In a contract "CA" is California, and "Republic of Georgia" the country."""
    words = contract.words(mention)
    title = "Republic of " if contract.lead(mention, 12) == "republic of " else ""
    return postal_place(words.replace(".", "")) or parse_place(title + words)


@lru_cache(maxsize=4096)
def _read(field: Field, words: str) -> FieldValue | None:
    if field.type == "duration" and not parse_duration(words) and (period := IMPLIED_PERIOD.fullmatch(fold(words))):
        return FieldValue(_PERIODS[next(filter(None, period.groups()))])
    try:
        return normalise(field, words)
    except ValueError:
        return None


def _clauses_about(contract: ContractText, field: Field) -> list[Span]:
    """The likeliest sentences of the topics whose names share a word with the question."""
    words = own_words(field).both
    found = []
    for start, end in contract.document.sentences:
        scores = contract.topics_at(Span(start, end, CLAUSES)).items()
        score = max((score for topic, score in scores if not words.isdisjoint(stems(fold(topic)))), default=0)
        found += [Span(start, end, CLAUSES, score)] * (score >= _ON_TOPIC)
    return nlargest(_CLAUSES_OF_A_CHOICE, found, lambda sentence: sentence.confidence)


def sentences_about(contract: ContractText, field: Field) -> list[Span]:
    """The sentences that share most words with a field's name and definition, rare words counting most."""
    words = own_words(field).both
    sentences = contract.document.sentences
    shared = [[word for word in words if word in contract.folded[start:end]] for start, end in sentences]
    counts = Counter(word for found in shared for word in found)
    scores = [sum(math.log(1 + len(sentences) / counts[word]) for word in found) for found in shared]
    best = sorted(range(len(sentences)), key=lambda number: -scores[number])[:_SENTENCES_OF_A_CHOICE]
    return [
        Span(*sentences[number], "sentences", scores[number] / scores[best[0]]) for number in best if scores[number]
    ]
