"""Patterns for the default labels. Each reads one sentence and scores its hits by the wording around them."""

from lexiscan.reading import Document
from lexiscan.rules.dates import find_contract_dates
from lexiscan.rules.figures import find_figures
from lexiscan.rules.forms import find_entries, find_form_spans
from lexiscan.rules.introductions import with_introductions
from lexiscan.rules.law import find_jurisdictions
from lexiscan.rules.overlaps import without_overlaps
from lexiscan.rules.parties import find_parties
from lexiscan.rules.signers import find_addressees, find_signers
from lexiscan.rules.terms import find_terms
from lexiscan.values.money import find_amounts
from lexiscan.values.text import fold
from models.text.spans import Span

__all__ = ["find_document_spans", "find_spans", "without_overlaps"]

_AMOUNT_CONFIDENCE = 0.97


def find_spans(text: str) -> list[Span]:
    """The hits in one sentence, in order and not overlapping."""
    folded = fold(text)
    spans = [Span(amount.start, amount.end, "MONEY", _AMOUNT_CONFIDENCE) for amount in find_amounts(text, folded)]
    spans += find_contract_dates(text, folded)
    spans += find_terms(text, folded)
    spans += find_jurisdictions(text, folded)
    spans += find_parties(text, folded)
    return without_overlaps(spans) if len(spans) > 1 else spans


def find_document_spans(document: Document, hits: list[Span]) -> list[Span]:
    """The sentences' `hits`, in document offsets, corrected and completed by what only the whole document shows."""
    text = document.text
    found = find_signers(text) + find_addressees(text) + find_form_spans(text, find_entries(document))
    found += find_figures(document)
    return without_overlaps(with_introductions(text, hits + found))
