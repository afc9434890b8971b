"""Why a record needs a check, in a reviewer's words."""

from diligence.records.fields import STANDARD, RecordField, field_named
from lexiscan.record import Record

SURE = 0.7
_JUDGED = ("parties", "effective_date", "term", "termination_date", "jurisdiction", "total_value")


def review_reasons(record: Record) -> list[str]:
    """What to look at in a flagged record: its warnings, its gaps and its least certain fields. Never empty."""
    if not record.needs_review:
        return []
    reasons = [warning.message for warning in record.warnings if warning.code != "missing_field"]
    doubts = sorted(_doubts(record))
    named = [reason for chance, reason in doubts if chance < SURE]
    reasons += named if named or reasons else [reason for _, reason in doubts[:2]]
    if record.term and not record.termination_date:
        reasons.append("There is a term, but no end date.")
    reasons += [warning.message for warning in record.warnings if warning.code == "missing_field"]
    return reasons or [record.error or "The model is not sure of this record."]


def _doubts(record: Record) -> list[tuple[float, str]]:
    """For each field that may be wrong or incomplete, the probability that it is not, and a sentence."""
    doubts = []
    fields: list[RecordField] = [*(STANDARD[name] for name in _JUDGED), *map(field_named, record.fields)]
    for field in fields:
        items = [item for item in field.items(record) if not getattr(item, "derived", False)]
        least = min((getattr(item, "confidence", 1) for item in items), default=1)
        if least < 1:
            doubts.append((least, f"{field.title}: {'one is ' * (len(items) > 1)}only {least:.0%} sure."))
        if chance := record.omissions.get(field.name):
            doubts.append((1 - chance, f"{field.title}: {'one more' if items else 'a value'} may have been missed."))
    return doubts
