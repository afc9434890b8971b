"""The effective date, the term and the termination date, which constrain each other."""

import re
from dataclasses import replace
from functools import cached_property

from lexiscan.record import EndDate, Value
from lexiscan.validation.evidence import Candidate, Evidence, Mention, rank, rounded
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

_LEAST_START = 0.3
_LEAST_END = 0.4
_LEAST_TERM = 0.42
_OUT_OF_ORDER_PENALTY = 0.4
_OPENING = 3000
"""How many characters a cover page, a letterhead and a preamble take."""
_TAKES_EFFECT = re.compile(
    r"(?:effective|effect|force|commenc\w+|begin\w*|start\w*)\b(?:(?!made|dated|signed|entered|executed)[^.;]){0,45}$"
)
_NAMED_EFFECTIVE = re.compile(r"[ ,_]*\([^()]{0,40}effective date")
_DATE_HEREOF = re.compile(r"\bdate (?:hereof|of this|first|set (?:forth|out) above|above)")
_EFFECTIVE_HEREOF = re.compile(
    r"(?:ffective|ffect|ommences?|egins?)\s+(?:\w+\s+){1,3}the\s+date\s+(?:hereof|of\s+this|first|set\s+\w+\s+above|above)"
)


class ContractDates:
    def __init__(self, evidence: Evidence, date_order: DateOrder | None) -> None:
        self._evidence = evidence
        self._setting = date_order

    def choose(self) -> tuple[Value | None, Value | None, EndDate | None]:
        """The effective date, the term and the termination date."""
        starts = self._candidates("EDATE")
        start = starts[0] if starts and starts[0].score >= _LEAST_START else self._date_hereof(starts)
        term = self._term()
        effective = self._value(start, "effective date") if start else None
        end, termination = self._termination(start, term)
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
        return self._setting or order_shown(find_dates_in_figures(self._evidence.text))

    def _read(self, written: WrittenDate) -> CalendarDate:
        return written.read(self._order if written.ambiguous else None)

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

    def _start_weight(self, mention: Mention) -> float:
        """A date on which the contract takes effect beats the one on which it was made."""
        evidence = self._evidence
        stated = _TAKES_EFFECT.search(evidence.lead(mention, 70)) or _NAMED_EFFECTIVE.match(evidence.tail(mention, 70))
        return (1 if stated else 0.85) * (1 if mention.start < _OPENING else 0.92 * self._order_weight(mention))

    def _date_hereof(self, starts: list[Candidate[CalendarDate]]) -> Candidate[CalendarDate] | None:
        """A contract that takes effect on "the date hereof" starts on the date at its head."""
        heading = [start for start in starts if start.mentions[0].start < _OPENING]
        if not heading or not _EFFECTIVE_HEREOF.search(self._evidence.text):
            return None
        return Candidate(heading[0].value, heading[0].mentions, [0.7] * len(heading[0].mentions))

    def _value(self, candidate: Candidate[CalendarDate], name: str) -> Value:
        confidence = candidate.score
        spellings = [written for mention in candidate.mentions if (written := parse_date(mention.text))]
        if all(written.ambiguous for written in spellings) and self._order is None:
            readings = " or ".join(reading.isoformat() for reading in spellings[0].readings)
            message = f"The {name}, {one_line(candidate.mentions[0].text)}, may be {readings}. Set the date order."
            self._evidence.warn("ambiguous_date", message)
            confidence /= 2
        return Value(candidate.value.isoformat(), rounded(confidence), candidate.numbers)

    def _term(self) -> Candidate[Duration] | None:
        terms = rank(
            (
                (duration, mention, mention.confidence * self._order_weight(mention))
                for mention in self._evidence.mentions("TERM")
                if (duration := parse_duration(mention.text))
            ),
            key=lambda duration: duration.length,
        )
        return terms[0] if terms and terms[0].score >= _LEAST_TERM else None

    def _termination(
        self, start: Candidate[CalendarDate] | None, term: Candidate[Duration] | None
    ) -> tuple[CalendarDate | None, EndDate | None]:
        ends = self._candidates("TDATE")
        if ends and ends[0].score >= max(_LEAST_END, term.score - 0.25 if term and start else 0):
            stated = self._value(ends[0], "termination date")
            return ends[0].value, EndDate(stated.value, stated.confidence, stated.mentions)
        if not (start and term):
            return None, None
        last = term.value.last_day(self._term_start(term.best_mention) or start.value)
        mentions = sorted({*start.numbers, *term.numbers})
        return last, EndDate(last.isoformat(), rounded(start.score * term.score), mentions, derived=True)

    def _term_start(self, mention: Mention) -> CalendarDate | None:
        """The term's own first day, as in "three years from 1 July 2024"."""
        around = self._evidence.lead(mention, 200) + fold(mention.text) + self._evidence.tail(mention, 80)
        for written in find_dates(around):
            if re.search(r"\b(?:commenc|begin|start|from)\w* (?:on |as of |from )?(?:the )?$", around[: written.start]):
                return self._read(written)
        return None
