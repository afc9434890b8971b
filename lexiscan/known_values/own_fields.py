"""Finding the mention that plays an own field's role, among all that have the known value."""

from lexiscan.fields.candidates import CandidateValue, find_candidates
from lexiscan.fields.contract import ContractText
from lexiscan.fields.finders import FINDERS_OF
from lexiscan.fields.model import FieldRanker
from lexiscan.fields.teaching import matches
from lexiscan.fields.values import normalise
from lexiscan.known_values.spellings import find_phrase
from models.text.spans import Span

_AS_TELLING = 0.5
"""A further mention is marked if it carries this share of the best one's evidence."""


def mentions_in_role(contract: ContractText, plain_text: str, ranker: FieldRanker, text: str) -> list[tuple[int, int]]:
    """Where the contract gives this value as the field's, going by the ranker. `plain_text` is from `plain`."""
    field = ranker.field
    try:
        value = normalise(field, text, contract.date_order)
    except ValueError:
        return []
    candidates = find_candidates(contract, field, ranker.finders or FINDERS_OF[field.type])
    right = [candidate for candidate in candidates if matches(contract, field, candidate, value)]
    if not right and field.type in ("text", "name"):
        as_typed = [Span(start, end, "phrases", 0) for start, end in find_phrase(plain_text, text)]
        right = [CandidateValue(value, as_typed)] if as_typed else []
        candidates += right
    best = next((one for one in ranker.rank(contract, candidates) if one.candidate in right), None) if right else None
    return sorted(mention[:2] for mention in best.mentions if mention.confidence >= _AS_TELLING) if best else []
