"""The contract's amounts and its total value."""

import re
from decimal import Decimal
from itertools import pairwise

from lexiscan.record import Amount
from lexiscan.validation.evidence import Candidate, Evidence, Mention, rank, rounded
from lexiscan.values import currencies
from lexiscan.values.money import WrittenAmount, amount_text, bare_words_beside, parse_amount
from lexiscan.values.numbers import any_of
from lexiscan.values.text import fold, one_line

Money = tuple[Decimal, str | None]

_LEAST = 0.3
_NOMINAL = 10
"""A dollar or ten is recited as consideration, and is no contract's value."""
_RESTATED = re.compile(r"(?:/-)?(?: ?only)?[ ,]*[(\[] ?(?:(?:say|in words:?) )?", re.IGNORECASE)
_DOLLAR_NAMES = {name: code for name, code in currencies.NAMES.items() if name.endswith(" dollars")}
_DOLLAR_NAMES |= {"currency of canada": "CAD", "money of canada": "CAD", "canadian funds": "CAD"}
_DOLLAR_NAMES |= {"canadian currency": "CAD", "australian currency": "AUD", "currency of australia": "AUD"}
_DOLLAR_HINT = re.compile(r"Canad|Australia|Hong Kong [Dd]|Singapore [Dd]|Zealand|Taiwan [Dd]")
_DOLLARS_DEFINED = re.compile(
    r"(?:\ball (?:\w+ ){0,3}?(?:amounts|sums|payments|prices|fees|references|figures|funds)|references? to"
    r"|\"\$\"|\"dollars?\")"
    rf"[^;]{{0,160}}?\b({any_of(_DOLLAR_NAMES)})"
)
_WHAT_IS_PAID = r"(?:price|consideration|fees?|value|amount|sum|compensation|cost|rent|payment|charges|remuneration)"
_TOTAL = re.compile(
    rf"\b(?:(?:total|aggregate|entire|overall|lump[ -]sum|fixed)(?: [\w-]+){{0,2}} {_WHAT_IS_PAID}|"
    r"(?:purchase|contract|sale) (?:price|value|sum)"
    r"|a total of|loan of|principal (?:amount|sum))\b[^;$]{0,110}$"
)
_TOTAL_DEFINED = re.compile(
    rf"[^;.]{{0,50}}?\((?:the )?\"(?:total|purchase|contract|aggregate) (?:\w+ )?{_WHAT_IS_PAID}|\)? in total"
)
_PAYS = re.compile(r"\b(?:pay|price is|fee (?:is|of)|sum of|consideration of)\b[^;$]{0,70}$")
_NOT_THE_DEAL = re.compile(
    r"liab|insur|indemn|damages|penalt|exce(?:ed|ss)|less than|more than|at least|par value|late |deposit"
    r"|limited to|up to|the first"
)
_A_RATE = re.compile(
    r"\)?,? ?(?:\([^()]{0,60}\) )?(?:per\b|/[a-z]|an? (?:hour|day|week|month|year)|each|for each|monthly"
    r"|annually|or more)"
)


def choose_amounts(evidence: Evidence) -> tuple[list[Amount], Amount | None]:
    """Each distinct amount in the order of first mention, and the one that is the total."""
    written = [
        (mention, amount)
        for mention in evidence.mentions("MONEY")
        if mention.confidence >= _LEAST and (amount := parse_amount(mention.text))
    ]
    _complete_ranges(evidence, written)
    doubted = _check_words_against_figures(evidence, written)
    dollars = _dollars_meant(evidence) if any(amount.plain_dollars for _, amount in written) else None
    for mention, amount in written:
        if amount.ambiguous:
            reading = amount_text(amount.value, amount.currency)
            evidence.warn(
                "ambiguous_amount", f"“{one_line(mention.text)}” was read as {reading}; the dot may be a decimal point."
            )
            doubted.add(mention)
    restating = _named_currencies(evidence, written)
    candidates: list[Candidate[Money]] = rank(
        (
            (amount.value, restating.get(mention) or (dollars if amount.plain_dollars else amount.currency)),
            mention,
            mention.confidence * (0.5 if mention in doubted else 1),
        )
        for mention, amount in written
    )
    candidates.sort(key=lambda candidate: candidate.mentions[0].start)
    return [_amount(candidate, candidate.score) for candidate in candidates], _total(evidence, candidates)


