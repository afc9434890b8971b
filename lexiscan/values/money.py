"""Amounts of money, in figures or in words."""

import re
from decimal import Decimal
from functools import lru_cache
from math import prod
from typing import NamedTuple

from lexiscan.values import currencies
from lexiscan.values.numbers import (
    FIGURE,
    NUMBER_IN_WORDS,
    SCALES,
    any_of,
    could_be_thousands,
    number_from_figure,
    number_from_words,
)
from lexiscan.values.text import fold, holds_any

_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mm": 10**6, "mn": 10**6, "mln": 10**6, "mio": 10**6, "mil": 10**6}
_SHORT_SCALES |= {"cr": 10**7, "b": 10**9, "bn": 10**9, "bln": 10**9, "tn": 10**12}
_SCALE_VALUES = SCALES | _SHORT_SCALES | {"hundred": 100}
_SCALE = (
    rf"(?P<scale>(?:[ -]{{0,2}}{any_of([*SCALES, 'hundred'])}\b){{1,2}}|(?: (?!b\b))?{any_of(_SHORT_SCALES)}(?![\w/]))?"
)
_CENTS = rf"(?P<cents>{NUMBER_IN_WORDS}|\d\d?) (?:cents?|pence|paise)\b"
_HUNDREDTHS = r" (?:and|&) (?P<hundredths>\d\d?|no|xx) ?/ ?100(?:ths)?"
_NUMBER = rf"(?:(?P<figure>{FIGURE}){_SCALE}|(?P<words>{NUMBER_IN_WORDS})(?:{_HUNDREDTHS})?)"
_NUMBER_AFTER = re.compile(rf"(?:(?<=[a-z]) ?:)?[ _]{{0,12}}{_NUMBER}(?! ?%)")
_NUMBER_BEFORE = re.compile(rf"(?<![\w.,/]){_NUMBER}(?:,-{{1,2}}|/[-=]| \([a-z ,-]{{3,100}}\))?[ _-]{{0,4}}$")
_CENTS_AFTER = re.compile(rf",? and {_CENTS}")
_WORDS_THEN_BRACKET = re.compile(rf"\b(?P<words>{NUMBER_IN_WORDS})(?:{_HUNDREDTHS})? ?\( ?$")
_BRACKET_THEN_WORDS = re.compile(rf"(?:/-)? ?\((?:say |in words:? )?(?P<words>{NUMBER_IN_WORDS})(?: only)?\)")

_SYMBOL = re.compile(f"[{''.join(currencies.SYMBOLS)}]")
_ABBREVIATION = re.compile(rf"{any_of(currencies.ABBREVIATIONS)}(?![A-Za-z])")
_TYPED_RUPEES = re.compile(r"rs(?<![a-zA-Z].{2})(?:\.?(?= ?\d{3})|(?<=[\d-] rs)\b)")
_LETTER = re.compile(
    r"[PNR](?<![\w./-].)(?= ?\d{1,3}(?:,\d{3})+\b|(?: (?=\d{1,3} \d{3},\d\d))?\d{1,3}(?: \d{3})+\b"
    r"| ?\d{2,7}[.,]\d\d\b(?![.-]\d)(?<! \d\d...)|\d{2,6}(?:/[-=]| (?:per|an?|each|monthly)\b)"
    r"|\d{1,3}(?:\.\d\d?)?(?: [mb]illion|m\b))"
)
_NAME = re.compile(rf"\b{any_of([*currencies.NAMES, 'cent', 'cents'])}\b")
_SYMBOL_PREFIXES = currencies.DOLLAR_PREFIXES | currencies.ABBREVIATIONS | {"CN": "CNY", "JP": "JPY", "GB": "GBP"}
_PREFIX_BEFORE = re.compile(rf"(?<![\w.])(?:([ACSR])|({any_of(p for p in _SYMBOL_PREFIXES if len(p) > 1)}) ?)$")
_CURRENCY_AFTER = re.compile(
    rf" ?(?:(?P<code>{any_of([*currencies.ABBREVIATIONS, 'US', 'U.S.'])})(?![A-Za-z]| ?\$? ?\d| [Dd]ollar)"
    rf"|(?i:(?P<name>{any_of(currencies.NAMES)})\b))"
)
_BRACKETED_CODE_AFTER = re.compile(rf" ?\(({any_of(currencies.ABBREVIATIONS)})\)")
_NAME_HINTS = (
    *("dollar", "euro", "pound", "sterling", "rupee", "cents", "franc ", "francs", "peso", "dinar", "dirham", "riyal"),
    *(" yen", "yuan", "renminbi", "shekel", "ruble", "rouble", "zloty", "shilling", " rial", " won", " rand"),
    *("naira", "baht", "ringgit", "rupiah", "reais", "krone", "kronor", " lira", " cent ", "cedi"),
)
_HINTS_WITHOUT_DIGITS = (
    *("hundred", "thousand", "illion", "lakh", "crore", "dollar", "euro", "pound", "rupee", "cents", "peso"),
    *("shilling", "ringgit", "naira"),
)
_DIGIT = re.compile("[0-9]")
_WEIGHT_AFTER = re.compile(r" (?:of|per|in weight|or (?:less|more)|each)\b")
_PRICE_BEFORE = re.compile(r"\b(?:pay|paid|fee|price|sum|cost|rent|salary|amount|deposit|liability|consideration|£)")
_NAMED_FIRST = re.compile(
    r"euro|renminbi|.*rupee|.+ dollar|swiss franc|pounds sterling|ringgit|.+ shilling|.+ peso|.*cedi"
)
_TWO_NUMBERS = re.compile(r" ?\d{1,3} (?:(?!\d00)\d{3}(?![\d.,]| \d)|\d{3} (?:days|months|shares|units))")
"""In "$500 120 days" the space does not group thousands."""
_RANGE_END = re.compile(rf"(?: ?- ?| to )(?P<number>(?P<figure>{FIGURE}){_SCALE})")
_PER_UNIT = re.compile(r"\)? ?(?:per\b|/[a-z]|each\b|an? (?:share|unit))")
_ONLY_NUMBER = re.compile(_NUMBER)


