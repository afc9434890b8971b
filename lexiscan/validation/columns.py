"""The register's columns: what a record says beyond its parties, dates, amounts and law."""

from collections.abc import Callable, Collection
from dataclasses import replace

from lexiscan.reading import Document
from lexiscan.record import Entity, Jurisdiction, MasterAgreement, Record, RecordWarning, RenewalTerm, Value, YesNo
from lexiscan.rules.columns import Proposal, propose_columns
from lexiscan.rules.context import extends_once
from lexiscan.rules.forms import find_entries
from lexiscan.rules.law import names_a_forum
from lexiscan.rules.renewals import renewal_limit
from lexiscan.rules.terms import runs_from_a_day
from lexiscan.rules.titles import DEPENDENT_TYPES, find_master
from lexiscan.validation.amounts import fees_of
from lexiscan.validation.evidence import rounded
from lexiscan.validation.roles import with_employer, with_roles
from lexiscan.values.countries import likely_order
from lexiscan.values.language import detect_languages, language_name
from lexiscan.values.places import parse_place
from lexiscan.values.text import before, fold

Rescore = Callable[[str, list[Proposal]], list[Proposal]]
"""Takes a column's key and its proposals, and returns them with the scores that a team's corrections call for."""

_LEAST = 0.5


def add_columns(
    record: Record, document: Document, languages: Collection[str] = ("en",), rescore: Rescore | None = None
) -> None:
    """Complete a record whose entities are in place. `languages` are those that the model has learnt."""
    _add_language(record, document, languages)
    entries = find_entries(document)
    record.parties = with_roles(record, document, entries)
    roles = tuple(party.role for party in record.parties if party.role)
    chosen: dict[str, Proposal] = {}
    for key, proposals in propose_columns(document, record.term.value if record.term else None, roles, entries).items():
        scored = rescore(key, proposals) if rescore else proposals
        if (best := max(scored, key=lambda proposal: proposal.score, default=None)) and best.score >= _LEAST:
            chosen[key] = best
    for key, proposal in chosen.items():
        mentions = _mention(record, document, "title" if key == "contract_type" else key, proposal)
        setattr(record, key, _value(key, proposal, mentions))
    if record.renewal_term:
        record.renewal_term = RenewalTerm(**vars(record.renewal_term), times=_times(document, chosen["renewal_term"]))
    if record.contract_type and record.contract_type.value == "employment":
        record.parties = with_employer(record.parties)
    record.fees = fees_of(record, document)
    _add_master(record, document)
    _mark_law_from_venue(record, document)
    _sort_entities(record)


def _value(key: str, proposal: Proposal, mentions: list[int]) -> Value | YesNo:
    confidence = rounded(proposal.score)
    if key == "auto_renews":
        return YesNo(proposal.value == "true", confidence, mentions)
    if key == "venue":
        place = parse_place(proposal.value)
        return Jurisdiction(proposal.value, confidence, mentions, place.code if place else None)
    return Value(proposal.value, confidence, mentions)


def _times(document: Document, length: Proposal) -> int | None:
    start, end = next((bounds for bounds in document.sentences if bounds[1] >= length.end), (length.start, length.end))
    return renewal_limit(fold(document.text[start : length.start]), fold(document.text[length.end : end]))


def _mention(record: Record, document: Document, key: str, proposal: Proposal) -> list[int]:
    """Add the proposal's words to the entities, once, and return their number."""
    label = f"record.{key}"  # A project may have a label of its own called TITLE, but none with a dot.
    start, end = proposal.start, proposal.end
    if start == end:
        return []
    text, boxes = document.text[start:end], document.boxes(start, end)
    for number, known in enumerate(record.entities):
        if (known.label, known.start, known.end) == (label, start, end):
            return [number]
    record.entities.append(Entity(label, start, end, text, document.page_of(start), boxes, rounded(proposal.score)))
    return [len(record.entities) - 1]


def _sort_entities(record: Record) -> None:
    order = sorted(range(len(record.entities)), key=lambda number: record.entities[number].start)
    numbers = {old: new for new, old in enumerate(order)}
    record.entities = [record.entities[old] for old in order]
    for value in record.values():
        value.mentions[:] = [numbers[old] for old in value.mentions]


def _add_language(record: Record, document: Document, learnt: Collection[str]) -> None:
    found = detect_languages(document.text)
    if not found:
        return
    code, share = next((language for language in found if language[0] in learnt), found[0])
    record.language = Value(code, share, [])
    if code not in learnt:
        message = f"The contract is in {language_name(code)}, which this model has not learnt."
        record.warnings.append(RecordWarning("unsupported_language", message))


def _add_master(record: Record, document: Document) -> None:
    if not (record.contract_type and record.contract_type.value in DEPENDENT_TYPES):
        return
    opening = document.text[:9000]
    if found := find_master(opening, fold(opening), record.title.value if record.title else ""):
        name, date = found
        day = date.read(likely_order(document.text)).isoformat() if date else None
        mentions = _mention(record, document, "master_agreement", name)
        record.master_agreement = MasterAgreement(name.value, name.score, mentions, day, _extension(record, document))


def _extension(record: Record, document: Document) -> str | None:
    """An amendment's term, if it is added to the master's. The amendment's own date then says nothing of the end."""
    for mention in (record.entities[number] for number in (record.term.mentions if record.term else ())):
        tail = fold(document.text[mention.end : mention.end + 60])
        if record.term and extends_once(fold(before(document.text, mention.start, 200)).rpartition(". ")[2], tail):
            if record.termination_date and record.termination_date.derived and not runs_from_a_day(tail):
                record.termination_date = None
            return record.term.value
    return None


def _mark_law_from_venue(record: Record, document: Document) -> None:
    """Say so if the jurisdiction is only ever named as the place of the courts or the arbitration."""
    law = record.jurisdiction
    if law is None or not law.mentions:
        return
    if not all(
        names_a_forum(document.text, record.entities[number].start, record.entities[number].end)
        for number in law.mentions
    ):
        return
    record.jurisdiction = replace(law, from_venue=True)
    message = f"No governing law was found. The place of the courts or the arbitration, {law.value}, stands in."
    record.warnings.append(RecordWarning("law_from_venue", message, "jurisdiction"))
