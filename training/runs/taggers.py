"""Fits the tagger of a training run."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db.models import Exists, F, OuterRef, QuerySet

from annotation.jobs.runner import JobContext
from annotation.models import Annotation, Kind, Outcome, Project, Sentence, Split
from models.encoders.store import load_encoder
from models.tagging.contextual.settings import PRESETS
from models.tagging.interface import Example, Progress, TaggerInput
from models.text.spans import Span
from training.evaluation.out_of_fold import estimate_store
from training.models import Architecture, ModelVersion, TrainingRun
from training.registry.runtime import project_runtime
from training.registry.storage import version_folder
from training.runs.checkpoints import SharedCheckpoint
from training.runs.encoders import NONE, encoder_fetch, languages_of
from training.runs.entities import snapshot_examples

if TYPE_CHECKING:
    from models.tagging.contextual.training import Learner

POOL_SENTENCES = 20_000
GPU_POOL_WORDS = 60_000
PAPER = "paper"


def unlabelled_sentences(project: Project) -> QuerySet[Sentence]:
    """Return the sentences on the training side that nobody has labelled."""
    labelled = Annotation.objects.filter(
        sentence=OuterRef("pk"), kind=Kind.ENTITY, current=True, outcome=Outcome.LABELLED
    )
    return project.sentences.filter(~Exists(labelled), split=Split.TRAINING, text__document__text=F("text"))


class TaggerRun:
    """torch is first imported here, in the worker's child, so CUDA is never touched before a fork."""

    def __init__(self, context: JobContext, training: TrainingRun) -> None:
        self._context = context
        self._training = training
        self._starter = version_folder(None) if training.project.use_starter else None
        self._preset = training.options.get("preset", "default")
        self._seed = training.options.get("seed", 0)
        self._checkpoint: SharedCheckpoint | None = None

    def fit(self, folder: Path) -> dict[str, Any]:
        """Write the model to `folder`, and return the run's report."""
        training = self._training
        self._checkpoint = SharedCheckpoint(self._context, training)
        common: dict[str, Any] = {"name": training.project.slug, "checkpoint": self._checkpoint.folder}
        if self._is_contextual:
            return self._learner.train(folder, pool=self._pool(), **common) | {"device": self._device}
        return self._other_design()(
            self._examples, training.snapshot.labels, folder, on_progress=self._on_progress, **common
        )

    def estimate(self, version: ModelVersion) -> None:
        """Store the version's out-of-fold estimate, if its design is quick enough to make one."""
        if self._is_contextual and not version.estimate:
            self._checkpoint = None
            estimate_store(version, *self._learner.cross_validate())

    @property
    def _is_contextual(self) -> bool:
        return self._training.architecture == Architecture.BILSTM_CRF and self._preset != PAPER

    @cached_property
    def _examples(self) -> list[Example]:
        return snapshot_examples(self._training.snapshot)

    @cached_property
    def _device(self) -> str:
        from models.devices import choose_device

        return choose_device("cuda" if settings.GPU_WORKER else settings.DEVICE)

    @cached_property
    def _learner(self) -> "Learner":
        from models.tagging.contextual.training import Learner

        training = self._training
        chosen = replace(PRESETS[self._preset], seed=self._seed)
        if self._device != "cpu":
            chosen = replace(chosen, pool_words=max(chosen.pool_words, GPU_POOL_WORDS))
        base = training.options.get("encoder", NONE)
        runtime = project_runtime(training.project, self._device)
        return Learner(
            self._examples,
            training.snapshot.labels,
            starter=self._starter,
            encoder=None if base == NONE else load_encoder(encoder_fetch(base), runtime),
            languages=languages_of([example.sentence.text for example in self._examples]),
            settings=chosen,
            on_progress=self._on_progress,
        )

    def _other_design(self) -> Callable[..., dict[str, Any]]:
        if self._training.architecture == Architecture.TRANSFORMER:
            from models.tagging.transformer.training import TransformerSettings, train_transformer

            chosen = TransformerSettings(device=self._device, seed=self._seed)
            return partial(train_transformer, base=self._training.base, filter_from=self._starter, settings=chosen)
        from models.tagging import training as bilstm

        papers = replace(bilstm.PRESETS[PAPER], device=self._device, seed=self._seed)
        return partial(bilstm.train_model, unlabelled=[each.sentence.text for each in self._pool()], settings=papers)

    def _pool(self) -> list[Example]:
        """A sample of the unlabelled sentences, in an order that is random and the same at every run."""
        columns = ("content", "start", "text__length", "hints", "text__document__family")
        rows = unlabelled_sentences(self._training.project).order_by("fingerprint").values_list(*columns)
        examples = {
            text: Example(TaggerInput(text, start, length, tuple(map(Span._make, hints))), (), str(family))
            for text, start, length, hints, family in rows[:POOL_SENTENCES]
        }
        return list(examples.values())

    def _on_progress(self, progress: Progress) -> None:
        if self._checkpoint:
            self._checkpoint.share()
        self._context.report(progress.done, progress.message)
