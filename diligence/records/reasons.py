"""Why a record needs a check, in a reviewer's words."""

from collections.abc import Container

from diligence.records.fields import STANDARD, RecordField, field_named
from lexiscan.record import Record

SURE = 0.7
_JUDGED = ("parties", "effective_date", "term", "termination_date", "jurisdiction", "total_value")


def review_reasons(record: Record) -> list[str]:
    """What to look at in a flagged record: its warnings, its gaps and its least certain fields. Never empty."""
    if not record.needs_review:
        return []
    gaps = {warning.field or "": warning.message for warning in record.warnings if warning.code == "missing_field"}
    reasons = [warning.message for warning in record.warnings if warning.code != "missing_field"]
    # Most contracts lack some field. That is a reason only for the parties, or on a scan.
    named = {field: message for field, message in gaps.items() if field == "parties" or record.ocr_pages}
    reasons += named.values()
    if record.term and not record.termination_date and not reasons:
        reasons.append("There is a term, but no end date.")
    uncertain = sorted(_uncertain_fields(record, gaps_named=named))
    unsure = [reason for chance, reason in uncertain if chance < SURE]
    reasons += unsure if unsure or reasons else [reason for _, reason in uncertain[:2]]
    return reasons or [record.error or "The model is not sure of this record."]


def _uncertain_fields(record: Record, gaps_named: Container[str]) -> list[tuple[float, str]]:
    """For each field that may be wrong or incomplete, the probability that it is not, and a sentence."""
    uncertain = []
    fields: list[RecordField] = [*(STANDARD[name] for name in _JUDGED), *map(field_named, record.fields)]
    for field in fields:
        items = [item for item in field.items(record) if not getattr(item, "derived", False)]
        least = min((getattr(item, "confidence", 1) for item in items), default=1)
        if least < 1:
            uncertain.append((least, f"{field.title}: {'one is ' * (len(items) > 1)}only {least:.0%} sure."))
        if field.name not in gaps_named and (chance := record.omissions.get(field.name)):
            uncertain.append((1 - chance, f"{field.title}: {'one more' if items else 'a value'} may have been missed."))
    return uncertain
