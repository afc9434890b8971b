"""The contract's amounts and its total value."""

import re
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from lexiscan.fields.contract import OPENING
from lexiscan.reading import Document, TableCell
from lexiscan.record import Amount, Fee, Record
from lexiscan.rules.figures import as_headed
from lexiscan.rules.purposes import is_usual_payment, period_of, purpose_by_payer, purpose_of, usual_payment
from lexiscan.rules.totals import is_for_the_whole_term, total_score
from lexiscan.validation.currency import LocalCurrency, is_shared_name
from lexiscan.validation.evidence import Candidate, Evidence, Mention, rank, rounded
from lexiscan.values import currencies
from lexiscan.values.money import WrittenAmount, amount_text, bare_words_beside, parse_amount
from lexiscan.values.text import before, fold, one_line

Money = tuple[Decimal, str | None, bool]
"""A value, its currency, and whether it is a deposit."""

_LEAST = 0.3
_NOMINAL = 10
"""A dollar or ten is recited as consideration, and is no contract's value."""
_RESTATED = re.compile(
    r"(?:/[-=])?(?: ?only)?[ ,]*[(\[] ?(?:(?:say|in words:?) )?|(?:/[-=])?,? in words:? ", re.IGNORECASE
)
_NO_TOTAL = ("superseded", "deposit", "cap", "insurance", "penalty", "salary", "bonus", "royalty", "tax")
_SAYS_NOTHING_OF_THE_PRICE = ("cap", "insurance", "penalty", "superseded")
_LENDS_OR_GRANTS = re.compile(r"(?i)\b(?:borrow|lend|loan|facility|promis(?:sory|es to pay)|grant|award)")
_A_LOAN = re.compile(r"(?i)\b(?:loan|facility (?:letter|agreement)|promissory note)")
_BARE_AMOUNT = re.compile(r"amount ?: *")
_HEADING = re.compile(r"(?:\n|\d\. )([A-Z][A-Za-z &]{2,30})[.:]?\s$")
_REGULAR = ("P1W", "P2W", "P1M", "P3M", "P1Y")
_REDACTED = re.compile(r"[$£€] ?\[? ?\*")


class Context(NamedTuple):
    """What the words around one mention say of it."""

    purpose: str | None
    per: str | None
    total: float


def choose_amounts(evidence: Evidence) -> tuple[list[Amount], Amount | None]:
    """Each distinct amount in the order of first mention, and the one that is the total."""
    written = [
        (mention, amount)
        for mention in evidence.mentions("MONEY")
        if mention.confidence >= _LEAST and (amount := parse_amount(mention.text))
    ]
    _complete_ranges(evidence, written)
    for index, (mention, amount) in enumerate(written):
        if cell := evidence.document.cell_at(mention.start):
            written[index] = mention, as_headed(evidence.document, cell, amount)
    doubted = _check_words_against_figures(evidence, written)
    for mention, amount in written:
        if amount.ambiguous:
            reading = amount_text(amount.value, amount.currency)
            evidence.warn(
                "ambiguous_amount", f"“{one_line(mention.text)}” was read as {reading}; the dot may be a decimal point."
            )
            doubted.add(mention)
    restating = _named_currencies(evidence, written)
    local = LocalCurrency(evidence, [amount for _, amount in written])
    contexts = _contexts(evidence, written)
    candidates: list[Candidate[Money]] = rank(
        (
            # A deposit is often one month's rent, and is still a sum of its own.
            (amount.value, restating.get(mention) or local.of(mention, amount), contexts[mention].purpose == "deposit"),
            mention,
            mention.confidence * (0.5 if mention in doubted else 1),
        )
        for mention, amount in written
    )
    candidates.sort(key=lambda candidate: candidate.mentions[0].start)
    amounts = [_amount(candidate, contexts) for candidate in candidates]
    scores = [max(contexts[mention].total for mention in candidate.mentions) for candidate in candidates]
    if (chosen := _total(evidence, amounts, scores)) is None:
        return amounts, None
    total = amounts[chosen]
    total = amounts[chosen] = replace(
        total, purpose=total.purpose if total.purpose in ("principal", "grant") else "total"
    )
    return amounts, replace(total, confidence=rounded(scores[chosen] * total.confidence), mentions=list(total.mentions))


