"""How long review takes in this project."""

from typing import NamedTuple

from django.db.models import Avg, Count
from django.db.models.functions import Least

from annotation.models import Kind, Origin, Outcome, Project, Purpose

ASSUMED_SECONDS = 10.0
LONGEST_SECONDS = 180.0
"""Any longer was a break."""
LEAST_ANSWERS = 20


class Pace(NamedTuple):
    seconds: float
    answers: int
    """From which it was measured; 0 while it is only assumed."""
    opinions: float
    """For each audited sentence, as some go to two people."""

    @property
    def measured(self) -> bool:
        return self.answers > 0

    def reading_hours(self, sentences: int) -> float:
        return sentences * self.seconds / 3600

    def audit_hours(self, sentences: int) -> float:
        return self.reading_hours(sentences) * self.opinions


def pace_of(project: Project) -> Pace:
    """Measure the seconds that a sentence takes, on the audit's answers or, until there are enough, on any topic's."""
    opinions = 1 + project.double_percent / 100
    timed = project.annotations.filter(
        current=True, origin=Origin.PERSON, outcome=Outcome.LABELLED, kind=Kind.TOPIC, seconds__gt=0
    )
    for answers in (timed.filter(task__purpose=Purpose.RECALL), timed):
        found = answers.aggregate(mean=Avg(Least("seconds", LONGEST_SECONDS)), count=Count("pk"))
        if found["count"] >= LEAST_ANSWERS:
            return Pace(found["mean"], found["count"], opinions)
    return Pace(ASSUMED_SECONDS, 0, opinions)
