"""Deadlines as an iCalendar file."""

from datetime import timedelta
from uuid import NAMESPACE_URL, uuid5

from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone
from django.utils.http import content_disposition_header

from annotation.activity.log import activity_record
from annotation.models import Project
from annotation.models.activity import Action
from diligence.deadlines.services import Deadline
from lexiscan.values.text import one_line

_REMINDER = timedelta(days=14)


def calendar_download(request: HttpRequest, project: Project, deadlines: list[Deadline]) -> HttpResponse:
    """An all-day event for each deadline. Its id stays the same, so a second import updates and does not repeat it."""
    from icalendar import Alarm, Calendar, Event

    calendar = Calendar(version="2.0", prodid="-//LexiScan//Deadlines//EN")
    calendar.add("x-wr-calname", one_line(f"{project.name}: deadlines"))
    for deadline in deadlines:
        address = request.build_absolute_uri(reverse("terms", args=(project.slug, deadline.document)))
        summary = one_line(f"{deadline.title}: {deadline.record.file}")
        event, reminder = Event(), Alarm()
        for name, value in {
            "uid": str(uuid5(NAMESPACE_URL, f"{address}#{deadline.kind}")),
            "dtstamp": timezone.now(),
            "dtstart": deadline.day,
            "duration": timedelta(days=1),
            "summary": summary,
            "description": _description(deadline),
            "url": address,
            "class": "CONFIDENTIAL",
            "transp": "TRANSPARENT",
        }.items():
            event.add(name, value)
        for name, value in {"action": "DISPLAY", "description": summary, "trigger": -_REMINDER}.items():
            reminder.add(name, value)
        event.add_component(reminder)
        calendar.add_component(event)
    count = len(deadlines)
    activity_record(project, Action.EXPORT, f"Exported {count:,} deadline{pluralize(count)} as iCalendar.")
    disposition = content_disposition_header(True, f"{project.slug}-deadlines.ics")
    return HttpResponse(
        calendar.to_ical(), "text/calendar; charset=utf-8", headers={"Content-Disposition": disposition}
    )


def _description(deadline: Deadline) -> str:
    lines = [one_line("; ".join(deadline.parties))]
    if deadline.ends_on:
        lines.append(f"Notice by this day ends the contract on {deadline.ends_on.isoformat()}.")
    if deadline.record.needs_review:
        lines.append("The record needs a check.")
    return "\n".join(filter(None, lines))
