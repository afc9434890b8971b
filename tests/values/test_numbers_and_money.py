from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexiscan.values.money import amount_text, find_amounts, parse_amount
from lexiscan.values.text import fold

quick = settings(derandomize=True, max_examples=150, deadline=None, database=None)
SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
SMALL = [*SMALL.split(), "seventeen", "eighteen", "nineteen"]
TENS = ["", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
WESTERN = ((10**9, "billion"), (10**6, "million"), (1000, "thousand"), (100, "hundred"))
INDIAN = ((10**7, "crore"), (10**5, "lakh"), (1000, "thousand"), (100, "hundred"))


def in_words(number, scales):
    for size, name in scales:
        if number >= size:
            rest = f" {in_words(number % size, scales)}" if number % size else ""
            return f"{in_words(number // size, scales)} {name}{rest}"
    if number < 20:
        return SMALL[number]
    return TENS[number // 10] + (f"-{SMALL[number % 10]}" if number % 10 else "")


def indian_grouping(number):
    head, groups = str(number)[:-3], [str(number)[-3:]]
    while head:
        head, groups = head[:-2], [head[-2:], *groups]
    return ",".join(groups)


@quick
@given(st.integers(1, 10**12 - 1), st.sampled_from([WESTERN, INDIAN]))
def test_any_amount_in_words_is_read_whole(number, scales):
    text = f"{in_words(number, scales).title()} Dollars"
    amount = parse_amount(text)
    assert (amount.value, amount.start, amount.end) == (number, 0, len(text))


@quick
@given(st.integers(1, 10**14), st.integers(0, 99))
def test_every_grouping_gives_the_same_exact_amount(whole, cents):
    english = f"{whole:,}"
    spellings = [
        f"EUR {english}.{cents:02}",
        f"€{english.replace(',', '.')},{cents:02}",
        f"{english.replace(',', chr(0xA0))},{cents:02} €",
        f"EUR {english.replace(',', '’')}.{cents:02}",
        f"{indian_grouping(whole)}.{cents:02} euros",
    ]
    for spelling in spellings:
        amount = parse_amount(f"The fee is {spelling}, net.")
        assert (amount.value, amount.currency) == (Decimal(f"{whole}.{cents:02}"), "EUR"), spelling


@quick
@given(st.lists(st.sampled_from([*"$€£0159,. -/(%", "USD", "Rs", "m", " million", "ten ", " dollars"])).map("".join))
def test_amounts_stay_inside_any_text_and_never_overlap(text):
    reached = 0
    for amount in find_amounts(text, fold(text)):
        assert reached <= amount.start < amount.end <= len(text)
        reached = amount.end


@pytest.mark.parametrize(
    ("value", "currency", "text"),
    [("5", "USD", "5.00"), ("0.0025", "USD", "0.0025"), ("1.5", "KWD", "1.500"), ("3E+6", "JPY", "3000000")],
)
def test_an_amount_is_written_exactly_with_its_currency_places(value, currency, text):
    assert amount_text(Decimal(value), currency) == text


@quick
@given(st.text())
def test_folding_keeps_every_offset(text):
    assert len(fold(text + "İß")) == len(text) + 2
