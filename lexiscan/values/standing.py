"""Whether a contract is in force on a given day, and the last day to stop its renewal."""

from calendar import monthrange
from datetime import date, timedelta
from typing import Literal, NamedTuple

from lexiscan.record import Record, Value
from lexiscan.values.dates import CalendarDate
from lexiscan.values.durations import Duration, parse_duration

Status = Literal["not_started", "in_force", "ended", "no_end_date"]
_LAST_YEAR = 9000


class Standing(NamedTuple):
    status: Status
    period_end: date | None = None
    """The last day of the term or the renewal that is running, or of the last that ran."""
    notice_by: date | None = None
    """The next last day to give notice, on or after the day asked about."""
    earliest_end: date | None = None
    """The day on which that notice ends the contract. Once a deadline has passed, this is after `period_end`."""


def standing(record: Record, day: date) -> Standing:
    """Where the contract stands on `day`, if nobody has given notice."""
    started = record.effective_date is None or _calendar(record.effective_date).first_day() <= day
    if record.termination_date is None:
        return Standing("no_end_date" if started else "not_started")
    first_end = _last_day(_calendar(record.termination_date))
    status: Status = "in_force" if started else "not_started"
    if not (record.auto_renews and record.auto_renews.value):
        return Standing("ended" if day > first_end else status, first_end)
    renewal, notice = _duration(record.renewal_term), _duration(record.renewal_notice)
    last_end = last_day_at_most(record)
    if last_end and day > last_end:
        return Standing("ended", last_end)
    period_end = _end_on_or_after(day, first_end, renewal)
    end = period_end
    while notice and end and _before(end, notice) < day:
        # Jump close first, so that a long notice and a short renewal take few steps.
        near = notice.last_day(CalendarDate(day.year, day.month, day.day)).first_day() - timedelta(4)
        end = _end_on_or_after(max(near, end + timedelta(1)), first_end, renewal)
    if notice and end and (last_end is None or end < last_end):
        return Standing(status, period_end, _before(end, notice), end)
    return Standing(status, period_end)


def last_day_at_most(record: Record) -> date | None:
    """The last day of the last renewal, where a contract limits their number."""
    renewal, times = _duration(record.renewal_term), getattr(record.renewal_term, "times", None)
    if not (record.termination_date and renewal and times):
        return None
    first_end = _last_day(_calendar(record.termination_date))
    too_far = first_end.year + times * (renewal.length[0] / 12 + renewal.length[1] / 365) > _LAST_YEAR
    return None if too_far else _end_of_renewal(times, first_end, renewal)


def _calendar(value: Value) -> CalendarDate:
    return CalendarDate(*map(int, value.value.split("-")))


def _duration(value: Value | None) -> Duration | None:
    return parse_duration(value.value) if value else None


def _last_day(end: CalendarDate) -> date:
    return date(end.year, end.month, end.day or monthrange(end.year, end.month)[1])


def _end_on_or_after(day: date, first_end: date, renewal: Duration | None) -> date | None:
    """Renewals are counted from the first term's end, so that a short month does not shift all later ones."""
    if day <= first_end:
        return first_end
    if renewal is None or day.year > _LAST_YEAR:
        return None
    months, days = renewal.length
    count = max(1, int((day - first_end).days / (30.44 * months + days)) - 1)
    while (end := _end_of_renewal(count, first_end, renewal)) < day:
        count += 1
    return end


def _end_of_renewal(count: int, first_end: date, renewal: Duration) -> date:
    start, (months, days) = first_end + timedelta(1), renewal.length
    length = Duration(months=count * months, days=count * days)
    return length.last_day(CalendarDate(start.year, start.month, start.day)).first_day()


def _before(end: date, notice: Duration) -> date:
    """Of the ways to count back, the one that gives the earlier day."""
    months, days = notice.length
    year, month = divmod(12 * end.year + end.month - 1 - months, 12)
    return date(year, month + 1, min(end.day, monthrange(year, month + 1)[1])) - timedelta(days)
