"""Missing fields, and whether a person should look at the record."""

from lexiscan.record import Record, RecordWarning

_SURE = 0.4
_SURE_OF_TWO = 0.7
_SURE_OF_MORE = 0.95
"""A third party is often an affiliate or an adviser."""


def missing_fields(record: Record) -> list[RecordWarning]:
    missing = {
        ("parties", "No party was found."): not record.parties,
        ("parties", "Only one party was found."): len(record.parties) == 1,
        ("effective_date", "No effective date was found."): record.effective_date is None,
        ("term", "No term or termination date was found."): record.term is None and record.termination_date is None,
        ("jurisdiction", "No governing law or jurisdiction was found."): record.jurisdiction is None,
    }
    return [
        RecordWarning("missing_field", message, field) for (field, message), is_missing in missing.items() if is_missing
    ]


def needs_review(record: Record) -> bool:
    """Most contracts lack some field, so only the gaps that tend to be misses count."""
    values = [record.effective_date, record.termination_date, record.term, record.jurisdiction]
    sure_party = _SURE_OF_TWO if len(record.parties) == 2 else _SURE_OF_MORE
    return (
        any(warning.code != "missing_field" for warning in record.warnings)
        or len(record.parties) < 2
        or any(party.confidence < sure_party for party in record.parties)
        or any(value.confidence < _SURE for value in values if value)
        or (bool(record.ocr_pages) and None in (record.effective_date, record.jurisdiction))
        or (record.term is not None and record.termination_date is None)
    )
