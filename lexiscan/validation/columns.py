"""The register's columns: what a record says beyond its parties, dates, amounts and law."""

from collections.abc import Callable, Collection

from lexiscan.reading import Document
from lexiscan.record import Record, RecordWarning, Value
from lexiscan.rules.columns import Proposal
from lexiscan.values.language import detect_languages, language_name

Rescore = Callable[[str, list[Proposal]], list[Proposal]]
"""Takes a column's key and its proposals, and returns them with the scores that a team's corrections call for."""


def add_columns(
    record: Record, document: Document, languages: Collection[str] = ("en",), rescore: Rescore | None = None
) -> None:
    """Complete a record whose entities are in place. `languages` are those that the model has learnt."""
    _add_language(record, document, languages)


def _add_language(record: Record, document: Document, learnt: Collection[str]) -> None:
    found = detect_languages(document.text)
    if not found:
        return
    code, share = next((language for language in found if language[0] in learnt), found[0])
    record.language = Value(code, share, [])
    if code not in learnt:
        message = f"The contract is in {language_name(code)}, which this model has not learnt."
        record.warnings.append(RecordWarning("unsupported_language", message))
