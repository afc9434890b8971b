"""The effective date, the term and the termination date, which constrain each other."""

import re
from dataclasses import replace

from lexiscan.fields.contract import ContractText
from lexiscan.fields.model import FieldDecision, RankedValue
from lexiscan.record import EndDate, Value
from lexiscan.rules.terms import runs_from_an_event
from lexiscan.validation.evidence import Evidence, rounded
from lexiscan.values.dates import CalendarDate, date_at, find_dates
from lexiscan.values.durations import parse_duration
from lexiscan.values.text import one_line
from models.text.spans import Span

_OUT_OF_ORDER_PENALTY = 0.4
_CERTIFIED_SIGNING = 0.7
"""How often a contract that states no start takes effect on the day of its e-signing certificate: an estimate."""
_TERM_BEGINS = re.compile(r"\b(?:commenc|begin|start|from)\w* (?:on |as of |from )?(?:the )?$")


def chosen_dates(
    evidence: Evidence, contract: ContractText, starts: FieldDecision, terms: FieldDecision, ends: FieldDecision
) -> tuple[Value | None, Value | None, EndDate | None]:
    """The effective date, the term and the termination date, which is worked out from the others if none is stated."""
    effective = term = termination = None
    for start in starts.chosen:
        effective = date_value(evidence, contract, "EDATE", start, "effective_date")
    if effective is None and contract.document.signed_on:
        effective = Value(contract.document.signed_on, _CERTIFIED_SIGNING, [])
    for length in terms.chosen:
        term = Value(length.candidate.value.value, rounded(length.probability), evidence.cite("TERM", length))
    for end in ends.chosen:
        termination = EndDate(**vars(date_value(evidence, contract, "TDATE", end, "termination_date")))
    if effective and term and not termination:
        termination = _derived_end(evidence, contract, effective, term, terms.chosen[0].mentions[0])
    if effective and termination and _day(termination).is_before(_day(effective)):
        message = f"The contract ends ({termination.value}) before it takes effect ({effective.value})."
        evidence.warn("dates_out_of_order", message)
        effective = replace(effective, confidence=rounded(effective.confidence - _OUT_OF_ORDER_PENALTY))
        termination = replace(termination, confidence=rounded(termination.confidence - _OUT_OF_ORDER_PENALTY))
    return effective, term, termination


def date_value(evidence: Evidence, contract: ContractText, label: str, chosen: RankedValue, key: str) -> Value:
    """A chosen date as the record's `key`, with a warning and half its confidence if day and month could be swapped."""
    confidence, mentions = chosen.probability, chosen.candidate.mentions
    spellings = [written for mention in mentions if (written := date_at(contract.text, *mention[:2]))]
    if all(written.ambiguous for written in spellings) and contract.date_order is None:
        readings = " or ".join(reading.isoformat() for reading in spellings[0].readings)
        name, words = key.replace("_", " ").lower(), one_line(contract.words(mentions[0]))
        evidence.warn("ambiguous_date", f"The {name}, {words}, may be {readings}. Set the date order.", key)
        confidence /= 2
    return Value(chosen.candidate.value.value, rounded(confidence), evidence.cite(label, chosen))


def _day(value: Value) -> CalendarDate:
    return CalendarDate(*map(int, value.value.split("-")))


def _derived_end(
    evidence: Evidence, contract: ContractText, start: Value, term: Value, mention: Span
) -> EndDate | None:
    own_start = _term_start(contract, mention)
    if own_start is None and runs_from_an_event(contract.tail(mention, 100)):
        evidence.warn("unknown_term_start", "The term runs from an event whose date is not given.")
        return None
    duration = parse_duration(term.value)
    if duration is None:
        return None
    last = duration.last_day(own_start or _day(start))
    mentions = sorted({*start.mentions, *term.mentions})
    return EndDate(last.isoformat(), rounded(start.confidence * term.confidence), mentions, derived=True)


def _term_start(contract: ContractText, mention: Span) -> CalendarDate | None:
    """The term's own first day, as in "three years from 1 July 2024"."""
    around = contract.lead(mention, 200) + contract.folded[mention.start : mention.end] + contract.tail(mention, 80)
    for written in find_dates(around):
        if _TERM_BEGINS.search(around[: written.start]):
            return contract.day(written)
    return None
