"""A contract as the rankers read it."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from functools import cached_property
from heapq import nlargest

from lexiscan.fields.topics import TopicScores, topic_scores
from lexiscan.reading import Document
from lexiscan.rules import without_overlaps
from lexiscan.rules.columns import propose_columns
from lexiscan.rules.introductions import Introduction, find_introductions
from lexiscan.values.countries import likely_order
from lexiscan.values.dates import CalendarDate, DateOrder, WrittenDate, find_dates_in_figures, order_shown, parse_date
from lexiscan.values.durations import Duration, parse_duration
from lexiscan.values.places import parse_place
from lexiscan.values.text import fold
from models.text.spans import Span

OPENING = 3000
"""How many characters a cover page, a letterhead and a preamble take."""

_RUN_IN_HEADING = re.compile(r"[\W\d]*(?:\w{1,4}[.)] +)?([A-Z][^.:\n]{2,50})(?:[.:\n]| [-–—] |$)")
_LOWER_CASE_WORD = re.compile(r" (?!of\b|and\b|the\b|for\b|to\b|or\b|in\b)[a-z]")
_SENTENCES_UNDER_A_HEADING = 6


class ContractText:
    """A document with the patterns' hits and the tagger's spans, and what every field's candidates ask of it."""

    def __init__(
        self,
        document: Document,
        hits: Iterable[Span],
        tagged: Iterable[Span] = (),
        tagger_labels: Iterable[str] = (),
        date_order: DateOrder | None = None,
        taught_labels: Iterable[str] = (),
    ) -> None:
        """The spans are in document offsets. `date_order` is the user's setting.

        `taught_labels` are those that the tagger learnt from a team.
        """
        self.taught_labels = frozenset(taught_labels)
        self.document = document
        self.text = document.text
        self.hits = sorted(hits)
        self.tagged = sorted(tagged)
        self.tagger_labels = tuple(dict.fromkeys(tagger_labels))
        self.topics: TopicScores = {}
        """Filled when a ranker first asks for them, or by a caller that has kept them."""
        self._setting = date_order
        self._starts = [start for start, _ in document.sentences]
        self._headings: dict[int, str] = {}

    def without_tagger(self, label: str | None = None) -> "ContractText":
        """The same contract without the tagger's word on this label, or on any."""
        plain = copy(self)
        plain.tagger_labels = tuple(other for other in self.tagger_labels if label not in (None, other))
        plain.tagged = [span for span in self.tagged if span.label in plain.tagger_labels]
        plain.tagged_by_label = _by_label(plain.tagged)
        return plain

    def without(self, spans: Sequence[Span]) -> "ContractText":
        """The same contract if neither the patterns nor the tagger had marked these words."""
        hits, tagged = (
            [one for one in found if not any(map(one.overlaps, spans))] for found in (self.hits, self.tagged)
        )
        return ContractText(self.document, hits, tagged, self.tagger_labels, self._setting)

    def topics_at(self, span: Span) -> dict[str, float]:
        """What the starter clause model makes of this span's sentence: the topics that it may be about."""
        if not self.topics:
            self.topics.update(topic_scores(self.document))
        return self.topics.get(self.sentence_number(span), {})

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @cached_property
    def hits_by_label(self) -> dict[str, list[Span]]:
        return _by_label(self.hits)

    @cached_property
    def column_hits(self) -> dict[str, list[Span]]:
        """What the patterns propose for the register's columns, by the names of `COLUMN_FIELDS`."""
        return {
            f"record.{key}": without_overlaps(Span(one.start, one.end, key, one.score) for one in proposals)
            for key, proposals in propose_columns(self.document).items()
        }

    @cached_property
    def tagged_by_label(self) -> dict[str, list[Span]]:
        return _by_label(self.tagged)

    @cached_property
    def introductions(self) -> list[Introduction]:
        return find_introductions(self.text)

    @cached_property
    def date_order(self) -> DateOrder | None:
        """The setting, or else what the document shows: a day above 12, or one date spelt both ways."""
        if self._setting:
            return self._setting
        in_figures = find_dates_in_figures(self.text)
        if shown := order_shown(in_figures):
            return shown
        dates = (span for span in self.hits + self.tagged if span.label in ("EDATE", "TDATE"))
        spellings = filter(None, (parse_date(self.words(span)) for span in dates))
        certain = {written.readings[0] for written in spellings if not written.ambiguous}
        orders: tuple[DateOrder, ...] = ("mdy", "dmy")
        fitting = [
            order for order in orders if any(found.ambiguous and found.read(order) in certain for found in in_figures)
        ]
        return fitting[0] if len(fitting) == 1 and not any(found.shows for found in in_figures) else None

    @cached_property
    def usual_order(self) -> DateOrder:
        """The reading to show for a date that stays ambiguous: the one that is usual where the contract comes from."""
        laws = sorted(self.hits_by_label["JUR"], key=lambda hit: -hit.confidence)
        place = parse_place(self.words(laws[0])) if laws else None
        return likely_order(self.text, place.code if place else None)

    @cached_property
    def likely_terms(self) -> list[tuple[CalendarDate, Duration, CalendarDate]]:
        """Each first day, length and last day that the patterns' surest starts and terms add up to."""
        starts = self.days_of(self.surest("EDATE", 3))
        lengths = list(filter(None, (parse_duration(self.words(hit)) for hit in self.surest("TERM", 3))))
        return [(start, length, length.last_day(start)) for start in starts for length in lengths]

    def surest(self, label: str, count: int) -> list[Span]:
        """The patterns' surest hits of a label."""
        return nlargest(count, self.hits_by_label[label], lambda hit: hit.confidence)

    def days_of(self, hits: Iterable[Span]) -> list[CalendarDate]:
        """The dates that these hits spell out in full."""
        return [self.day(written) for hit in hits if (written := parse_date(self.words(hit)))]

    def day(self, written: WrittenDate) -> CalendarDate:
        return written.read((self.date_order or self.usual_order) if written.ambiguous else None)

    def hits_here(self, span: Span, label: str) -> float:
        """How sure the patterns are that these words have this label."""
        return max((hit.confidence for hit in overlapping(self.hits_by_label[label], span)), default=0)

    def words(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def sentence_number(self, span: Span) -> int:
        return max(bisect_right(self._starts, span.start) - 1, 0)

    def sentence_of(self, span: Span) -> tuple[int, int]:
        start, end = self.document.sentences[self.sentence_number(span)] if self._starts else span[:2]
        return min(start, span.start), max(end, span.end)

    def lead(self, span: Span, width: int) -> str:
        """The folded text before a span, within its sentence."""
        return self.folded[max(self.sentence_of(span)[0], span.start - width) : span.start]

    def tail(self, span: Span, width: int) -> str:
        """The folded text after a span, within its sentence."""
        return self.folded[span.end : min(self.sentence_of(span)[1], span.end + width)]

    def heading(self, span: Span) -> str:
        """The folded heading that opens this sentence or stands shortly before it."""
        number = self.sentence_number(span)
        if number not in self._headings:
            nearby = self.document.sentences[max(0, number - _SENTENCES_UNDER_A_HEADING) : number + 1]
            openings = (_RUN_IN_HEADING.match(self.text, start, end) for start, end in reversed(nearby))
            headings = (found[1] for found in openings if found and not _LOWER_CASE_WORD.search(found[1]))
            self._headings[number] = fold(next(headings, ""))
        return self._headings[number]


def overlapping(spans: Sequence[Span], span: Span) -> Sequence[Span]:
    """The spans that share a character with `span`. They must be in order and apart."""
    first = bisect_right(spans, span.start, key=lambda other: other.end)
    return spans[first : bisect_left(spans, span.end, first, key=lambda other: other.start)]


def _by_label(spans: list[Span]) -> dict[str, list[Span]]:
    grouped = defaultdict(list)
    for span in spans:
        grouped[span.label].append(span)
    return grouped
