"""The effective date, the term and the termination date, which constrain each other."""

import re
from dataclasses import replace
from functools import cached_property

from lexiscan.record import EndDate, Value
from lexiscan.rules.terms import is_another_period, runs_from_an_event
from lexiscan.validation.evidence import OPENING, Candidate, Evidence, Mention, rank, rounded
from lexiscan.values.countries import likely_order
from lexiscan.values.dates import (
    CalendarDate,
    DateOrder,
    WrittenDate,
    find_dates,
    find_dates_in_figures,
    order_shown,
    parse_date,
)
from lexiscan.values.durations import Duration, parse_duration
from lexiscan.values.text import fold, one_line

_LEAST_START = 0.2
_LEAST_END = 0.5
_LEAST_TERM = 0.5
_OUT_OF_ORDER_PENALTY = 0.4
_WEAK = 0.56
"""Up to this confidence a date has no wording that ties it to the contract, only its place on the page."""
_SAME_SIGNATURE_BLOCK = 900
_TAKES_EFFECT = re.compile(
    r"(?:effective|effect|force|commenc\w+|begin\w*|start\w*)\b(?:(?!made|dated|signed|entered|executed)[^.;]){0,55}$"
)
_NAMED_EFFECTIVE = re.compile(r"[ ,_]*\([^()]{0,40}effective ?date")
_SIGNATURE = re.compile(
    r"/[sS]/|\b(?:By|BY|Name|Title|Its|Per) ?:|Signature|SIGNATURE|-{12}|_{12}|Signed|SIGNED|WITNESS WHEREOF"
)
_IN_A_SENTENCE = re.compile(r"effect|commenc|begin|start|\b(?:made|entered|agreement|is|as of)\b[^:]*$")
_TERM_BEGINS = re.compile(r"\b(?:commenc|begin|start|from)\w* (?:on |as of |from )?(?:the )?$")


