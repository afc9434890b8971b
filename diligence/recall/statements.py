"""What may be said about each topic's recall, in a lawyer's words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Max
from django.template.defaultfilters import pluralize

from annotation.models import DocumentState, Label, Project
from diligence.models.recall import RecallStatement, RoundState
from diligence.recall.numbers import lowest
from diligence.recall.pace import Pace
from diligence.recall.rankings import bases_of

ENOUGH_TO_ESTIMATE = 10
ASSUMPTION = (
    "Recall is the share of all relevant sentences that reach the cut-off. The first bound holds with 95% confidence "
    "for each topic if the auditors' answers are right, and stays low until much of the collection is audited. The "
    "closer bound, the forecasts and the cut-offs on offer also assume that misses thin out as scores fall: going down "
    "the ranking from the cut-off, no stretch holds more of them than the stretch just above it, which is half as "
    "long. Clauses in wording so unusual that the model scores them like boilerplate would break this, and an audit "
    "will often not notice. Neither bound covers text that could not be read."
)


@dataclass(frozen=True)
class Statement:
    topic: Label
    state: str
    """One of `STATES`. Only "measured" has figures."""
    figures: dict[str, Any] | None = None
    later_contracts: int = 0
    adopted: bool = False

    STATES = ("not_audited", "outdated", "nothing_relevant", "measured")

    @property
    def reached(self) -> bool:
        return self.figures is not None and self.figures["assuming_nothing"] >= self.figures["target"]

    @property
    def headline(self) -> str:
        if self.figures is None:
            return {
                "not_audited": "No sentences have been audited.",
                "outdated": "The search has changed, and recall is being measured again.",
                "nothing_relevant": "The audit met no relevant sentence, so recall cannot be measured.",
            }[self.state]
        if self.figures["complete"]:
            return f"Recall is {lowest(self.figures['value'])}: every sentence was audited."
        bound = f"Recall is at least {lowest(self.figures['assuming_nothing'])} of sentences"
        if self.figures["found"] + self.figures["missed"] < ENOUGH_TO_ESTIMATE:
            return f"{bound}; the audit met too few clauses to say more."
        return f"{bound}, and probably about {lowest(self.figures['value'])}."

    @property
    def text(self) -> str:
        figures, said = self.figures, [self.headline]
        if figures is None:
            return self.headline
        if figures["contradicted"]:
            said.append("A missed sentence scored too low for the usual assumption, so these figures do without it.")
        elif not figures["complete"]:
            said.append(f"If misses thin out as scores fall, it is at least {lowest(figures['low'])}.")
        said.append(
            f"Of {figures['audited']:,} audited sentences in {figures['contracts']:,} "
            f"contract{pluralize(figures['contracts'])}, the search had found {figures['found']:,} relevant "
            f"one{pluralize(figures['found'])} and missed {figures['missed']:,}."
        )
        if figures["known"]:
            said.append(f"What people had marked before the audit counts as found ({figures['known']:,}).")
        if figures["unanswered"]:
            said.append(f"{figures['unanswered']:,} more had no agreed answer.")
        if count := self.later_contracts:
            said.append(f"This does not cover {count:,} contract{pluralize(count)} added since.")
        return " ".join(said)

    def options(self, pace: Pace) -> dict[str, list[dict[str, Any]]]:
        """More work that is on offer, with its hours."""
        figures = self.figures or {"outlook": [], "cutoffs": {}}
        return {
            "more_audit": [row | {"hours": pace.audit_hours(row["sentences"])} for row in figures["outlook"]],
            "lower_cutoffs": [
                row | {"choice": choice, "hours": pace.reading_hours(row["sentences"])}
                for choice, row in sorted(figures["cutoffs"].items(), reverse=True)
            ],
        }


def statements_of(project: Project, topics: Sequence[Label]) -> list[Statement]:
    """Say what the sentence audit shows for each topic."""
    stored = {row.topic_id: row for row in RecallStatement.objects.filter(topic__in=topics)}
    if not stored:
        return [Statement(topic, "not_audited") for topic in topics]
    last = project.recall_rounds.filter(state=RoundState.COUNTED).aggregate(last=Max("pk", default=0))["last"]
    read, bases = project.documents.filter(state=DocumentState.READ), bases_of(project)
    later = read.count() - read.filter(text__recall_exposure__joined__lte=last).count()

    def statement(topic: Label) -> Statement:
        if (row := stored.get(topic.pk)) is None:
            return Statement(topic, "not_audited")
        if row.basis != bases.get(topic.pk):
            return Statement(topic, "outdated")
        if not any(row.figures[part] for part in ("found", "missed", "known")):
            return Statement(topic, "nothing_relevant")
        return Statement(topic, "measured", row.figures, later, adopted=row.basis[2] is not None)

    return [statement(topic) for topic in topics]