def _amount(candidate: Candidate[Money], contexts: dict[Mention, Context]) -> Amount:
    """The first mention that says what the sum is for speaks for it."""
    value, currency, _ = candidate.value
    own = [contexts[mention] for mention in candidate.mentions]
    purpose = next((context.purpose for context in own if context.purpose), None)
    per = next((context.per for context in own if context.per and context.purpose in (purpose, None)), None)
    purpose = purpose or ("fee" if per else None)
    return Amount(amount_text(value, currency), rounded(candidate.score), candidate.numbers, currency, purpose, per)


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


def _same_currency(one: WrittenAmount, other: WrittenAmount, shared_name: bool = False) -> bool:
    if shared_name:
        return True
    if one.plain_dollars or other.plain_dollars:
        return {one.currency, other.currency} <= {*currencies.DOLLAR_CODES, None}
    return one.currency == other.currency or None in (one.currency, other.currency)


def _named_currencies(evidence: Evidence, written: list[Written]) -> dict[Mention, str | None]:
    """In "Fifty Canadian Dollars ($50)" the words say which dollars are meant; in "Ten Pesos (P10)" the figure does."""
    return {
        plain[0]: named[1].currency
        for pair in _restatements(evidence, written)
        for plain, named in (pair, pair[::-1])
        if _is_vague(*plain)
        and not _is_vague(*named)
        and _same_currency(plain[1], named[1], is_shared_name(plain[0].text))
    }


def _is_vague(mention: Mention, amount: WrittenAmount) -> bool:
    return amount.plain_dollars or amount.currency is None or is_shared_name(mention.text)


def _check_words_against_figures(evidence: Evidence, written: list[Written]) -> set[Mention]:
    """Warn of each disagreement and return the mentions involved."""
    doubted: set[Mention] = set()
    for (first, one), (second, other) in _restatements(evidence, written):
        # Another value in another currency is a conversion.
        if (one.value == other.value) != _same_currency(one, other, is_shared_name(f"{first.text} {second.text}")):
            evidence.warn("amount_mismatch", f"“{one_line(first.text)}” and “{one_line(second.text)}” disagree.")
            doubted |= {first, second}
    for mention, amount in written:
        words = None if amount.in_words else bare_words_beside(evidence.text, mention.start, mention.end)
        if words is not None and words != amount.value:
            evidence.warn("amount_mismatch", f"The words beside “{one_line(mention.text)}” say {words:f}.")
            doubted.add(mention)
    return doubted


def fees_of(record: Record, document: Document) -> list[Fee]:
    """The record's amounts that stand in tables, one for each cell, in reading order."""
    fees = {}
    for amount in record.amounts if document.tables else ():
        for number in amount.mentions:
            entity = record.entities[number]
            if (cell := document.cell_at(entity.start)) and cell.row_heading:
                per = _cell_context(cell, Mention(number, entity.start, entity.end, entity.text, 1)).per
                item, heading = one_line(cell.row_heading), one_line(cell.column_heading) or None
                fees[cell.start, amount.value] = Fee(
                    item, heading, amount.value, amount.currency, per, entity.page, [number]
                )
    return sorted(fees.values(), key=lambda fee: record.entities[fee.mentions[0]].start)


def _contexts(evidence: Evidence, written: list[Written]) -> dict[Mention, Context]:
    """Words and the figures that restate them are read as one."""
    contexts = {}
    usual = usual_payment(fold(evidence.text[:OPENING]))
    partners = {one[0]: other[0] for one, other in _restatements(evidence, written)}
    for mention, _ in written:
        if mention not in contexts:
            last = partners.get(mention, mention)
            context = _context(evidence, mention._replace(end=last.end))
            around = evidence.lead(mention, 220), evidence.tail(last, 40)
            if usual and context.per in _REGULAR and is_usual_payment(context.purpose, *around):
                context = context._replace(purpose=usual)
            if usual and context.total and not is_for_the_whole_term(*around):
                context = context._replace(total=0)
            contexts[mention] = contexts[last] = context
    return contexts