class WrittenAmount(NamedTuple):
    start: int
    end: int
    value: Decimal
    currency: str | None
    in_words: bool = False
    plain_dollars: bool = False
    """A bare "$" or "dollars", which the contract may define as another country's."""
    ambiguous: bool = False
    """A figure such as "EUR 1.250", read as thousands."""
    scale: int = 1
    """The million in "$3 million"."""


class _Mark(NamedTuple):
    """Where a currency is named."""

    start: int
    end: int
    currency: str
    plain_dollars: bool = False


def find_amounts(text: str, folded: str, *, surely_money: bool = False) -> list[WrittenAmount]:
    found: list[WrittenAmount] = []
    if not (_DIGIT.search(text) or holds_any(folded, _HINTS_WITHOUT_DIGITS)):
        return found
    for mark in _marks(text, folded):
        reached = found[-1].end if found else 0
        amount = _amount_at(text, folded, mark, reached) if mark.start >= reached else None
        if amount and (surely_money or not _is_weight(folded, mark, amount)):
            found.append(amount)
            if (upper := _RANGE_END.match(folded, amount.end)) and upper["scale"]:
                found.append(_amount(upper.start("number"), upper.end(), upper, mark))
    return found


def parse_amount(text: str) -> WrittenAmount | None:
    """The first amount in a short text that is meant to be one. A bare number has no currency."""
    folded = fold(text)
    if found := find_amounts(text, folded, surely_money=True):
        return found[0]
    number = _ONLY_NUMBER.fullmatch(folded.strip())
    return _amount(0, len(text), number, None) if number else None


@lru_cache(maxsize=256)
def currency_in(heading: str) -> tuple[str, bool] | None:
    """The currency that a heading names, and whether it is a bare "$"."""
    marks = _marks(heading, fold(heading))
    return (marks[0].currency, marks[0].plain_dollars) if marks else None


def amount_text(value: Decimal, currency: str | None) -> str:
    """Exact, with at least the currency's usual decimal places."""
    whole, _, fraction = f"{value:f}".partition(".")
    fraction = fraction.rstrip("0").ljust(currencies.decimal_places(currency), "0")
    return f"{whole}.{fraction}" if fraction else whole


def bare_words_beside(text: str, start: int, end: int) -> Decimal | None:
    """The number in "Fifty Thousand ($50,000) Dollars", whose words name no currency of their own."""
    match = (
        _WORDS_THEN_BRACKET.search(fold(text[max(0, start - 160) : start])) if "(" in text[start - 2 : start] else None
    )
    match = match or _BRACKET_THEN_WORDS.match(fold(text[end : end + 160]))
    match = match or _BRACKET_THEN_WORDS.search(fold(text[start:end]))
    return _value(match) if match else None


def _marks(text: str, folded: str) -> list[_Mark]:
    marks = []
    if "$" in text or not text.isascii():
        for symbol in _SYMBOL.finditer(text):
            if prefix := _PREFIX_BEFORE.search(text, max(0, symbol.start() - 5), symbol.start()):
                marks.append(_Mark(prefix.start(), symbol.end(), _SYMBOL_PREFIXES[prefix[1] or prefix[2]]))
            else:
                marks.append(_Mark(*symbol.span(), currencies.SYMBOLS[symbol[0]], symbol[0] == "$"))
    for code in _ABBREVIATION.finditer(text):
        if not text[code.start() - 1 : code.start()].isalpha():
            dotted = text.startswith(".", code.end()) and code[0] not in currencies.CODES
            marks.append(_Mark(code.start(), code.end() + dotted, currencies.ABBREVIATIONS[code[0]]))
    if "rs" in text:
        marks += [_Mark(*rupees.span(), "INR") for rupees in _TYPED_RUPEES.finditer(text)]
    marks += [_Mark(*letter.span(), currencies.LETTERS[letter[0]]) for letter in _LETTER.finditer(text)]
    if holds_any(folded, _NAME_HINTS):
        marks += [
            _Mark(*name.span(), currencies.NAMES.get(name[0], "USD"), name[0].startswith(("dollar", "cent")))
            for name in _NAME.finditer(folded)
        ]
    return sorted(marks, key=lambda mark: (mark.start, -mark.end))


