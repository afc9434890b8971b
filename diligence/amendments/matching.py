"""Which contract of a project is the master agreement that an amendment, order or schedule names."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import combinations

from diligence.records.verified import calendar_date
from lexiscan.record import Record, Value
from lexiscan.rules.titles import DEPENDENT_TYPES
from lexiscan.values.names import party_name
from lexiscan.values.text import squeeze

_SIGNED_TO_STARTED = 120
"""Days. An amendment names the day on which its master was signed, and the record has the day on which it began."""
MOST_PARTIES = 6


def is_dependent(record: Record) -> bool:
    """Whether the contract is of a type that has a master agreement."""
    return record.contract_type is not None and record.contract_type.value in DEPENDENT_TYPES


def party_keys(record: Record) -> set[str]:
    """Equal for two spellings of a party's name."""
    return {party_name(party.name).core for party in record.parties[:MOST_PARTIES]}


class Masters:
    """The contracts that could be masters, by their first day and by each pair of their parties."""

    def __init__(self, records: Mapping[int, Record]) -> None:
        self._records = records
        self._parties = {pk: party_keys(record) for pk, record in records.items()}
        self._index: dict[object, list[int]] = defaultdict(list)
        for pk, record in records.items():
            if not is_dependent(record):
                start = [record.effective_date.value] if record.effective_date else []
                for key in (*start, *combinations(sorted(self._parties[pk]), 2)):
                    self._index[key].append(pk)

    def of(self, record: Record) -> int | None:
        """The one contract that fits what this one says of its master. If two fit as well, neither."""
        named = record.master_agreement
        # An order that names no master stands alone, even between parties who have one.
        if not is_dependent(record) or (
            named is None and record.contract_type and record.contract_type.value == "order"
        ):
            return None
        own = party_keys(record)
        keys = (named.date if named else None, *combinations(sorted(own), 2))
        candidates = {pk for key in keys for pk in self._index.get(key, ())}
        ranked = sorted(
            ((_fit(record, own, self._records[pk], self._parties[pk]), pk) for pk in candidates), reverse=True
        )
        if not ranked or not ranked[0][0] or (len(ranked) > 1 and ranked[1][0] == ranked[0][0]):
            return None
        return ranked[0][1]


def _fit(record: Record, own: set[str], master: Record, theirs: set[str]) -> int:
    """How much agrees, or 0 if too little does or anything contradicts. The sets are their `party_keys`."""
    named, shared = record.master_agreement, len(own & theirs)
    # A team is a party to all its contracts, so one party in common says little if the other differs.
    if own and shared < max(1, min(2, len(own), len(theirs))):
        return 0
    apart = _days_from(Value(named.date, 1, []), master.effective_date) if named and named.date else None
    later = _days_from(record.effective_date, master.effective_date)
    if (apart is not None and abs(apart) > _SIGNED_TO_STARTED) or (later or 0) > _SIGNED_TO_STARTED:
        return 0
    titles = [squeeze(title.value) for title in (named, master.title) if title and " " in title.value]
    same_title = len(titles) == 2 and (titles[0] in titles[1] or titles[1] in titles[0])
    same_day, other_title = apart == 0, len(titles) == 2 and not same_title
    fits = (same_day or not other_title) if shared >= 2 else (same_day and same_title)
    return 1 + 2 * same_day + same_title if fits else 0


def _days_from(first: Value | None, second: Value | None) -> int | None:
    return (calendar_date(second).first_day() - calendar_date(first).first_day()).days if first and second else None
