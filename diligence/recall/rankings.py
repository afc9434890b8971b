"""A project's sentences in one long row, and each topic's ranking of them."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotation.labelling.gold.topics import gold_topics
from annotation.models import Label, Project
from models.estimation.drawing import Floats
from models.recall.design import Ranks, ranks_of, rates_by_rank
from training.clauses.scores import Scores
from training.clauses.screening import answers_in_force, overrule
from training.models.screen import ScreenedPassage, ScreenMode, TopicScreen

LEFT_OUT = -1


def bases_of(project: Project) -> dict[int, list[Any]]:
    """By topic, what decides which sentences are found: the model, the target, an adopted cut-off and the screen."""
    used = TopicScreen.objects.filter(topic__project=project).exclude(mode=ScreenMode.OFF)
    screens = dict(used.values_list("topic_id", "changes"))
    search_settings = project.search_settings.first()
    return {
        topic: [*rest[:3], screens.get(topic)] for topic, *rest in (search_settings.columns if search_settings else ())
    }


@dataclass(frozen=True)
class SentenceRanking:
    """What people had marked relevant comes first, and what they had marked irrelevant is left out."""

    ranks: Ranks
    """For each of the collection's sentences."""
    scores: NDArray[np.float32]
    """By rank."""
    known: int
    cut: int

    def depth_of(self, cutoff: float) -> int:
        return int(np.sum(self.scores >= cutoff))

    def rates(self) -> Floats:
        """Known sentences need no audit for this topic, and keep only the chance that every sentence has."""
        by_rank = rates_by_rank(len(self.scores) - self.known, self.cut - self.known)
        least = by_rank.min(initial=1)
        return np.concatenate([np.full(self.known, least), by_rank, [least]])[self.ranks]


class Collection:
    def __init__(self, project: Project, scores: Scores, among: Container[int] | None = None) -> None:
        self.project, self.topics = project, scores.topics
        self.texts = {text: part for text, _, part in scores.texts() if among is None or text in among}
        ends = np.cumsum([0, *map(len, self.texts.values())]).tolist()
        self.starts, self.size = dict(zip(self.texts, ends, strict=False)), ends[-1]

    @cached_property
    def known(self) -> dict[str, dict[int, bool]]:
        """By topic, the sentences that people had labelled before their contract joined the audit.

        The model may have learned from them. Later labels change nothing here, or the draws' probabilities would
        no longer describe the sentences that remain.
        """
        batches = [gold_topics(self.project, sentence__text__recall_exposure=None)] + [
            gold_topics(self.project, sentence__text__recall_exposure__joined=round, pk__lte=round.last_answer)
            for round in self.project.recall_rounds.all()
        ]
        known: dict[str, dict[int, bool]] = defaultdict(dict)
        for gold in (gold for batch in batches for gold in batch if gold.text_id in self.starts):
            for name in gold.looked_for:
                known[name][self.starts[gold.text_id] + gold.index] = name in gold.relevant
        return known

    def ranking(self, topic: Label, cutoff: float) -> SentenceRanking:
        column = self.topics.index(topic)
        own = np.concatenate([np.zeros(0, np.float32), *(part[:, column] for part in self.texts.values())])
        said = np.full(self.size, np.nan, np.float32)
        for answer in answers_in_force(ScreenedPassage.objects.filter(topic=topic)):
            if (start := self.starts.get(answer[0])) is not None:
                overrule(said[start : start + len(self.texts[answer[0]])], answer)
        places = np.fromiter(self.known[topic.name], np.intp)
        relevant = np.fromiter(self.known[topic.name].values(), bool)
        own[places[relevant]], said[places[relevant]] = np.inf, 1
        kept = np.ones(self.size, bool)
        kept[places[~relevant]] = False
        found = np.where(np.isnan(said), own >= cutoff, said > 0)[kept]
        ranks, by_rank = np.full(self.size, LEFT_OUT), np.empty(len(found), np.float32)
        ranks[kept] = ranks_of(own[kept], found)
        by_rank[ranks[kept]] = own[kept]
        return SentenceRanking(ranks, by_rank, int(relevant.sum()), int(found.sum()))
