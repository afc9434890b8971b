from datetime import date, timedelta

import pycountry
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexiscan.values.dates import CalendarDate, parse_date
from lexiscan.values.durations import Duration, parse_duration
from lexiscan.values.names import party_name, same_party
from lexiscan.values.places import parse_place

quick = settings(derandomize=True, max_examples=150, deadline=None, database=None)
days = st.dates(date(1950, 1, 1), date(2099, 12, 31))


@quick
@given(days)
def test_every_spelling_gives_the_same_day(day):
    spellings = ["%B %d, %Y", "%d %B %Y", "%b. %d, %Y", "%d-%b-%Y", "%Y-%m-%d", "%Y/%m/%d", "%dth day of %B, %Y"]
    for spelling in spellings:
        text = day.strftime(spelling)
        written = parse_date(f"from {text.upper()} on")
        assert [reading.isoformat() for reading in written.readings] == [day.isoformat()], text
        assert (written.start, written.end) == (5, 5 + len(text))


@quick
@given(days)
def test_a_date_in_figures_follows_the_order_and_knows_when_it_needs_one(day):
    day_first, month_first = parse_date(day.strftime("%d/%m/%Y")), parse_date(day.strftime("%m/%d/%Y"))
    assert day_first.read("dmy").first_day() == month_first.read("mdy").first_day() == day
    assert day_first.ambiguous == (day.day <= 12 and day.day != day.month)


@quick
@given(days.filter(lambda day: (day.month, day.day) != (2, 29)), st.integers(1, 50))
def test_a_term_ends_the_day_before_its_anniversary(start, years):
    last = Duration(years=years).last_day(CalendarDate(start.year, start.month, start.day))
    assert last.first_day() == start.replace(year=start.year + years) - timedelta(1)


def test_a_term_from_a_month_ends_in_a_month():
    assert Duration(years=1).last_day(CalendarDate(2027, 10)).isoformat() == "2028-09"


@pytest.mark.parametrize(
    ("text", "iso"),
    [
        ("twenty-four (24) months", "P24M"),
        ("24 (twenty four) months", "P24M"),
        ("fifth (5th) anniversary", "P5Y"),
        ("one-year anniversary", "P1Y"),
        ("2.5 years", "P2Y6M"),
        ("a year", "P1Y"),
        ("12 weeks", "P12W"),
        ("P55.5M", "P55M15D"),
    ],
)
def test_durations(text, iso):
    assert parse_duration(text).isoformat() == iso


@pytest.mark.parametrize("text", ["the first day of May", "0 days", "9999 years", "P", "years"])
def test_what_is_no_duration(text):
    assert parse_duration(text) is None


def test_every_country_is_known_by_its_iso_name():
    wrong = [country.name for country in pycountry.countries if parse_place(country.name).code != country.alpha_2]
    assert wrong == ["Georgia"]


@pytest.mark.parametrize("country", ["US", "CA", "AU", "IN"])
def test_every_state_of_the_large_federations_is_known(country):
    name = pycountry.countries.get(alpha_2=country).name
    for state in pycountry.subdivisions.get(country_code=country):
        if state.type != "Outlying area":
            assert parse_place(f"{state.name}, {name}").code == state.code


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Veltrana Corporation Ltd.", "VELTRANA CORP.", True),
        ("Harrow & Finchley L.L.C.", "Harrow and Finchley LLC", True),
        ("Mr. Tobin R. Ashgrove", "Tobin Ashgrove", True),
        ("Quillmere Holdings Limited", "Quilimere Holdings Ltd", True),
        ("Orvane Fund I, L.P.", "Orvane Fund II, L.P.", False),
        ("Orvane Fund XVIII", "Orvane Fund XXVIII", False),
        ("Orvane LLC", "Orvane Inc.", False),
        ("Orvane Inc.", "Orvane Europe Inc.", False),
    ],
)
def test_same_party(one, other, same):
    assert same_party(party_name(one), party_name(other)) == same
