"""Each party's role, from what the contract calls it."""

from dataclasses import replace

from lexiscan.reading import Document
from lexiscan.record import Party, Record
from lexiscan.rules.captions import find_captioned
from lexiscan.rules.forms import Entry
from lexiscan.rules.introductions import find_introductions
from lexiscan.rules.roles import role_by_conduct, role_in
from lexiscan.values.names import party_name


def with_roles(record: Record, document: Document, entries: list[Entry]) -> list[Party]:
    """The parties, each with the role in its introduction, or else in its defined term or the label before it."""
    if not record.parties:
        return []
    text = document.text
    introduced = [
        (name.start, name.end, side.role or role_by_conduct(text, text[side.names[-1].end : side.end]))
        for side in find_introductions(text)
        for name in side.names
    ]
    labelled = [(entry.start, entry.end, role_in(entry.label)) for entry in entries if entry.key == "party"]
    parties = []
    for party in record.parties:
        mentions = [record.entities[number] for number in party.mentions]
        placed = [
            [role for start, end, role in places if any(each.start < end and start < each.end for each in mentions)]
            for places in (introduced, labelled)
        ]
        own_words = set(party_name(party.name).words)
        defined = [role_in(alias) for alias in party.aliases if len(own_words & set(party_name(alias).words)) < 2]
        parties.append(replace(party, role=next(filter(None, (*placed[0], *defined, *placed[1])), None)))
    if all(party.role for party in parties):
        return parties
    captioned = {
        party_name(text[name.start : name.end]).core: side.role for side in find_captioned(text) for name in side.names
    }
    return [replace(party, role=party.role or captioned.get(party_name(party.name).core)) for party in parties]


def with_employer(parties: list[Party]) -> list[Party]:
    """Fill in the roles in a contract of employment between a company and a person, where they go without saying."""
    companies = [bool(party_name(party.name).form) for party in parties]
    if sorted(companies) != [False, True]:
        return parties
    return [
        replace(party, role=party.role or ("employer" if is_company else "employee"))
        for party, is_company in zip(parties, companies, strict=True)
    ]
