"""The steps that every kind of tagger takes before and after it is fitted."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from models.tagging.bilstm.calibration import calibrate
from models.tagging.crf_tagger import Calibration, CrfTagger
from models.tagging.examples import validation_groups
from models.tagging.filter_training import fit_filter
from models.tagging.folder import VOCABULARY, Manifest, write_folder
from models.tagging.interface import Example
from models.tagging.metrics import micro_average, score_examples
from models.tagging.model import EntityModel
from models.tagging.sentence_filter import FILTER
from models.text.vocabulary import Vocabulary


class Preparation:
    """The examples, split by group, and the sentence filter that was fitted to them."""

    def __init__(
        self,
        examples: Sequence[Example],
        labels: Sequence[str],
        vocabulary: Vocabulary,
        start: EntityModel | None,
        *,
        validation_share: float,
        filter_recall: float,
    ) -> None:
        self._start = start
        held_groups = validation_groups(examples, validation_share)
        held = np.array([example.group in held_groups for example in examples])
        start_filter = start.sentence_filter if start and set(start.labels) & set(labels) else None
        self.filter, relevance = fit_filter(examples, labels, vocabulary, recall=filter_recall, start=start_filter)
        self.training, self.validation = list(compress(examples, ~held)), list(compress(examples, held))
        self.training_relevance = relevance[~held]
        # The filter has seen the validation sentences by now, so its cross-validated verdicts stand in for it.
        self._passed = relevance >= self.filter.threshold
        self._bearing = np.array([bool(example.spans) for example in examples])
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