def _amount_at(text: str, folded: str, mark: _Mark, reached: int) -> WrittenAmount | None:
    name = folded[mark.start : mark.end]
    is_name = name in currencies.NAMES or name.startswith("cent")
    following = None if name.startswith("cent") else _NUMBER_AFTER.match(folded, mark.end)
    if following and mark.plain_dollars and _TWO_NUMBERS.match(folded, mark.end):
        following = _NUMBER_AFTER.match(folded, mark.end, following.end("figure") - 4)
    if following and not is_name and not (following["words"] and _SYMBOL.search(name)):
        return _with_suffix(text, _amount(mark.start, following.end(), following, mark))
    number = _NUMBER_BEFORE.search(folded, max(reached, mark.start - 160), mark.start)
    if number and name.startswith("cent"):
        cents = _amount(number.start(), mark.end, number, mark)
        return cents._replace(value=cents.value / 100)
    if number:
        if name == "$" and text[mark.end : mark.end + 3].lstrip().startswith(("[", "_", "*")):
            return None  # A table's previous cell, followed by a redacted amount.
        end = mark.end - (text[mark.end - 1] == ".")
        return _with_cents(folded, _with_suffix(text, _amount(number.start(), end, number, mark)))
    if following and is_name and (following["words"] or _NAMED_FIRST.match(name)):
        return _with_cents(folded, _amount(mark.start, following.end(), following, mark))
    return None


def _is_weight(folded: str, mark: _Mark, amount: WrittenAmount) -> bool:
    if folded[mark.start : mark.end] not in ("pound", "pounds"):
        return False
    if folded[amount.end : amount.end + 6].lstrip(" (").startswith(("£", "gbp")):
        return False
    is_price = _PRICE_BEFORE.search(folded, max(0, amount.start - 50), amount.start)
    return not is_price or bool(_WEIGHT_AFTER.match(folded, amount.end))


def _amount(start: int, end: int, number: re.Match[str], mark: _Mark | None) -> WrittenAmount:
    currency = mark.currency if mark else None
    figure = number["figure"] or ""
    # Dollars have three places only in the price of a unit, such as a share.
    round_sum = (
        figure.endswith("0")
        and not _PER_UNIT.match(number.string, end)
        and currencies.decimal_places(currency) < 3
        and currency is not None
    )
    dots = currency in currencies.DOTS_GROUP_THOUSANDS
    thousands = (dots or round_sum) and not number["scale"] and could_be_thousands(figure)
    value = _value(number) * (1000 if thousands else 1)
    ambiguous = thousands and not (dots and figure.endswith("000"))
    plain_dollars = bool(mark and mark.plain_dollars)
    return WrittenAmount(start, end, value, currency, not figure, plain_dollars, ambiguous, _scale(number))


def _scale(number: re.Match[str]) -> int:
    return prod(_SCALE_VALUES[word] for word in re.findall("[a-z]+", number["scale"] or ""))


def _value(number: re.Match[str]) -> Decimal:
    parts = number.groupdict()
    if parts.get("words"):
        hundredths = parts.get("hundredths") or ""
        return number_from_words(parts["words"]) + Decimal(hundredths if hundredths.isdigit() else 0) / 100
    return number_from_figure(parts["figure"]) * _scale(number)


def _with_suffix(text: str, amount: WrittenAmount) -> WrittenAmount:
    """Take in the end of "$5,000 CAD" and "$2 million dollars"."""
    if suffix := _CURRENCY_AFTER.match(text, amount.end):
        name = (suffix["name"] or "").casefold()
        currency = currencies.NAMES.get(name) or _SYMBOL_PREFIXES.get(suffix["code"])
        if name.startswith("dollar"):
            return amount._replace(end=suffix.end())
        if amount.plain_dollars or currency == amount.currency:
            return amount._replace(end=suffix.end(), currency=currency, plain_dollars=False)
    elif amount.plain_dollars and (suffix := _BRACKETED_CODE_AFTER.match(text, amount.end)):
        return amount._replace(end=suffix.end(), currency=currencies.ABBREVIATIONS[suffix[1]], plain_dollars=False)
    return amount


def _with_cents(folded: str, amount: WrittenAmount) -> WrittenAmount:
    if not (match := _CENTS_AFTER.match(folded, amount.end)):
        return amount
    cents = Decimal(match["cents"]) if match["cents"].isdigit() else number_from_words(match["cents"])
    return amount._replace(end=match.end(), value=amount.value + cents / 100)
