"""A contract's terms as people read them."""

from diligence.records.fields import STANDARD, bare
from lexiscan.record import Amount, Record

_WORDED_LIKE = {"renewal_term": "term", "renewal_notice": "term", "venue": "jurisdiction"}
_PERIODS = {"PT1H": "hour", "P1D": "day", "P1W": "week", "P2W": "fortnight", "P1M": "month", "P3M": "quarter"}
_PERIODS |= {"P6M": "half-year", "P1Y": "year"}


def term_in_words(record: Record, key: str) -> list[str]:
    """A line for each of the values under one of the keys of `TERMS`."""
    if key == "parties":
        return [f"{party.name} ({party.role})" if party.role else party.name for party in record.parties]
    if key == "amounts":
        return [_payment(amount) for amount in record.amounts]
    if (held := getattr(record, key)) is None:
        return []
    if key == "auto_renews":
        return ["Yes" if held.value else "No"]
    return [STANDARD[_WORDED_LIKE.get(key, key)].words(bare(held))]


def _payment(amount: Amount) -> str:
    sum_of_money = STANDARD["amounts"].words(bare(amount))
    return f"{(amount.purpose or 'fee').capitalize()}: {sum_of_money} per {_PERIODS.get(amount.per or '', amount.per)}"
