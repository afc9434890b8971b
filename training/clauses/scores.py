"""Every sentence's stored score on every topic."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import QuerySet

from annotation.models import DocumentState, Label, Project
from training.clauses.finder import Finder, scores_from
from training.models.clauses import ClauseSearch

SEARCHES_AT_ONCE = 500


def logits_in(blob: bytes | memoryview, topics: int) -> np.ndarray:
    """Read a search's stored logits as sentences by topics."""
    return np.frombuffer(blob, np.float16).reshape(-1 if topics else 0, topics)


@dataclass(frozen=True)
class Scores:
    """By the settings of the last search that began."""

    project: Project
    topics: list[Label]
    models: list[str]
    cutoffs: list[float]
    current: bool
    """False if the topics, their models or their cut-offs have changed since."""
    places: dict[int, tuple[int, list[int]]]
    """For all settings that give the same scores: how many columns they have, and which are these topics'."""

    def _searches(self) -> QuerySet[ClauseSearch]:
        return ClauseSearch.objects.filter(search_settings__in=self.places)

    @property
    def pending(self) -> int:
        return self.project.documents.filter(state=DocumentState.READ).count() - self._searches().count()

    def texts(self, **filters: Any) -> Iterator[tuple[int, int, np.ndarray]]:
        """Each text's id, its document's id, and its scores as sentences by topics. `filters` choose searches."""
        searches, after = self._searches().filter(**filters).order_by("text"), 0
        columns = ("text", "document", "search_settings", "scores__logits")
        while rows := list(searches.filter(text__gt=after).values_list(*columns)[:SEARCHES_AT_ONCE]):
            for text_id, document_id, search_settings, blob in rows:
                width, wanted = self.places[search_settings]
                yield text_id, document_id, scores_from(logits_in(blob, width)[:, wanted])
            after = rows[-1][0]


def scores_of(project: Project) -> Scores:
    """Open a project's stored scores."""
    all_settings = list(project.search_settings.all())
    columns, cutoffs = (all_settings[0].columns, all_settings[0].cutoffs) if all_settings else ([], [])
    keys, places = [column[:2] for column in columns], {}
    for search_settings in all_settings:
        held = [column[:2] for column in search_settings.columns]
        if all(key in held for key in keys):
            places[search_settings.pk] = len(held), [held.index(key) for key in keys]
    topics = project.labels.select_related("details").in_bulk([pk for pk, _ in keys])
    current = columns == Finder.in_force(project).columns
    return Scores(project, [topics[pk] for pk, _ in keys], [model for _, model in keys], cutoffs, current, places)
