"""The part of a record that deadlines and amendments need, small enough to read for a whole project at once."""

from dataclasses import asdict
from typing import Any

from lexiscan.record import Record

TERMS = {
    "parties": "Parties",
    "effective_date": "Effective date",
    "term": "Term",
    "termination_date": "End date",
    "auto_renews": "Renews itself",
    "renewal_term": "Renewal term",
    "renewal_notice": "Notice to stop renewal",
    "jurisdiction": "Governing law",
    "venue": "Venue",
    "total_value": "Total value",
    "amounts": "Regular payments",
}
"""The record's keys that an amendment can change, with their titles."""
_IDENTIFYING = ("title", "contract_type", "master_agreement")
_MOST_ITEMS = 12


def terms_of(record: Record) -> dict[str, Any]:
    """Copy a record's terms out of it. For `Contract.terms`."""
    terms: dict[str, Any] = {}
    for key in (*_IDENTIFYING, *TERMS):
        held = [amount for amount in record.amounts if amount.per] if key == "amounts" else getattr(record, key)
        if isinstance(held, list):
            terms[key] = [asdict(item) | {"mentions": []} for item in held[:_MOST_ITEMS]]
        elif held:
            terms[key] = asdict(held) | {"mentions": []}
    return terms


def terms_record(name: str, terms: dict[str, Any]) -> Record:
    """A record that holds only `Contract.terms`, and no mentions."""
    return Record.from_dict({"file": name, **terms})
