"""Train a sentence filter and a BiLSTM-CRF, and write them as a model folder."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from itertools import chain, compress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from models.tagging.bilstm.calibration import calibrate
from models.tagging.bilstm.checkpoint import Checkpoint, fingerprint
from models.tagging.bilstm.export import export_network
from models.tagging.bilstm.fit import Trainer
from models.tagging.bilstm.start import continued_network, fresh_network
from models.tagging.bilstm.tagger import KIND, BiLstmTagger, Calibration
from models.tagging.examples import usable_examples, validation_groups
from models.tagging.filter_training import fit_filter
from models.tagging.folder import VOCABULARY, Manifest, write_folder
from models.tagging.interface import Example, Progress
from models.tagging.metrics import micro_average, score_examples
from models.tagging.model import EntityModel, load_model
from models.tagging.rehearsal import read_rehearsal, rehearsal_files
from models.tagging.sentence_filter import FILTER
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
    held_groups = validation_groups(examples, settings.validation_share)
    held = np.array([example.group in held_groups for example in examples])
    training, validation = list(compress(examples, ~held)), list(compress(examples, held))

    with _reproducible(settings):
        tell(0.0, "Preparing word vectors")
        words = shared_words(count_groups((example.group, example.sentence.text) for example in examples))
        if start_from:
            network, vocabulary = continued_network(start_from, words, labels, settings)
        else:
            texts = chain((example.sentence.text for example in examples), unlabelled)
            network, vocabulary = fresh_network(words, texts, labels, settings)

        tell(0.04, "Training the sentence filter")
        start_filter = start.sentence_filter if start and set(start.labels) & set(labels) else None
        sentence_filter, relevance = fit_filter(
            examples, labels, vocabulary, recall=settings.filter_recall, start=start_filter
        )
        passed = relevance >= sentence_filter.threshold
        watched = [example for example, passes in zip(validation, passed[held], strict=True) if passes or example.spans]

        inherited = read_rehearsal(start_from, labels) if start_from else []
        schedule, body_rate = _schedule(settings, labels, start)
        trainer = Trainer(network.to(settings.device), vocabulary, labels, schedule, inherited, body_rate)
        saving = None
        if checkpoint:
            run = fingerprint(network, examples, list(labels), replace(settings, device="", checkpoint_seconds=0))
            saving = Checkpoint(checkpoint, run, settings.checkpoint_seconds)
        state = trainer.fit(
            training, relevance[~held], watched, lambda at: tell(0.1 + 0.87 * at.done, at.message), saving
        )

        tell(0.97, "Calibrating")
        files = export_network(network)
        scalings = dict.fromkeys(labels, Calibration())
        tagger = {"kind": KIND, "sizes": asdict(network.sizes), "window": settings.window, "calibration": scalings}
        manifest = Manifest(name, list(labels), tagger)
        model = EntityModel(name, sentence_filter, BiLstmTagger(manifest, files, vocabulary))
        # The filter has seen the validation sentences by now, so its cross-validated verdicts stand in for it.
        sentences = [
            e.sentence if ok else replace(e.sentence, text="") for e, ok in zip(validation, passed[held], strict=True)
        ]
        predictions = model.predict(sentences, filtered=False)
        known = start.tagger.calibration if start and isinstance(start.tagger, BiLstmTagger) else {}
        for label in labels:
            scalings[label] = calibrate(label, validation, predictions, known.get(label, Calibration()))

    tell(1.0, "Saving the model")
    files |= {FILTER: sentence_filter.to_bytes(), VOCABULARY: json.dumps(vocabulary.words).encode()}
    write_folder(folder, manifest, files | rehearsal_files([*inherited, *rehearsal]))
    scores = score_examples(validation, predictions)
    bearing = np.array([bool(example.spans) for example in examples])
    return {
        "name": name,
        "labels": list(labels),
        "start_from": start.name if start else None,
        "settings": json.loads(json.dumps(asdict(replace(settings, sizes=network.sizes)), default=str)),
        "examples": {"training": len(training), "validation": len(validation)},
        "vocabulary": len(vocabulary.words),
        "curve": state.curve,
        "kept_epoch": state.kept_epoch,
        "validation": {label: score.as_dict() for label, score in scores.items()},
        "validation_f1": micro_average(scores).f1 if scores else None,
        "filter": {
            "threshold": sentence_filter.threshold,
            "recall": float(passed[bearing].mean()) if bearing.any() else None,
            "passed": float(passed.mean()),
        },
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
        return settings, settings.new_label_rate
    return replace(settings, epochs=min(settings.epochs, settings.fine_tuning_epochs)), settings.fine_tuning_rate


@contextmanager
def _reproducible(settings: TrainingSettings) -> Iterator[None]:
    """Fix the seed and the number of threads, and give the caller's back afterwards."""
    threads = torch.get_num_threads()
    torch.set_num_threads(settings.threads)
    try:
        with threadpool_limits(settings.threads), torch.random.fork_rng(devices=[]):
            torch.manual_seed(settings.seed)
            yield
    finally:
        torch.set_num_threads(threads)