class ContractDates:
    def __init__(self, evidence: Evidence, date_order: DateOrder | None, jurisdiction: str | None) -> None:
        """`jurisdiction` is an ISO 3166 code. It only picks the reading to show for a date that stays flagged."""
        self._jurisdiction = jurisdiction
        self._evidence = evidence
        self._setting = date_order

    def choose(self) -> tuple[Value | None, Value | None, EndDate | None]:
        """The effective date, the term and the termination date."""
        start = self._start()
        term = self._term()
        effective = self._value(start, "effective date") if start else None
        end, termination = self._termination(start, effective.confidence if effective else 0, term)
        if start and effective and end and termination and end.is_before(start.value):
            message = f"The contract ends ({termination.value}) before it takes effect ({effective.value})."
            self._evidence.warn("dates_out_of_order", message)
            effective = replace(effective, confidence=rounded(effective.confidence - _OUT_OF_ORDER_PENALTY))
            termination = replace(termination, confidence=rounded(termination.confidence - _OUT_OF_ORDER_PENALTY))
        return (
            effective,
            Value(term.value.isoformat(), rounded(term.score), term.numbers) if term else None,
            termination,
        )

    @cached_property
    def _order(self) -> DateOrder | None:
        """The setting, or else what the document shows: a day above 12, or one date spelt both ways."""
        if self._setting:
            return self._setting
        in_figures = find_dates_in_figures(self._evidence.text)
        if shown := order_shown(in_figures):
            return shown
        mentions = self._evidence.mentions("EDATE") + self._evidence.mentions("TDATE")
        spellings = filter(None, (parse_date(mention.text) for mention in mentions))
        certain = {written.readings[0] for written in spellings if not written.ambiguous}
        orders: tuple[DateOrder, ...] = ("mdy", "dmy")
        fitting = [
            order for order in orders if any(found.ambiguous and found.read(order) in certain for found in in_figures)
        ]
        return fitting[0] if len(fitting) == 1 and not any(found.shows for found in in_figures) else None

    @cached_property
    def _likely_order(self) -> DateOrder:
        return likely_order(self._evidence.text, self._jurisdiction)

    def _read(self, written: WrittenDate) -> CalendarDate:
        return written.read((self._order or self._likely_order) if written.ambiguous else None)

    def _start(self) -> Candidate[CalendarDate] | None:
        """The stated effective date; or else "the date hereof", at the head; or else the last signature's."""
        starts = [start for start in self._candidates("EDATE") if start.score >= _LEAST_START]
        if not starts:
            return None
        signed = starts[0].best_mention
        if _IN_A_SENTENCE.search(self._evidence.lead(signed, 70)) or not self._is_signature_date(signed):
            return starts[0]
        beside = [
            start
            for start in starts
            if any(abs(mention.start - signed.start) < _SAME_SIGNATURE_BLOCK for mention in start.mentions)
            and 0 <= (start.value.first_day() - starts[0].value.first_day()).days < 90
        ]
        return max(beside, key=lambda start: start.value.first_day())

    def _is_signature_date(self, mention: Mention) -> bool:
        return bool(_SIGNATURE.search(self._evidence.text, max(0, mention.start - 200), mention.end + 120))

    def _candidates(self, label: str) -> list[Candidate[CalendarDate]]:
        weigh = self._start_weight if label == "EDATE" else self._order_weight
        return rank(
            (self._read(written), mention, mention.confidence * weigh(mention))
            for mention in self._evidence.mentions(label)
            if (written := parse_date(mention.text))
        )

    def _order_weight(self, mention: Mention) -> float:
        """Annexes and forms come last, and have dates and terms of their own."""
        return 1 - 0.1 * mention.start / len(self._evidence.text)

    def _term_weight(self, mention: Mention) -> float:
        another = is_another_period(self._evidence.lead(mention, 450), self._evidence.tail(mention, 200))
        return (0.5 if another else 1) * self._order_weight(mention)

    def _start_weight(self, mention: Mention) -> float:
        """A date on which the contract takes effect beats the one on which it was made."""
        evidence = self._evidence
        stated = _TAKES_EFFECT.search(evidence.lead(mention, 70)) or _NAMED_EFFECTIVE.match(evidence.tail(mention, 70))
        if mention.start < OPENING:
            return 1 if stated else 0.85
        if not stated and mention.confidence <= _WEAK:
            return 0.85 if self._is_signature_date(mention) else 0.4
        return (1 if stated else 0.85) * 0.92 * self._order_weight(mention)

    def _value(self, candidate: Candidate[CalendarDate], name: str) -> Value:
        confidence = candidate.score
        spellings = [written for mention in candidate.mentions if (written := parse_date(mention.text))]
        if all(written.ambiguous for written in spellings) and self._order is None:
            readings = " or ".join(reading.isoformat() for reading in spellings[0].readings)
            message = f"The {name}, {one_line(candidate.mentions[0].text)}, may be {readings}. Set the date order."
            self._evidence.warn("ambiguous_date", message, name.replace(" ", "_"))
            confidence /= 2
        return Value(candidate.value.isoformat(), rounded(confidence), candidate.numbers)

    def _term(self) -> Candidate[Duration] | None:
        terms = rank(
            (
                (duration, mention, mention.confidence * self._term_weight(mention))
                for mention in self._evidence.mentions("TERM")
                if (duration := parse_duration(mention.text))
            ),
            key=lambda duration: duration.length,
        )
        return terms[0] if terms and terms[0].score >= _LEAST_TERM else None

    def _termination(
        self, start: Candidate[CalendarDate] | None, start_confidence: float, term: Candidate[Duration] | None
    ) -> tuple[CalendarDate | None, EndDate | None]:
        ends = self._candidates("TDATE")
        if ends and ends[0].score >= max(_LEAST_END, term.score - 0.12 if term and start else 0):
            stated = self._value(ends[0], "termination date")
            return ends[0].value, EndDate(stated.value, stated.confidence, stated.mentions)
        if not (start and term):
            return None, None
        own_start = self._term_start(term.best_mention)
        if own_start is None and runs_from_an_event(self._evidence.tail(term.best_mention, 100)):
            self._evidence.warn("unknown_term_start", "The term runs from an event whose date is not given.")
            return None, None
        last = term.value.last_day(own_start or start.value)
        mentions = sorted({*start.numbers, *term.numbers})
        return last, EndDate(last.isoformat(), rounded(min(start_confidence, term.score)), mentions, derived=True)

    def _term_start(self, mention: Mention) -> CalendarDate | None:
        """The term's own first day, as in "three years from 1 July 2024"."""
        around = self._evidence.lead(mention, 200) + fold(mention.text) + self._evidence.tail(mention, 80)
        for written in find_dates(around):
            if _TERM_BEGINS.search(around[: written.start]):
                return self._read(written)
        return None
