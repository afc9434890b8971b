"""Missing fields, and whether a person should look at the record."""

from itertools import chain
from math import log2, prod

from lexiscan.record import Party, Record, RecordWarning, Value

_SURE_ENOUGH = 0.5
"""A record is flagged when the probability that all of it is right falls below this."""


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


def certainty(record: Record) -> float:
    """The probability that the parties, dates, term, law, total and own fields are all right, and none left out."""
    end = record.termination_date
    singles = [record.effective_date, record.term, record.jurisdiction, record.total_value]
    singles += [] if end and end.derived else [end]
    values: list[Party | Value] = [*record.parties, *filter(None, singles), *chain(*record.fields.values())]
    return prod(value.confidence for value in values) * prod(1 - chance for chance in record.omissions.values())


def informativeness(record: Record) -> float:
    """How much a review of the record should teach: the entropy, in bits, of its uncertain decisions.

    The built-in fields count a quarter, since they start out taught.
    """
    singles = (record.effective_date, record.term, record.termination_date, record.jurisdiction)
    built_in = [*(party.confidence for party in record.parties), *(value.confidence for value in singles if value)]
    built_in += [chance for key, chance in record.omissions.items() if key not in record.fields]
    own = [value.confidence for value in chain(*record.fields.values())]
    own += [chance for key, chance in record.omissions.items() if key in record.fields]
    return _entropy(own) + _entropy(built_in) / 4


def _entropy(probabilities: list[float]) -> float:
    return -sum(share * log2(share) for chance in probabilities for share in (chance, 1 - chance) if share > 0)


def needs_review(record: Record) -> bool:
    """Whether a person should look at the record. Most contracts lack some field, so a gap alone is no reason."""
    return (
        any(warning.code != "missing_field" for warning in record.warnings)
        or len(record.parties) < 2
        or (bool(record.ocr_pages) and None in (record.effective_date, record.jurisdiction))
        or (record.term is not None and record.termination_date is None)
        or certainty(record) < _SURE_ENOUGH
    )
