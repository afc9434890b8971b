"""A contract's terms as people read them."""

from diligence.records.fields import PERIODS, STANDARD, bare
from lexiscan.record import Amount, Record


def term_in_words(record: Record, key: str) -> list[str]:
    """A line for each of the values under one of the keys of `TERMS`."""
    if key == "parties":
        return [f"{party.name} ({party.role})" if party.role else party.name for party in record.parties]
    if key == "amounts":
        return [_payment(amount) for amount in record.amounts]
    return [STANDARD[key].words(bare(item)) for item in STANDARD[key].items(record)]


def _payment(amount: Amount) -> str:
    sum_of_money = STANDARD["amounts"].words(bare(amount))
    return f"{(amount.purpose or 'fee').capitalize()}: {sum_of_money} per {PERIODS.get(amount.per or '', amount.per)}"
