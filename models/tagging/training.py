"""Train a sentence filter and a BiLSTM-CRF, and write them as a model folder."""

import json
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from typing import Any

from models.tagging.bilstm.checkpoint import Checkpoint, fingerprint
from models.tagging.bilstm.export import export_network
from models.tagging.bilstm.fit import Trainer
from models.tagging.bilstm.start import continued_network, fresh_network
from models.tagging.bilstm.tagger import KIND, BiLstmTagger
from models.tagging.crf_tagger import Calibration
from models.tagging.examples import usable_examples
from models.tagging.folder import Manifest
from models.tagging.interface import Example, Progress
from models.tagging.model import EntityModel, load_model
from models.tagging.preparation import Preparation, reproducible
from models.tagging.rehearsal import read_rehearsal, rehearsal_files
from models.tagging.settings import PRESETS, Sizes, TrainingSettings
from models.text.vocabulary import count_groups, shared_words

__all__ = ["PRESETS", "Sizes", "TrainingSettings", "train_model"]


def train_model(
    examples: Sequence[Example],
    labels: Sequence[str],
    folder: Path,
    *,
    name: str,
    start_from: Path | None = None,
    unlabelled: Iterable[str] = (),
    settings: TrainingSettings = PRESETS["default"],
    on_progress: Callable[[Progress], None] | None = None,
    checkpoint: Path | None = None,
    rehearsal: Sequence[Example] = (),
) -> dict[str, Any]:
    """Write a model to `folder` and return a report that can be stored as JSON.

    `unlabelled` texts improve the word vectors of a model trained from nothing; they add no word to its vocabulary.
    An exception raised by `on_progress` aborts the run, and no model is written. The run saves its state in the folder
    `checkpoint` and resumes from there; the caller removes it. `rehearsal` sentences are stored in the model, word for
    word, and mixed into every run that continues from it: give only text that may be published.
    """
    began, cpu_began = time.perf_counter(), time.process_time()

    def tell(done: float, message: str) -> None:
        if on_progress:
            on_progress(Progress(done, message))

    examples = usable_examples(examples, labels)
    start = load_model(start_from) if start_from else None

    with reproducible(settings.seed, settings.threads):
        tell(0.0, "Preparing word vectors")
        words = shared_words(count_groups((example.group, example.sentence.text) for example in examples))
        if start_from:
            network, vocabulary = continued_network(start_from, words, labels, settings)
        else:
            texts = chain((example.sentence.text for example in examples), unlabelled)
            network, vocabulary = fresh_network(words, texts, labels, settings)

        tell(0.04, "Training the sentence filter")
        data = Preparation(
            examples,
            labels,
            vocabulary,
            start,
            validation_share=settings.validation_share,
            filter_recall=settings.filter_recall,
        )

        inherited = read_rehearsal(start_from, labels) if start_from else []
        schedule, body_rate = _schedule(settings, labels, start)
        trainer = Trainer(network.to(settings.device), vocabulary, labels, schedule, inherited, body_rate)
        saving = None
        if checkpoint:
            run = fingerprint(network, examples, list(labels), replace(settings, device="", checkpoint_seconds=0))
            saving = Checkpoint(checkpoint, run, settings.checkpoint_seconds)
        state = trainer.fit(
            data.training,
            data.training_relevance,
            data.watched,
            lambda at: tell(0.1 + 0.87 * at.done, at.message),
            saving,
        )

        tell(0.97, "Calibrating")
        files = export_network(network)
        scalings = dict.fromkeys(labels, Calibration())
        tagger = {"kind": KIND, "sizes": asdict(network.sizes), "window": settings.window, "calibration": scalings}
        manifest = Manifest(name, list(labels), tagger)
        known = start.tagger.calibration if start and isinstance(start.tagger, BiLstmTagger) else {}
        tell(1.0, "Saving the model")
        files |= rehearsal_files([*inherited, *rehearsal])
        report = data.finish(folder, manifest, files, BiLstmTagger(manifest, files, vocabulary), known)
    return report | {
        "settings": json.loads(json.dumps(asdict(replace(settings, sizes=network.sizes)), default=str)),
        "curve": state.curve,
        "kept_epoch": state.kept_epoch,
        "seconds": time.perf_counter() - began,
        "cpu_seconds": time.process_time() - cpu_began,
    }


def _schedule(
    settings: TrainingSettings, labels: Sequence[str], start: EntityModel | None
) -> tuple[TrainingSettings, float]:
    """The settings and the body's share of the learning rate: the more a model knows already, the gentler they are."""
    if start is None:
        return settings, 1.0
    if set(labels) - set(start.labels):
        return replace(settings, epochs=min(settings.epochs, settings.new_label_epochs)), settings.new_label_rate
    return replace(settings, epochs=min(settings.epochs, settings.fine_tuning_epochs)), settings.fine_tuning_rate
