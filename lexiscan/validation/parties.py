"""The contract's parties, each with its short forms and defined terms."""

from lexiscan.fields.model import FieldDecision
from lexiscan.record import Party
from lexiscan.validation.evidence import Evidence, rounded
from lexiscan.validation.spelling import Speller
from lexiscan.values.names import party_name


def chosen_parties(evidence: Evidence, decision: FieldDecision) -> list[Party]:
    """The ranker's choice in the order of introduction, with names that OCR misread put right."""
    chosen = sorted(decision.chosen, key=lambda party: party.candidate.mentions[0].start)
    speller, document = Speller(evidence.text), evidence.document
    parties = []
    for party in chosen:
        name, candidate = party.candidate.value.value, party.candidate
        if document.pages[document.page_of(candidate.mentions[0].start) - 1].ocr:
            others = (party_name(other.candidate.value.value) for other in chosen if other is not party)
            name = speller.corrected(name, {word for other in others for word in other.words})
        mentions = evidence.cite("PARTY", party, [*candidate.mentions, *candidate.short_forms])
        parties.append(Party(name, list(candidate.aliases), rounded(party.probability), mentions))
    return parties
