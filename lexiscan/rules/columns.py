"""Candidates for the register's columns, which have no label of their own for a tagger to learn."""

from lexiscan.reading import Document
from lexiscan.rules.forms import Entry, find_entries
from lexiscan.rules.law import FORUM_HINTS, find_venues
from lexiscan.rules.proposals import Proposal, Sentences
from lexiscan.rules.renewals import find_renewal
from lexiscan.rules.titles import find_titles, type_of
from lexiscan.values.places import find_places, parse_place, postal_place
from lexiscan.values.text import one_line

__all__ = ["Proposal", "propose_columns"]

_TYPE_BY_ROLE = {
    "tenant": "lease", "lessee": "lease", "employee": "employment", "borrower": "loan", "franchisee": "franchise",
    "distributor": "distribution", "reseller": "distribution", "licensee": "licence", "grantee": "grant",
    "consultant": "services", "contractor": "services", "service provider": "services", "supplier": "supply",
    "seller": "sale", "receiving party": "nda", "disclosing party": "nda",
}  # fmt: skip


def propose_columns(
    document: Document, term: str | None = None, roles: tuple[str, ...] = (), entries: list[Entry] | None = None
) -> dict[str, list[Proposal]]:
    """Candidates by the record's key. `term` and the parties' `roles` help where the contract says little."""
    sentences, entries = Sentences(document), find_entries(document) if entries is None else entries
    titles = find_titles(sentences.text, sentences.folded)
    return {
        "title": titles,
        "contract_type": _types(titles, roles),
        "venue": _venues(sentences, entries),
        **find_renewal(sentences, entries, term)._asdict(),
    }


def _types(titles: list[Proposal], roles: tuple[str, ...]) -> list[Proposal]:
    """What the title says, or else the parties' roles."""
    title = max(titles, key=lambda title: title.score, default=Proposal(0, 0, "", 0))
    named = [title._replace(value=kind) for kind in [type_of(title.value)] if kind]
    return named + [Proposal(0, 0, _TYPE_BY_ROLE[role], 0.52) for role in roles if role in _TYPE_BY_ROLE][:1]


def _venues(sentences: Sentences, entries: list[Entry]) -> list[Proposal]:
    text, folded = sentences.text, sentences.folded
    places = [
        (written.start, written.end, 0.9)
        for entry in entries
        if entry.key == "venue" and entry.marked and entry.end - entry.start < 100
        for written in find_places(text, folded, entry.start, entry.end)[:1]
    ]
    for number in sentences.holding(FORUM_HINTS):
        offset, sentence = sentences[number]
        # The sentence patterns' score for a venue is set below any law's; here it has no such rival.
        places += [
            (offset + span.start, offset + span.end, 1.5 * span.confidence * (1 - 0.05 * offset / len(text)))
            for span in find_venues(text[offset : offset + len(sentence)], sentence)
        ]
    return [Proposal(start, end, _place_name(text[start:end]), score) for start, end, score in places]


def _place_name(written: str) -> str:
    place = postal_place(written.replace(".", "")) or parse_place(written)
    return place.name if place else one_line(written)
