"""Copies a verified record into the columns and rows that lists show, filter and sort by."""

import re
from datetime import date
from itertools import combinations
from zlib import crc32

from annotation.documents.search import words_of
from diligence.models.contracts import Contract, ContractAmount, ContractValue
from diligence.records.fields import DECIMAL, ISO_DATE, ISO_DURATION, STANDARD, Bare, bare, field_named
from diligence.records.reasons import review_reasons
from diligence.records.terms import terms_of
from diligence.records.verified import calendar_date
from lexiscan.record import Record, Value
from lexiscan.rules.titles import DEPENDENT_TYPES
from lexiscan.validation.review import certainty, informativeness
from lexiscan.values.durations import parse_duration
from lexiscan.values.names import party_name
from lexiscan.values.standing import standing

KIN = "kin"
"""The field of the rows that find a contract's possible amendments without reading every record."""
MOST_PARTIES = 6
DAYS_A_MONTH = 30.4375
INDEXED = ("title", "contract_type", "term", "auto_renews", "renewal_term", "renewal_notice", "venue", "language")
"""The standard fields that are filtered like a project's own, through ContractValue."""
LISTED = ("parties", "effective_date", "termination_date", "jurisdiction", "total_value", *INDEXED)


def contract_describe(contract: Contract, record: Record) -> list[ContractAmount]:
    """Fill in the contract's columns, and return the rows for its amounts."""
    start = record.effective_date
    end = record.termination_date
    law = record.jurisdiction
    total = record.total_value
    contract.needs_review = record.needs_review
    contract.reasons = review_reasons(record)
    contract.certainty = certainty(record) if record.parties else 0
    contract.informativeness = informativeness(record)
    contract.party_words = "|".join(spelling for party in record.parties for spelling in spellings(party.name))
    contract.jurisdiction = law.value if law else ""
    contract.jurisdiction_code = (law and law.code) or ""
    contract.starts = calendar_date(start).first_day() if start else None
    contract.ends = calendar_date(end).first_day() if end else None
    last = standing(record, date.max)
    contract.last_day = last.period_end if last.status == "ended" else None
    contract.total = float(total.value) if total else None
    contract.warnings = "".join(f" {code} " for code in dict.fromkeys(warning.code for warning in record.warnings))
    contract.summary = {name: list(map(bare, field_named(name).items(record))) for name in (*LISTED, *record.fields)}
    contract.terms = terms_of(record)
    amounts = {
        (float(amount.value), amount.currency or "", amount.purpose or "", amount.per or "")
        for amount in (*record.amounts, total)
        if amount
    }
    return [
        ContractAmount(contract=contract, value=value, currency=currency, purpose=purpose, per=per)
        for value, currency, purpose, per in amounts
    ]


def contract_values(contract: Contract, record: Record) -> list[ContractValue]:
    """The rows for the values that have no column in Contract."""
    rows = [
        _value_row(contract, name, bare(item))
        for name in (*INDEXED, *record.fields)
        for item in field_named(name).items(record)
    ]
    rows += [
        ContractValue(contract=contract, field="role", text=party.role, words="|".join(spellings(party.name)))
        for party in record.parties
        if party.role
    ]
    rows += [ContractValue(contract=contract, field=KIN, number=crc32(key.encode())) for key in _kin_keys(record)]
    return rows + [ContractValue(contract=contract, field="fees")] * bool(record.fees)


def _kin_keys(record: Record) -> list[str]:
    """An amendment and its master share at least one of these: a pair of parties, or the master's date."""
    names = sorted({party_name(party.name).core for party in record.parties[:MOST_PARTIES]})
    if record.contract_type and record.contract_type.value in DEPENDENT_TYPES:
        day = record.master_agreement.date if record.master_agreement else None
    else:
        day = record.effective_date.value if record.effective_date else None
    return [*map("|".join, combinations(names, 2)), *filter(None, [day])]


def _value_row(contract: Contract, name: str, value: Bare) -> ContractValue:
    text = str(value["value"])
    return ContractValue(
        contract=contract,
        field=name,
        text=text.casefold(),
        words="|".join(spellings(text)) if name == "title" or name not in STANDARD else "",
        number=sort_number(text),
        currency=value.get("currency") or "",
    )


def sort_number(text: str) -> float | None:
    """A normalised date, duration or figure as a number to compare by. None for anything else."""
    try:
        if ISO_DATE.fullmatch(text):
            return calendar_date(Value(text, 1, [])).first_day().toordinal()
    except ValueError:  # free text that only looks like a date
        return None
    if ISO_DURATION.fullmatch(text) and (duration := parse_duration(text)):
        months, days = duration.length
        return months * DAYS_A_MONTH + days
    return float(text) if DECIMAL.fullmatch(text) else None


def spellings(name: str) -> list[str]:
    """A name's words as written, and with "&", initials, hyphens and legal forms each spelt one way."""
    spaced = name.replace("&", " and ")
    names = party_name(spaced), party_name(re.sub("[-/]", " ", spaced))
    return list(dict.fromkeys([words_of(spaced), *(f" {' '.join(one.words + one.form)} " for one in names)]))


def contract_list(contract: Contract, record: Record) -> None:
    """Save the contract with what lists need of its verified record."""
    amounts = contract_describe(contract, record)
    contract.save()
    contract.amounts.all().delete()
    contract.indexed_values.all().delete()
    ContractAmount.objects.bulk_create(amounts)
    ContractValue.objects.bulk_create(contract_values(contract, record))
