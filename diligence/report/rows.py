"""What the due-diligence report says, for its pages, its endpoints and its files."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import and_, or_

from django.db.models import Q, QuerySet

from annotation.labelling.labels import topics_of
from annotation.models import Document, DocumentState, Label, Project
from diligence.recall.contracts import MissedContracts, missed_contracts
from lexiscan.clauses.provisions import summary_of
from lexiscan.values.language import language_name
from training.clauses.findings import FOUND, REJECTED, TO_CHECK, Finding, findings_of, tallies_of, with_finding
from training.models.clauses import Decision, StoredClause
from training.models.screen import ScreenMode
from training.screen.services import modes_of

SCREEN_NOTES: dict[str, str] = {
    ScreenMode.AHEAD: "Passages that a language model judged irrelevant are left out.",
    ScreenMode.ALONE: "A language model chose the passages, wherever it gave a usable answer.",
}
KEY = (
    "“Confirmed” means that a person has read the passage. “Likely” means that a model gives the contract at least an "
    "even chance of having the clause, and nobody has checked. Only these two count as found. “To check” means that "
    "there is probably no such clause, but a passage is worth a look. “None found” is no proof that there is nothing. "
    "Pages are counted from the first page of the file."
)
ANY_FOUND = "found"
FILTERS = [(ANY_FOUND, "Found: confirmed or likely"), *Finding.choices]
LISTS = {"found": Q(likely=True), "to_check": TO_CHECK, "rejected": REJECTED}
CONTRACTS_AT_ONCE = 500
REMOTE = 0.2
"""A chance that is too small to draw a reader's eye to."""


@dataclass
class ReportCell:
    topic: Label
    finding: Finding
    probability: float | None
    passages: list[StoredClause]
    """Those that count as found, in the contract's order."""
    rejected: int

    @property
    def found(self) -> bool:
        return self.finding in FOUND

    @property
    def pages(self) -> dict[int, StoredClause]:
        """The first passage on each."""
        return dict(sorted({passage.page: passage for passage in reversed(self.passages)}.items()))

    @property
    def links(self) -> list[tuple[str, str]]:
        """Each page with its anchor in the contract's view, as text, which templates fill in many times faster."""
        return [(str(page), f"at-{first.start}-{first.end}") for page, first in self.pages.items()]

    @property
    def confirmed(self) -> int:
        return sum(bool(passage.decision) for passage in self.passages)

    @property
    def says(self) -> str:
        """What the passages say together. An accepted one does not hide what a likely one adds."""
        best_first = sorted(self.passages, key=lambda passage: (not passage.decision, -(passage.probability or 1)))
        said = [(passage.says, passage.decision) for passage in best_first]
        whole = summary_of(self.topic.name, [says for says, _ in said])
        checked = summary_of(self.topic.name, [says for says, decision in said if decision])
        return f"{whole} (partly unchecked)" if self.confirmed and whole != checked else whole

    @property
    def remote(self) -> bool:
        return (self.probability or 0) < REMOTE

    @property
    def verdict(self) -> str:
        """The finding in words, with the model's probability while nobody has checked."""
        unchecked = self.finding in (Finding.LIKELY, Finding.TO_CHECK) and self.probability is not None
        return f"{self.finding.label} ({as_chance(self.probability or 0)})" if unchecked else self.finding.label


@dataclass
class ReportRow:
    id: int
    name: str
    note: str
    """Why the contract, or a part of it, was not searched."""
    cells: list[ReportCell]


@dataclass
class TopicSummary:
    topic: Label
    contracts: dict[str, int]
    """By finding."""
    missed: MissedContracts
    screen: str


