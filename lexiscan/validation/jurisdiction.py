"""The one jurisdiction among those mentioned."""

from lexiscan.record import Jurisdiction
from lexiscan.validation.evidence import Candidate, Evidence, Mention, rank, rounded
from lexiscan.values.places import Place, parse_place, postal_place
from lexiscan.values.text import one_line

_LEAST = 0.3


def choose_jurisdiction(evidence: Evidence) -> Jurisdiction | None:
    candidates = rank(
        (
            place or Place(one_line(mention.text), ""),
            mention,
            mention.confidence * (1 if place else 0.8) * (1 - 0.05 * mention.start / len(evidence.text)),
        )
        for mention in evidence.mentions("JUR")
        for place in [_place(evidence, mention)]
    )
    if not candidates or candidates[0].score < _LEAST:
        return None
    chosen = next((other for other in candidates if _narrows(evidence, other, candidates[0])), candidates[0])
    if not chosen.value.code:
        evidence.warn("unknown_jurisdiction", f"“{chosen.value.name}” is not a known country, state or seat.")
    return Jurisdiction(chosen.value.name, rounded(chosen.score), chosen.numbers, chosen.value.code or None)


def _narrows(evidence: Evidence, state: Candidate[Place], country: Candidate[Place]) -> bool:
    """Federal law is named beside the state's or province's, which is the one that matters."""
    sentence = evidence.sentence_of(country.best_mention)
    return (
        state.value.code.startswith(f"{country.value.code}-")
        and state.score >= _LEAST
        and any(evidence.sentence_of(mention) == sentence for mention in state.mentions)
    )


def _place(evidence: Evidence, mention: Mention) -> Place | None:
    """The title tells the Republic of Georgia from the State."""
    if state := postal_place(mention.text.replace(".", "")):
        return state  # In a contract "CA" is California, not Canada's ISO code.
    title = "Republic of " if evidence.lead(mention, 12) == "republic of " else ""
    return parse_place(title + mention.text)
