"""What the due-diligence report says, for its pages, its endpoints and its workbook."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.db import models
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from annotation.labelling.labels import topics_of
from annotation.models import Document, DocumentState, Label, Project
from diligence.recall.statements import Statement, statements_of
from training.models.clauses import ClauseSearch, Decision, StoredClause
from training.models.screen import ScreenMode
from training.screen.services import modes_of

SCREEN_NOTES: dict[str, str] = {
    ScreenMode.AHEAD: "Passages that a language model judged irrelevant are left out.",
    ScreenMode.ALONE: "A language model chose the passages, wherever it gave a usable answer.",
}


class Finding(models.TextChoices):
    FOUND = "found", "Found"
    NONE = "none", "None found"
    UNREAD = "unread", "Not yet read"
    UNREADABLE = "unreadable", "Could not be read"


@dataclass
class ReportCell:
    topic: Label
    finding: Finding
    passages: list[dict[str, Any]] = field(default_factory=list)
    rejected: int = 0

    @property
    def pages(self) -> dict[int, dict[str, Any]]:
        """The first passage on each."""
        return dict(sorted({passage["page"]: passage for passage in reversed(self.passages)}.items()))

    @property
    def links(self) -> list[tuple[str, str]]:
        """Each page with its anchor in the contract's view, as text, which templates fill in many times faster."""
        return [(str(page), f"at-{first['start']}-{first['end']}") for page, first in self.pages.items()]

    @property
    def review(self) -> str:
        said = [f"{self.confirmed} of {len(self.passages)} reviewed"] if self.confirmed else []
        return ", ".join(said + ([f"{self.rejected} rejected"] if self.rejected else []))

    @property
    def confirmed(self) -> int:
        return sum(bool(passage["decision"]) for passage in self.passages)


@dataclass
class ReportRow:
    id: int
    name: str
    note: str
    """Why the contract, or a part of it, could not be read."""
    cells: list[ReportCell]


@dataclass
class TopicSummary:
    topic: Label
    contracts: dict[str, int]
    """By finding."""
    statement: Statement
    screen: str


class Report:
    """Of the project's topics, or of one of them; optionally only contracts with a finding or words in their name."""

    def __init__(self, project: Project, *, topic: Label | None = None, finding: str = "", name: str = "") -> None:
        self.project, self.finding, self.name = project, finding, name.strip()
        self.all_topics = topics_of(project)
        self.topics = [one for one in self.all_topics if topic in (None, one)]

    @cached_property
    def _searched_for(self) -> dict[int | None, set[int]]:
        """By the id of the search settings."""
        used = ClauseSearch.objects.filter(search_settings=OuterRef("pk"))
        all_settings = self.project.search_settings.filter(Exists(used)).values_list("pk", "columns")
        return defaultdict(set, {pk: {column[0] for column in columns} for pk, columns in all_settings})

    def _searched(self, topics: Sequence[Label]) -> Q:
        wanted = {topic.pk for topic in topics}
        return Q(
            clause_search__search_settings__in=[
                pk for pk, covered in self._searched_for.items() if pk and wanted <= covered
            ]
        )

    def contracts(self) -> QuerySet[Document]:
        """Of several topics, "found" means any of them and "none" all."""
        found = Exists(StoredClause.objects.filter(document=OuterRef("pk"), topic__in=self.topics, relevant=True))
        failed, documents = Q(state=DocumentState.FAILED), self.project.documents.contracts()
        if self.finding:
            tests: dict[str, Any] = {
                Finding.FOUND: found,
                Finding.NONE: self._searched(self.topics) & ~found,
                Finding.UNREAD: ~self._searched(self.topics) & ~failed & (~found if len(self.topics) == 1 else Q()),
                Finding.UNREADABLE: failed,
            }
            documents = documents.filter(tests[self.finding])
        return (documents.filter(name__icontains=self.name) if self.name else documents).order_by("pk")

    def passages(self, *, rejected: bool = False) -> QuerySet[StoredClause]:
        clauses = self.project.clauses.filter(topic__in=self.topics, relevant=not rejected)
        if rejected:
            clauses = clauses.filter(decision=Decision.REJECTED)
        if self.finding or self.name:
            clauses = clauses.filter(document__in=self.contracts().values("pk"))
        return clauses.order_by("document_id", "start", "topic_id")

    def rows(self, documents: Iterable[int]) -> list[ReportRow]:
        ids = list(documents)
        held: dict[tuple[int, int], list[Any]] = defaultdict(list)
        listed = Q(relevant=True) | Q(decision=Decision.REJECTED)
        clauses = StoredClause.objects.filter(listed, document__in=ids).order_by("start")
        for clause in clauses.values("document", "topic", "start", "end", "page", "relevant", "decision"):
            held[clause["document"], clause["topic"]].append(clause)
        columns = ("pk", "name", "state", "error", "text__warnings", "clause_search__search_settings")
        rows = []
        for pk, name, state, error, warnings, search_settings in Document.objects.filter(pk__in=ids).values_list(
            *columns
        ):
            cells = []
            for topic in self.topics:
                passages = [clause for clause in held[pk, topic.pk] if clause["relevant"]]
                finding = Finding.FOUND if passages else self._without_passages(topic, state, search_settings)
                cells.append(ReportCell(topic, finding, passages, len(held[pk, topic.pk]) - len(passages)))
            rows.append(ReportRow(pk, name, error or " ".join(warning["message"] for warning in warnings or ()), cells))
        return rows

    def _without_passages(self, topic: Label, state: str, search_settings: int | None) -> Finding:
        if topic.pk in self._searched_for[search_settings]:
            return Finding.NONE
        return Finding.UNREADABLE if state == DocumentState.FAILED else Finding.UNREAD

    def summary(self) -> list[TopicSummary]:
        """Of all the project's contracts, whatever the filters."""
        documents = self.project.documents.contracts().order_by()
        relevant = StoredClause.objects.filter(relevant=True).order_by()
        groups = list(documents.values_list("state", "clause_search__search_settings").annotate(Count("pk")))
        distinct = Count("document", distinct=True)
        found = dict(relevant.filter(topic__in=self.topics).values_list("topic").annotate(distinct))
        # A reviewer may add a passage to a contract that has not been searched for its topic.
        unsearched = relevant.filter(document__in=documents.exclude(self._searched(self.topics)).values("pk"))
        early = list(unsearched.values_list("topic", "document__clause_search__search_settings").annotate(distinct))
        modes, summaries = modes_of(self.project), []
        for topic, statement in zip(self.topics, statements_of(self.project, self.topics), strict=True):
            counts = Counter(dict.fromkeys(Finding.values, 0))
            for state, search_settings, count in groups:
                counts[self._without_passages(topic, state, search_settings)] += count
            ahead = sum(
                n
                for pk, search_settings, n in early
                if pk == topic.pk and pk not in self._searched_for[search_settings]
            )
            counts[Finding.FOUND] = found.get(topic.pk, 0)
            counts.subtract({Finding.NONE: counts[Finding.FOUND] - ahead, Finding.UNREAD: ahead})
            summaries.append(
                TopicSummary(topic, dict(counts), statement, SCREEN_NOTES.get(modes.get(topic.pk, ""), ""))
            )
        return summaries


def review_of(decision: str, by: str | None) -> tuple[str, str]:
    """A passage's standing, and who gave it."""
    if not decision:
        return "Not reviewed", ""
    return decision.capitalize(), by or "annotators"
