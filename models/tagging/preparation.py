"""The steps that every kind of tagger takes before and after it is fitted."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from models.folder import VOCABULARY, Manifest, write_folder
from models.tagging.bilstm.calibration import calibrate
from models.tagging.crf_tagger import Calibration, CrfTagger
from models.tagging.examples import usable_examples, validation_groups
from models.tagging.filter_training import fit_filter
from models.tagging.metrics import micro_average, score_examples
from models.tagging.model import EntityModel
from models.tagging.run import Run
from models.tagging.sentence_filter import DEFAULTS_FILTER, FILTER, SentenceFilter
from models.text.spans import DEFAULT_LABELS
from models.text.vocabulary import Vocabulary


class Preparation:
    """The examples, split by group, and the sentence filter that was fitted to them."""

    def __init__(self, run: Run, vocabulary: Vocabulary, validation_share: float, filter_recall: float) -> None:
        examples, labels, start = run.examples, run.labels, run.start
        self._start = start
        held_groups = validation_groups(examples, validation_share)
        held = np.array([example.group in held_groups for example in examples])
        start_filter = start.sentence_filter if start and set(start.labels) & set(labels) else None
        self.filter, relevance = fit_filter(examples, labels, vocabulary, recall=filter_recall, start=start_filter)
        self._defaults_filter = _fit_defaults_filter(run, vocabulary, filter_recall)
        self.training, self.validation = list(compress(examples, ~held)), list(compress(examples, held))
        self.training_relevance = relevance[~held]
        # The filter has seen the validation sentences by now, so its cross-validated verdicts stand in for it.
        self._passed = relevance >= self.filter.threshold
        self._bearing = np.array([bool(example.spans) for example in examples])
        self.relevant = list(compress(examples, ~held & (self._passed | self._bearing)))
        """The training sentences on which the tagger can go wrong."""
        self._verdicts = list(zip(self.validation, self._passed[held], strict=True))
        self.watched = [example for example, passes in self._verdicts if passes or example.spans]

    def finish(
        self,
        folder: Path,
        manifest: Manifest,
        files: dict[str, bytes],
        tagger: CrfTagger,
        known: dict[str, Calibration],
    ) -> dict[str, Any]:
        """Calibrate the tagger, write the folder and return the part of the report that all kinds share.

        `known` holds the calibrations to start from.
        """
        sentences = [e.sentence if passes else replace(e.sentence, text="") for e, passes in self._verdicts]
        predictions = EntityModel(manifest.name, self.filter, tagger).predict(sentences, filtered=False)
        for label in manifest.labels:
            manifest.tagger["calibration"][label] = calibrate(
                label, self.validation, predictions, known.get(label, Calibration())
            )
        words = self.filter.vocabulary.words
        if self._defaults_filter:
            files = files | {DEFAULTS_FILTER: self._defaults_filter.to_bytes()}
        write_folder(folder, manifest, files | {FILTER: self.filter.to_bytes(), VOCABULARY: json.dumps(words).encode()})
        scores = score_examples(self.validation, predictions)
        return {
            "name": manifest.name,
            "labels": manifest.labels,
            "start_from": self._start.name if self._start else None,
            "examples": {"training": len(self.training), "validation": len(self.validation)},
            "vocabulary": len(words),
            "validation": {label: score.as_dict() for label, score in scores.items()},
            "validation_f1": micro_average(scores).f1 if scores else None,
            "filter": {
                "threshold": self.filter.threshold,
                "recall": float(self._passed[self._bearing].mean()) if self._bearing.any() else None,
                "passed": float(self._passed.mean()),
            },
        }


def _fit_defaults_filter(run: Run, vocabulary: Vocabulary, recall: float) -> SentenceFilter | None:
    """The filter as it would be without the project's own labels.

    Those let through kinds of sentence in which the inherited tagger never learnt to leave the default labels alone.
    """
    labels = [label for label in run.labels if label in DEFAULT_LABELS]
    if not run.start or len(labels) == len(run.labels) or not set(labels) & set(run.start.labels):
        return None
    start = run.start.defaults_filter or run.start.sentence_filter
    return fit_filter(usable_examples(run.examples, labels), labels, vocabulary, recall=recall, start=start)[0]


@contextmanager
def reproducible(seed: int, threads: int) -> Iterator[None]:
    """Fix the seed and the number of threads, and give the caller's back afterwards."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with threadpool_limits(threads), torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(before)
