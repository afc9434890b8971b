"""Every sentence's stored score on every topic."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import QuerySet

from annotation.models import DocumentState, Label, Project
from training.clauses.finder import Finder, scores_from
from training.models.clauses import ClauseScan

SCANS_AT_ONCE = 500


def logits_in(blob: bytes | memoryview, topics: int) -> np.ndarray:
    return np.frombuffer(blob, np.float16).reshape(-1 if topics else 0, topics)


@dataclass(frozen=True)
class Scores:
    """By the last recipe that a search began."""

    project: Project
    topics: list[Label]
    models: list[str]
    cutoffs: list[float]
    current: bool
    """False if the topics, their models or their cut-offs have changed since."""
    places: dict[int, tuple[int, list[int]]]
    """For each recipe that holds the same scores: how many columns it has, and which of them are these topics'."""

    def _scans(self) -> QuerySet[ClauseScan]:
        return ClauseScan.objects.filter(recipe__in=self.places)

    @property
    def pending(self) -> int:
        return self.project.documents.filter(state=DocumentState.READ).count() - self._scans().count()

    def texts(self, **filters: Any) -> Iterator[tuple[int, int, np.ndarray]]:
        """Each text's id, its document's id, and its scores as sentences by topics. `filters` choose scans."""
        scans, after = self._scans().filter(**filters).order_by("text"), 0
        columns = ("text", "document", "recipe", "scores__logits")
        while rows := list(scans.filter(text__gt=after).values_list(*columns)[:SCANS_AT_ONCE]):
            for text_id, document_id, recipe, blob in rows:
                width, wanted = self.places[recipe]
                yield text_id, document_id, scores_from(logits_in(blob, width)[:, wanted])
            after = rows[-1][0]


def scores_of(project: Project) -> Scores:
    recipes = list(project.clause_recipes.all())
    columns, cutoffs = (recipes[0].columns, recipes[0].cutoffs) if recipes else ([], [])
    keys, places = [column[:2] for column in columns], {}
    for recipe in recipes:
        held = [column[:2] for column in recipe.columns]
        if all(key in held for key in keys):
            places[recipe.pk] = len(held), [held.index(key) for key in keys]
    topics = project.labels.select_related("details").in_bulk([pk for pk, _ in keys])
    current = columns == Finder.in_force(project).columns
    return Scores(project, [topics[pk] for pk, _ in keys], [model for _, model in keys], cutoffs, current, places)