def _context(evidence: Evidence, mention: Mention) -> Context:
    if cell := evidence.document.cell_at(mention.start):
        return _cell_context(cell, mention)
    lead, tail = evidence.lead(mention, 220), evidence.tail(mention, 160)
    line = fold(before(evidence.text, mention.start, len(lead)).rpartition("\n")[2])
    if len(line) < len(lead) and line.strip():
        lead = line  # In a block of short lines, each has its own label.
    if "\n" in evidence.text[mention.end : mention.end + len(tail)]:
        tail = tail[: evidence.text.index("\n", mention.end) - mention.end]
    if _BARE_AMOUNT.fullmatch(line) and _A_LOAN.search(evidence.text, 0, 300):
        lead = line = "loan amount: "
    context = _context_of(lead, line, tail)
    if context.purpose is None and not any(map(str.isdigit, lead[4:])):
        # A clause's heading, as in "4. Rent.", is a sentence of its own.
        start = evidence.sentence_of(mention)[0]
        heading = _HEADING.search(evidence.text, max(0, start - 50), start)
        context = context._replace(purpose=heading and purpose_of(fold(heading[1]), ""))
    return context


def _cell_context(cell: TableCell, mention: Mention) -> Context:
    """A cell is read as if its headings led up to it."""
    own, tail = fold(cell.text[: mention.start - cell.start]), fold(cell.text[mention.end - cell.start :])
    row, column = fold(cell.row_heading), fold(cell.column_heading)
    if cell.column and (beside := cell.table.rows[cell.row][cell.column - 1].text).endswith(":"):
        row, column = fold(beside), ""  # A form with several labels to a row.
    line = f"{row} {own}"[-220:]
    context, headed = _context_of(line, line, tail[:160]), _context_of(column, "", "")
    per = context.per or headed.per
    # In a row of totals, the one on the right sums up the others. A "Line total" is only its row's.
    is_last = cell.right is None or not any(map(str.isdigit, cell.right.text))
    return Context(context.purpose or headed.purpose, per, context.total if is_last and not per else 0)


def _context_of(lead: str, line: str, tail: str) -> Context:
    purpose, per = purpose_of(lead, tail), period_of(lead, tail)
    if per and per != "P1D" and purpose in (None, "deposit"):
        purpose = purpose_by_payer(lead) or purpose
    per = None if purpose in ("deposit", "insurance") else per
    return Context(purpose, per, 0 if per or purpose in _NO_TOTAL else total_score(lead, line, tail))


def _total(evidence: Evidence, amounts: list[Amount], scores: list[float]) -> int | None:
    """The one amount that the contract states as its whole price. With two that might be, or a greater sum, none."""
    values = [Decimal(amount.value) for amount in amounts]
    stated = [index for index, score in enumerate(scores) if score and values[index] > _NOMINAL]
    if not stated:
        return None
    chosen = max(stated, key=lambda index: (scores[index], values[index]))
    value, currency = values[chosen], amounts[chosen].currency
    others = [index for index, amount in enumerate(amounts) if index != chosen and amount.currency == currency]
    rivals = [index for index in others if index in stated and scores[index] >= scores[chosen] - 0.05]
    if rivals and not _is_a_sum(value, [values[index] for index in rivals], {values[index] for index in others}):
        return None
    if amounts[chosen].purpose in ("principal", "grant"):
        return chosen if _LENDS_OR_GRANTS.search(evidence.text, 0, OPENING) else None
    if scores[chosen] >= 0.9:
        return chosen
    greater = [index for index in others if values[index] > value and not _is_before_a_discount(amounts, index)]
    if any(amounts[index].purpose not in _SAYS_NOTHING_OF_THE_PRICE for index in greater):
        return None
    return None if _REDACTED.search(evidence.text) else chosen


def _is_before_a_discount(amounts: list[Amount], index: int) -> bool:
    """Whether this price, less the next amount, is the one after that."""
    price, *rest = (Decimal(amount.value) for amount in amounts[index : index + 3])
    return len(rest) == 2 and price - rest[0] == rest[1]


def _is_a_sum(value: Decimal, rivals: list[Decimal], others: set[Decimal]) -> bool:
    """Whether the rivals are its parts: they add up to it, or one of them does with another amount."""
    return sum(rivals) == value or (max(rivals) < value and any(value - rival in others for rival in rivals))
