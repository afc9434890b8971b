from dataclasses import replace
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexiscan.record import EndDate, Record, RenewalTerm, Value, YesNo
from lexiscan.values.standing import standing


def contract(start="2024-01-01", end="2024-12-31", renews=None, renewal=None, notice=None):
    record = Record("a.pdf", auto_renews=None if renews is None else YesNo(renews, 1, []))
    record.effective_date, record.renewal_term, record.renewal_notice = (
        value and Value(value, 1, []) for value in (start, renewal, notice)
    )
    record.termination_date = end and EndDate(end, 1, [])
    return record


YEARLY = contract(renews=True, renewal="P1Y", notice="P60D")
TWICE = replace(YEARLY, renewal_term=RenewalTerm("P1Y", 1, [], times=2))


@pytest.mark.parametrize(
    ("record", "day", "expected"),
    [
        (contract(), "2023-12-31", "not_started 2024-12-31"),
        (contract(), "2024-12-31", "in_force 2024-12-31"),
        (contract(), "2025-01-01", "ended 2024-12-31"),
        (contract(renews=False, renewal="P1Y"), "2025-01-01", "ended 2024-12-31"),
        (contract(end="2024-02"), "2024-02-29", "in_force 2024-02-29"),
        (contract(end=None), "2030-01-01", "no_end_date"),
        (YEARLY, "2024-11-01", "in_force 2024-12-31 2024-11-01 2024-12-31"),
        (YEARLY, "2024-11-02", "in_force 2024-12-31 2025-11-01 2025-12-31"),
        (YEARLY, "2031-01-01", "in_force 2031-12-31 2031-11-01 2031-12-31"),
        (TWICE, "2025-06-01", "in_force 2025-12-31 2025-11-01 2025-12-31"),
        (TWICE, "2025-11-02", "in_force 2025-12-31"),
        (TWICE, "2026-06-01", "in_force 2026-12-31"),
        (TWICE, "2027-01-01", "ended 2026-12-31"),
        (contract(renews=True, notice="P3M"), "2024-06-01", "in_force 2024-12-31 2024-09-30 2024-12-31"),
        (contract(renews=True, notice="P3M"), "2026-06-01", "in_force"),
        (contract(renews=True, renewal="P1M"), "2025-03-02", "in_force 2025-03-31"),
        (contract(renews=True, renewal="P1M", notice="P3M"), "2025-03-02", "in_force 2025-03-31 2025-03-30 2025-06-30"),
    ],
)
def test_standing(record, day, expected):
    assert " ".join(map(str, filter(None, standing(record, date.fromisoformat(day))))) == expected


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    end=st.dates(date(1990, 1, 1), date(2040, 1, 1)),
    day=st.dates(date(1990, 1, 1), date(2100, 1, 1)),
    renewal=st.sampled_from(["P1D", "P30D", "P1M", "P18M", "P5Y"]),
    notice=st.sampled_from(["P5D", "P90D", "P1M", "P2Y"]),
)
def test_the_deadline_is_the_next_one_and_holds_until_it_has_passed(end, day, renewal, notice):
    record = contract(None, end.isoformat(), True, renewal, notice)
    now = standing(record, day)
    assert day <= now.notice_by < now.earliest_end
    assert day <= now.period_end <= now.earliest_end
    assert standing(record, now.notice_by).notice_by == now.notice_by
    assert standing(record, now.notice_by + timedelta(1)).earliest_end > now.earliest_end
