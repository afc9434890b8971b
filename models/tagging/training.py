"""Train a sentence filter and a BiLSTM-CRF, and write them as a model folder."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from typing import Any

from models.folder import Manifest
from models.runtime import Runtime
from models.tagging.bilstm.checkpoint import Checkpoint, fingerprint
from models.tagging.bilstm.export import export_network
from models.tagging.bilstm.fit import BilstmTrainer
from models.tagging.bilstm.interpolation import copy_weights, interpolate_weights
from models.tagging.bilstm.start import continued_network, fresh_network
from models.tagging.bilstm.tagger import KIND, BiLstmTagger
from models.tagging.crf_tagger import Calibration
from models.tagging.interface import Example, Progress
from models.tagging.model import EntityModel
from models.tagging.preparation import Preparation, reproducible
from models.tagging.rehearsal import read_rehearsal, rehearsal_files
from models.tagging.run import Run
from models.tagging.settings import PRESETS, Sizes, TrainingSettings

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
    run = Run(examples, labels, start_from, on_progress)
    examples, start, tell = run.examples, run.start, run.tell

    with reproducible(settings.seed, settings.threads):
        tell(0.0, "Preparing word vectors")
        if start_from:
            network, vocabulary = continued_network(start_from, run.words(), labels, settings)
        else:
            texts = chain((example.sentence.text for example in examples), unlabelled)
            network, vocabulary = fresh_network(run.words(), texts, labels, settings)

        tell(0.04, "Training the sentence filter")
        data = Preparation(run, vocabulary, settings.validation_share, settings.filter_recall)

        inherited = read_rehearsal(start_from, labels) if start_from else []
        schedule, body_rate = _schedule(settings, labels, start)
        trainer = BilstmTrainer(network.to(settings.device), vocabulary, labels, schedule, inherited, body_rate)
        before = copy_weights(network)
        saving = None
        if checkpoint:
            inputs = fingerprint(network, examples, list(labels), replace(settings, device="", checkpoint_seconds=0))
            saving = Checkpoint(checkpoint, inputs, settings.checkpoint_seconds)
        state = trainer.fit(
            data.training,
            data.training_relevance,
            data.watched,
            lambda at: tell(0.1 + 0.87 * at.done, at.message),
            saving,
        )

        tell(0.97, "Calibrating")
        # A new label is learnt in full, however few its examples are.
        knew_every_label = start and set(labels) <= set(start.labels)
        moved = (
            interpolate_weights(network, before, lambda: trainer.mistakes(data.relevant)) if knew_every_label else 1.0
        )
        files = export_network(network)
        scalings = dict.fromkeys(labels, Calibration())
        tagger = {"kind": KIND, "sizes": asdict(network.sizes), "window": settings.window, "calibration": scalings}
        manifest = Manifest(name, list(labels), tagger)
        known = start.tagger.calibration if start and isinstance(start.tagger, BiLstmTagger) else {}
        tell(1.0, "Saving the model")
        files |= rehearsal_files([*inherited, *rehearsal])
        report = data.finish(folder, manifest, files, BiLstmTagger(manifest, files, vocabulary, Runtime()), known)
    return report | {
        "settings": json.loads(json.dumps(asdict(replace(settings, sizes=network.sizes)), default=str)),
        "curve": state.curve,
        "kept_epoch": state.kept_epoch,
        "share_moved": moved,
        **run.times(),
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
