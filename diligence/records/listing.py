"""Copies a verified record into the columns that lists show, filter and sort by."""

from annotation.documents.search import words_of
from diligence.models.contracts import Contract, ContractAmount
from diligence.records.fields import STANDARD, bare
from diligence.records.terms import terms_of
from diligence.records.verified import calendar_date
from lexiscan.record import Record

LISTED = ("parties", "effective_date", "termination_date", "jurisdiction", "total_value")


def contract_describe(contract: Contract, record: Record) -> list[ContractAmount]:
    """Fills the columns in, and returns the rows for its amounts."""
    start, end, law, total = record.effective_date, record.termination_date, record.jurisdiction, record.total_value
    chosen = [*record.parties, start, end, record.term, law]
    contract.needs_review = record.needs_review
    contract.certainty = min((value.confidence for value in chosen if value), default=0)
    contract.party_words = "|".join(words_of(party.name) for party in record.parties)
    contract.jurisdiction, contract.jurisdiction_code = (law.value, law.code or "") if law else ("", "")
    contract.starts = calendar_date(start).first_day() if start else None
    contract.ends = calendar_date(end).first_day() if end else None
    contract.total = float(total.value) if total else None
    contract.warnings = "".join(f" {code} " for code in dict.fromkeys(warning.code for warning in record.warnings))
    contract.summary = {name: [bare(item) for item in STANDARD[name].items(record)] for name in LISTED}
    contract.terms = terms_of(record)
    amounts = {(float(amount.value), amount.currency or "") for amount in (*record.amounts, total) if amount}
    return [ContractAmount(contract=contract, value=value, currency=currency) for value, currency in amounts]


def contract_list(contract: Contract, record: Record) -> None:
    amounts = contract_describe(contract, record)
    contract.save()
    contract.amounts.all().delete()
    ContractAmount.objects.bulk_create(amounts)
