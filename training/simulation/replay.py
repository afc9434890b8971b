"""Plays the labelling loop with the product's own strategies and training. Known labels stand in for people."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from models.encoders.store import load_encoder
from models.runtime import Runtime
from models.sampling.query import PoolSentence, QueryContext, cost_of
from models.sampling.strategies import STRATEGIES
from models.sampling.uncertainty import UncertaintyMeter
from models.tagging.contextual.settings import PRESETS, ContextualSettings
from models.tagging.interface import Example
from models.tagging.model import EntityModel, load_model
from training.runs.taggers import POOL_SENTENCES
from training.simulation.scoring import F1, KnownContract, score_model

CHUNK = 20_000


class Point(NamedTuple):
    share: float
    """Of the pool's cost in words, from 0 to 1."""
    f1: F1
    labelled: list[Example]


@dataclass(frozen=True)
class Experiment:
    labels: Mapping[str, str]
    pool: Sequence[PoolSentence]
    answers: Mapping[int, Example]
    """By candidate's id. A strategy sees one only after it has paid for the sentence."""
    test: Sequence[KnownContract]
    starter: Path | None = None
    """With a starter the patterns help too, as they do in the product."""
    batch_size: int = 100
    settings: ContextualSettings = PRESETS["default"]
    encoder: Path | None = None
    languages: Sequence[str] = ("en",)
    runtime: Runtime = field(default_factory=Runtime)

    @cached_property
    def cost(self) -> int:
        return sum(cost_of(candidate.sentence.text) for candidate in self.pool)

    def train(self, examples: Sequence[Example], seed: int) -> EntityModel:
        from models.tagging.contextual.training import Learner

        learner = Learner(
            examples,
            list(self.labels),
            starter=self.starter,
            encoder=load_encoder(self.encoder, self.runtime) if self.encoder else None,
            languages=self.languages,
            settings=replace(self.settings, seed=seed),
        )
        labelled = {example.sentence for example in examples}
        sample = sorted(self.pool, key=lambda candidate: candidate.fingerprint)[:POOL_SENTENCES]
        pool = [
            Example(each.sentence, (), self.answers[each.id].group) for each in sample if each.sentence not in labelled
        ]
        with tempfile.TemporaryDirectory() as folder:
            learner.train(Path(folder), name="simulated", pool=pool)
            return load_model(folder, runtime=self.runtime)

    def score(self, model: EntityModel | None) -> F1:
        return score_model(model, self.test, self.labels, patterns=bool(self.starter)) if model else F1()

    def whole_pool(self, seed: int) -> F1:
        return self.score(self.train(list(self.answers.values()), seed))

    def replay(self, strategy: str, seed: int, budgets: Iterable[float]) -> Iterator[Point]:
        """Yield round zero, then train and yield at each budget. In between, each batch is chosen afresh."""
        model = load_model(self.starter) if self.starter else None
        point = Point(0.0, self.score(model), [])
        yield point
        free, labelled, spent = list(self.pool), list[Example](), 0
        known = frozenset(model.labels if model else ())
        for budget in budgets:
            meter, affordable = UncertaintyMeter(model) if model else None, True
            while affordable:
                asked = [example.sentence.text for example in labelled]
                query = QueryContext(self.labels, labelled, asked, meter, seed=seed << 32 | len(labelled), known=known)
                chunks = (free[first : first + CHUNK] for first in range(0, len(free), CHUNK))
                shown = set()
                for candidate, _ in STRATEGIES[strategy](chunks, query, self.batch_size):
                    if spent + (cost := cost_of(candidate.sentence.text)) > budget * self.cost:
                        break
                    spent += cost
                    labelled.append(self.answers[candidate.id])
                    shown.add(candidate.fingerprint)
                free = [candidate for candidate in free if candidate.fingerprint not in shown]
                affordable = len(shown) == self.batch_size
            if len(labelled) > len(point.labelled):
                model = self.train(labelled, seed)
                point = Point(spent / self.cost, self.score(model), list(labelled))
            yield point
