import random
from datetime import date, timedelta
from decimal import Decimal

import pytest

from annotation.errors import RefusedError
from diligence.records.fields import STANDARD
from diligence.records.typed import typed_value


def read_back(field, typed, **options):
    return STANDARD[field].words(typed_value(STANDARD[field], typed, **options))


@pytest.mark.parametrize(
    ("field", "typed", "shown"),
    [
        *(
            ("effective_date", typed, "25 Sep 2021")
            for typed in ("2021-09-25", "25/9/21", "9/25/2021", "25.09.2021", " Sat, Sept. 25th 2021\u200b")
        ),
        ("effective_date", "the 25th day of September, 2021", "25 Sep 2021"),
        ("effective_date", "２０２１-０９-２５", "25 Sep 2021"),
        ("termination_date", "october 2027", "Oct 2027"),
        ("term", "two (2) years and 6 months", "2 years 6 months"),
        ("term", "P18M", "18 months"),
        ("total_value", "eur 1.250.000,50", "EUR 1,250,000.50"),
        ("total_value", "$2.5m", "USD 2,500,000.00"),
        ("total_value", "Rs. 25,00,000/-", "INR 2,500,000.00"),
        ("total_value", "5\u00a0000 €", "EUR 5,000.00"),
        ("total_value", "fifty thousand pounds", "GBP 50,000.00"),
        ("jurisdiction", "the State of Delaware", "Delaware, United States"),
        ("jurisdiction", "New York or Singapore", "New York or Singapore"),
        ("parties", "  Müller  &\nSöhne GmbH ", "Müller & Söhne GmbH"),
    ],
)
def test_values_are_read_as_people_type_them(field, typed, shown):
    assert read_back(field, typed) == shown


@pytest.mark.parametrize(
    ("field", "typed", "why"),
    [
        ("effective_date", "04/09/2021", "9 Apr 2021 or 4 Sep 2021"),
        ("effective_date", "31 February 2021", "not a date"),
        ("effective_date", "45 March 2021", "not a date"),
        ("effective_date", "1 May 2020 or 2 May 2020", "not a date"),
        ("term", "2 years after closing", "not a length"),
        ("total_value", "EUR 1.250", "Type 1250 or 1.2500"),
        ("total_value", "-$500", "not one amount"),
        ("total_value", "$500 a month", "not one amount"),
        ("parties", " - ", "Type a value"),
        ("parties", "a" * 501, "500 characters"),
    ],
)
def test_what_is_unclear_is_refused_with_the_reason(field, typed, why):
    with pytest.raises(RefusedError, match=why):
        read_back(field, typed)


def test_the_date_order_and_the_earlier_currency_settle_what_is_left_open():
    assert read_back("effective_date", "04/09/2021", date_order="dmy") == "4 Sep 2021"
    assert read_back("total_value", "$900", before={"currency": "CAD"}) == "CAD 900.00"
    assert read_back("total_value", "900", before={"currency": "JPY"}) == "JPY 900"


def test_whatever_is_shown_can_be_typed_back():
    chance = random.Random(0)
    for _ in range(300):
        amount = f"{Decimal(chance.randrange(10 ** chance.randrange(1, 14))) / 100:.2f}"
        for name, value in {
            "effective_date": {"value": str(date(1950, 1, 1) + timedelta(chance.randrange(50_000)))},
            "term": {"value": f"P{chance.randrange(1, 30)}Y{chance.randrange(1, 12)}M"},
            "amounts": {"value": amount, "currency": chance.choice(["USD", "EUR", "INR", None])},
        }.items():
            assert typed_value(STANDARD[name], STANDARD[name].words(value)) == value


@pytest.mark.parametrize(
    ("typed", "contract", "place"),
    [
        ("DE", "the laws of the State of Delaware", "Delaware, United States"),
        ("d.e.", "the laws of Germany", "Germany"),
        ("CA", "the courts of Ontario", "Canada"),
        ("WA", "the laws of Western Australia", "Western Australia, Australia"),
        ("NY", "", "New York, United States"),
        ("UK", "", "United Kingdom"),
    ],
)
def test_two_letters_mean_the_place_that_the_contract_names(typed, contract, place):
    assert read_back("jurisdiction", typed, contract_text=contract) == place


@pytest.mark.parametrize("contract", ["", "a Delaware company with an office in Germany"])
def test_two_letters_that_the_contract_does_not_settle_are_refused(contract):
    with pytest.raises(RefusedError, match="Germany or Delaware"):
        read_back("venue", "DE", contract_text=contract)