class Report:
    """Of the project's topics or some of them; on request only of contracts with a finding or words in their name."""

    def __init__(self, project: Project, *, topics: Collection[Label] = (), finding: str = "", name: str = "") -> None:
        self.project = project
        self.finding = finding
        self.name = name.strip()
        self.all_topics = topics_of(project)
        self.chosen = list(topics)
        self.topics = [topic for topic in self.all_topics if topic in topics or not topics]

    @cached_property
    def contracts(self) -> list[int]:
        """The ids that pass the filters. Of several topics, "none" must hold for all and another finding for any."""
        kept = self.project.documents.contracts().filter(Q(name__icontains=self.name) if self.name else Q())
        if self.finding:
            wanted = FOUND if self.finding == ANY_FOUND else (self.finding,)
            each = [with_finding(self.project, topic, wanted) for topic in self.topics]
            kept = kept.filter(reduce(and_ if self.finding == Finding.NONE else or_, each, Q()))
        return list(kept.order_by("pk").values_list("pk", flat=True))

    @property
    def scope(self) -> str:
        """The filters on contracts, in words."""
        kept = [f"the finding “{dict(FILTERS)[self.finding]}”"] if self.finding else []
        kept += [f"“{self.name}” in the name"] if self.name else []
        return " and ".join(kept)

    def clauses(self) -> QuerySet[StoredClause]:
        """Every stored passage that passes the filters."""
        clauses = StoredClause.objects.filter(topic__in=self.topics)  # naming the project too picks a worse index
        if self.finding:
            return clauses.filter(document__in=self.contracts)
        return clauses.filter(document__name__icontains=self.name) if self.name else clauses

    def passages(self, listed: str = "found") -> QuerySet[StoredClause]:
        """One of the LISTS, in the contracts' order."""
        return self.clauses().filter(LISTS[listed]).order_by("document_id", "topic_id", "start")

    def rows(self, documents: Iterable[int]) -> Iterator[ReportRow]:
        """Make the grid's rows for these contracts."""
        ids = list(documents)
        for first in range(0, len(ids), CONTRACTS_AT_ONCE):
            yield from self._rows(ids[first : first + CONTRACTS_AT_ONCE])

    def _rows(self, ids: list[int]) -> Iterator[ReportRow]:
        answers = findings_of(self.project, self.topics, ids)
        clauses = StoredClause.objects.filter(document__in=ids, topic__in=self.topics)
        rejected = Counter(clauses.filter(decision=Decision.REJECTED).values_list("document", "topic"))
        found = defaultdict(list)
        for clause in clauses.filter(likely=True).prefetch_related("topic").order_by("start"):
            found[clause.document_id, clause.topic_id].append(clause)
        columns = ("pk", "name", "state", "error", "text__warnings", "clause_search__foreign_language")
        for pk, name, *reasons in Document.objects.filter(pk__in=ids).order_by("pk").values_list(*columns):
            cells = [
                ReportCell(topic, *answers[topic.pk][pk], found[pk, topic.pk], rejected[pk, topic.pk])
                for topic in self.topics
            ]
            yield ReportRow(pk, name, _note(*reasons), cells)

    def summary(self) -> list[TopicSummary]:
        """Count each topic's findings in all the project's contracts, whatever the filters."""
        modes, tallies = modes_of(self.project), tallies_of(self.project, self.topics)
        missed = missed_contracts(self.project, self.topics, tallies)
        screens = {pk: SCREEN_NOTES.get(modes.get(pk, ""), "") for pk in tallies}
        return [TopicSummary(one, tallies[one.pk].contracts, missed[one.pk], screens[one.pk]) for one in self.topics]


def _note(state: str, error: str, warnings: list[dict[str, str]] | None, language: str | None) -> str:
    if state == DocumentState.WAITING:
        return "It has not been read yet."
    said = [f"It is in {language_name(language)}, which the search has not learnt."] if language else []
    return error or " ".join(said + [warning["message"] for warning in warnings or ()])


def as_chance(probability: float) -> str:
    """Write a model's probability as a percentage, which is never a certainty."""
    return f"{min(max(int(100 * probability), 1), 99)}%"


def review_of(clause: StoredClause) -> tuple[str, str]:
    """Give a passage's standing in words, and who gave it."""
    if not clause.decision:
        standing = Finding.LIKELY if clause.likely else Finding.TO_CHECK
        return f"{standing.label} ({as_chance(clause.probability or 0)})", ""
    decided = Finding.CONFIRMED if clause.likely else Decision(clause.decision)
    return str(decided.label), clause.decided_by.username if clause.decided_by else "annotators"
