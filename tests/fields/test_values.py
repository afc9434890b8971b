import pytest

from lexiscan.fields.schema import Field
from lexiscan.fields.values import FieldValue, normalise, same_value


@pytest.mark.parametrize(
    ("type", "text", "value"),
    [
        ("date", "25 Sept 2021", ("2021-09-25", None)),
        ("duration", "thirty (30) days", ("P30D", None)),
        ("duration", "2+1+1 years", ("P2Y", None)),
        ("money", "Rs. 12,50,000/-", ("1250000.00", "INR")),
        ("number", "1,250.50 sq ft", ("1250.5", None)),
        ("number", "-3", ("-3", None)),
        ("percent", "seven and a half per cent (7.5%)", ("7.5", None)),
        ("name", " Ana  Roe, ", ("Ana Roe", None)),
        ("choice", "TRUE", ("Yes", None)),
    ],
)
def test_a_value_is_normalised_by_its_type(type, text, value):
    assert normalise(Field("X", type), text) == value


@pytest.mark.parametrize(
    ("type", "text", "why"),
    [
        *((type, "banana", "is not") for type in ("date", "duration", "money", "number", "percent", "choice")),
        ("duration", "99¢ Only Stores", "length of time"),
        ("date", "04/09/2021", "2021-04-09 or 2021-09-04"),
        ("percent", "5% or 7%", "percentage"),
        ("name", "1234", "name"),
    ],
)
def test_anything_else_is_refused_with_the_reason(type, text, why):
    with pytest.raises(ValueError, match=why):
        normalise(Field("X", type), text)


@pytest.mark.parametrize(
    ("type", "one", "other", "same"),
    [
        ("duration", ("P1Y",), ("P12M",), True),
        ("text", ("30 days",), ("thirty (30) days",), True),
        ("money", ("900",), ("900.00", "MYR"), True),
        ("money", ("900", "EUR"), ("900.00", "MYR"), False),
        ("name", ("Orvane",), ("ORVANE, INC.",), True),
        ("name", ("Orvane LLC",), ("Orvane Ltd",), False),
    ],
)
def test_spellings_of_one_value_are_the_same(type, one, other, same):
    assert same_value(Field("X", type), FieldValue(*one), FieldValue(*other)) is same