def _amount(candidate: Candidate[Money], confidence: float) -> Amount:
    value, currency = candidate.value
    return Amount(amount_text(value, currency), rounded(confidence), candidate.numbers, currency)


Written = tuple[Mention, WrittenAmount]


def _complete_ranges(evidence: Evidence, written: list[Written]) -> None:
    """In "$2 to 3 million" the two ends share the currency and the scale."""
    for index, ((first, low), (second, high)) in enumerate(pairwise(list(written))):
        joint = fold(evidence.text[first.end : min(second.start, first.end + 9)]).strip()
        is_range = joint in ("-", "to") or (joint == "and" and evidence.lead(first, 8) == "between ")
        if is_range and high.currency is None:
            written[index + 1] = second, high._replace(currency=low.currency, plain_dollars=low.plain_dollars)
        if is_range and not low.in_words and low.scale == 1 and low.value * high.scale < high.value:
            written[index] = first, low._replace(value=low.value * high.scale)


def _restatements(evidence: Evidence, written: list[Written]) -> list[tuple[Written, Written]]:
    """Pairs such as "Fifty Dollars ($50)"."""
    return [
        (one, other)
        for one, other in pairwise(written)
        if one[1].in_words != other[1].in_words and _RESTATED.fullmatch(evidence.text, one[0].end, other[0].start)
    ]


def _same_currency(one: WrittenAmount, other: WrittenAmount) -> bool:
    if one.plain_dollars or other.plain_dollars:
        return {one.currency, other.currency} <= {*currencies.DOLLAR_CODES, None}
    return one.currency == other.currency or None in (one.currency, other.currency)


def _named_currencies(evidence: Evidence, written: list[Written]) -> dict[Mention, str | None]:
    """In "Fifty Canadian Dollars ($50)" the words say which dollars the figure means."""
    return {
        plain[0]: named[1].currency
        for pair in _restatements(evidence, written)
        for plain, named in (pair, pair[::-1])
        if plain[1].plain_dollars and not named[1].plain_dollars and _same_currency(plain[1], named[1])
    }


def _check_words_against_figures(evidence: Evidence, written: list[Written]) -> set[Mention]:
    """Warn of each disagreement and return the mentions involved."""
    doubted: set[Mention] = set()
    for (first, one), (second, other) in _restatements(evidence, written):
        # Another value in another currency is a conversion.
        if (one.value == other.value) != _same_currency(one, other):
            evidence.warn("amount_mismatch", f"“{one_line(first.text)}” and “{one_line(second.text)}” disagree.")
            doubted |= {first, second}
    for mention, amount in written:
        words = None if amount.in_words else bare_words_beside(evidence.text, mention.start, mention.end)
        if words is not None and words != amount.value:
            evidence.warn("amount_mismatch", f"The words beside “{one_line(mention.text)}” say {words:f}.")
            doubted.add(mention)
    return doubted


def _dollars_meant(evidence: Evidence) -> str:
    reached = 0
    for hint in _DOLLAR_HINT.finditer(evidence.text):
        if hint.start() >= reached:
            reached = hint.end()
            if defined := _DOLLARS_DEFINED.search(fold(evidence.text[max(0, hint.start() - 200) : hint.end() + 20])):
                return _DOLLAR_NAMES[defined[1]]
    return "USD"


def _total(evidence: Evidence, candidates: list[Candidate[Money]]) -> Amount | None:
    """The amount that the contract calls its total or price, or else the only sum that it says to pay."""
    scored = [
        (max(_total_score(evidence, mention, len(candidates)) for mention in candidate.mentions), candidate)
        for candidate in candidates
        if candidate.value[0] > _NOMINAL
    ]
    if not scored:
        return None
    score, chosen = max(scored, key=lambda pair: (pair[0], pair[1].value[0]))
    return _amount(chosen, score * chosen.score) if score else None


def _total_score(evidence: Evidence, mention: Mention, distinct_amounts: int) -> float:
    lead, tail = evidence.lead(mention, 160), evidence.tail(mention, 100)
    if _A_RATE.match(tail) or _NOT_THE_DEAL.search(lead):
        return 0
    if _TOTAL_DEFINED.match(tail):
        return 0.9
    if _TOTAL.search(lead):
        return 0.8
    return 0.6 if distinct_amounts == 1 and _PAYS.search(lead) else 0
