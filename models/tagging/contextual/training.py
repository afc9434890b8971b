"""Train a project's tagger and its sentence filter, and write them as a model folder."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from itertools import compress
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
import safetensors.numpy

from models.encoders.encoder import Encoder
from models.folder import VOCABULARY, Manifest, read_folder, write_folder
from models.tagging.contextual.export import export_network
from models.tagging.contextual.fit import ContextualTrainer
from models.tagging.contextual.inputs import Inputs, read_inputs
from models.tagging.contextual.selection import worth_encoding
from models.tagging.contextual.settings import PRESETS, ContextualSettings
from models.tagging.contextual.tagger import KIND, SMALL, STARTER_PREFIX, TERMS, Ensemble
from models.tagging.contextual.terms import TermTable
from models.tagging.filter_training import fit_filter
from models.tagging.interface import Example, Prediction, Progress
from models.tagging.metrics import score_examples
from models.tagging.preparation import reproducible
from models.tagging.rehearsal import REHEARSAL
from models.tagging.run import Run
from models.tagging.sentence_filter import FILTER, SentenceFilter
from models.text.spans import Span
from models.text.vocabulary import Vocabulary

FOLDS = 3
_ENOUGH_HELD_OUT = 1000
"""Spans, after which further folds would hardly narrow the estimate."""
_FILTER_RECALL = 0.99
_LEAST_MISTAKES = 4
"""A label stays the starter's until the examples show this many mistakes in it. Fewer may be label errors."""
_POOL_WEIGHT = 0.5
_POOL_EMPTY_RATIO = 3
_MOST_POOL = 3
"""Times `pool_words`, where the encoder has read that much already."""


class Learner:
    """Learns the `labels` from some examples, with what a `starter` knows and with an `encoder`, if there are any.

    `languages` are those of the examples. An exception raised by `on_progress` aborts the run.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        labels: Sequence[str],
        *,
        starter: Path | None = None,
        encoder: Encoder | None = None,
        languages: Sequence[str] = ("en",),
        settings: ContextualSettings = PRESETS["default"],
        on_progress: Callable[[Progress], None] | None = None,
    ) -> None:
        self._run = run = Run(examples, labels, starter, on_progress)
        self._starter_folder = starter
        self._encoder = encoder
        self._languages = list(languages)
        self._settings = settings
        speaks = run.start and set(languages) & set(run.start.languages)
        self._trusted = [label for label in labels if run.start and speaks and label in run.start.labels]

        run.tell(0.0, "Training the sentence filter")
        self._filter, self._relevance = self._fit_filter(run.examples)
        self._examples = run.examples
        if encoder:
            chosen = worth_encoding(run.examples, self._relevance, settings.weak_words)
            self._examples = [run.examples[number] for number in chosen]
        self._inputs = self._read(self._examples, (0.02, 0.4))

    def train(
        self, folder: Path, *, name: str, pool: Sequence[Example] = (), checkpoint: Path | None = None
    ) -> dict[str, Any]:
        """Write the model to `folder`, and return a report that can be stored as JSON.

        `pool` holds unlabelled sentences in a fixed random order. The run saves its state in the folder `checkpoint`
        and resumes from there; the caller removes it.
        """
        run, settings = self._run, self._settings
        pool = self._affordable(pool)
        pool_inputs = self._read(pool, (0.4, 0.55)) if pool else None
        known = [*run.examples, *pool] if self._encoder else run.examples
        small_inputs = self._read(known) if self._encoder else self._inputs
        table = _table_of(known, small_inputs)
        files = {TERMS: safetensors.numpy.save({"terms": table.terms})}
        networks = [f"large-{member + 1}" for member in range(settings.members if self._encoder else 0)]
        curves = []
        for member, network in enumerate(networks):
            span = (0.55 + 0.3 * member / len(networks), 0.55 + 0.3 * (member + 1) / len(networks))
            seeded = replace(settings, seed=settings.seed + 1000 * member)
            saving = None if member else checkpoint
            made, curve = self._fit(network, self._examples, self._inputs, table, seeded, span, saving)
            files |= made
            curves.append(curve)
        if pool_inputs:
            taught = Ensemble(files, dict.fromkeys(networks, 1), run.labels).predict(_numbered(pool_inputs, table))
            known = [*run.examples, *map(_taught, pool, taught)]
            self._filter, self._relevance = self._fit_filter(known)
        hasty = replace(settings, epochs=settings.epochs / 3)
        if pool:  # it is to stand in for the encoder on plain text above all
            hasty = replace(hasty, empty_ratio=_POOL_EMPTY_RATIO)
        if networks:
            made, curve = self._fit(SMALL, known, small_inputs, table, hasty, (0.85, 0.98))
        else:
            made, curve = self._fit(SMALL, known, small_inputs, table, settings, (0.1, 0.98), checkpoint)

        run.tell(1.0, "Saving the model")
        inherited = self._inherited()
        described = {"own_terms": table.own, "networks": networks, "trusted": self._trusted, "inherited": inherited}
        self._write(folder, name, described, files | made)
        passed = self._relevance >= self._filter.threshold
        bearing = np.array([bool(example.spans) for example in known])
        return {
            "name": name,
            "labels": list(run.labels),
            "start_from": run.start.name if run.start else None,
            "left_to_the_starter": inherited,
            "encoder": self._encoder and self._encoder.spec.base,
            "revision": self._encoder and self._encoder.spec.revision,
            "languages": self._languages,
            "examples": {"training": len(run.examples), "pool": len(pool)},
            "filter": {
                "threshold": self._filter.threshold,
                "recall": float(passed[bearing].mean()) if bearing.any() else None,
                "passed": float(passed.mean()),
            },
            "settings": asdict(settings),
            "curve": [*curves, curve][0],
            **run.times(),
        }

    def cross_validate(self) -> tuple[list[Example], list[Prediction]]:
        """Return some examples, and for each the prediction of a network that has not seen its group.

        Each of those networks learns briefly and from two thirds of the examples, so their score errs low.
        """
        examples, settings = self._examples, self._settings
        groups = sorted({example.group for example in examples}, key=lambda group: crc32(group.encode()))
        fold_of = {group: number % FOLDS for number, group in enumerate(groups)}
        folds = np.array([fold_of[example.group] for example in examples])
        brief = replace(settings, epochs=settings.epochs / 4)
        held: list[Example] = []
        predictions: list[Prediction] = []
        for fold in range(min(FOLDS, len(groups)) if len(groups) > 1 else 0):
            inside, outside = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            learnt, inputs = [examples[number] for number in inside], self._inputs.select(inside)
            table = _table_of(learnt, inputs)
            files, _ = self._fit("fold", learnt, inputs, table, brief, (1, 1))
            unseen = _numbered(self._inputs.select(outside), table)
            predictions += Ensemble(files, {"fold": 1}, self._run.labels).predict(unseen)
            held += [examples[number] for number in outside]
            if sum(len(example.spans) for example in held) >= _ENOUGH_HELD_OUT:
                break
        return held, predictions

    def _read(self, examples: Sequence[Example], encoding: tuple[float, float] | None = None) -> Inputs:
        """With `encoding`, which is this step's part of the progress, the inputs hold the encoder's vectors."""
        run = self._run
        inputs = read_inputs([example.sentence for example in examples], run.labels, run.start, self._trusted)
        if not (self._encoder and encoding):
            return inputs
        tell = self._teller(encoding, "Reading the sentences with the encoder")
        vectors = self._encoder.vectors([example.sentence.text for example in examples], tell)
        return replace(inputs, vectors=np.concatenate(vectors))

    def _teller(self, span: tuple[float, float], message: str) -> Callable[[float], None]:
        return lambda done: self._run.tell(span[0] + (span[1] - span[0]) * done, message)

    def _fit(
        self,
        name: str,
        examples: Sequence[Example],
        inputs: Inputs,
        table: TermTable,
        settings: ContextualSettings,
        span: tuple[float, float],
        checkpoint: Path | None = None,
    ) -> tuple[dict[str, bytes], list[dict[str, Any]]]:
        """Return one network's files and its curve."""
        message = "Estimating the quality" if span[0] == 1 else "Training the tagger"
        with reproducible(settings.seed, 1):
            trainer = ContextualTrainer(examples, _numbered(inputs, table), table, self._run.labels, settings)
            state = trainer.fit(self._teller(span, message), checkpoint)
        return export_network(trainer.network, name), state.curve

    def _fit_filter(self, examples: Sequence[Example]) -> tuple[SentenceFilter, np.ndarray]:
        run = self._run
        start = run.start.sentence_filter if run.start and self._trusted else None
        vocabulary = (start.vocabulary if start else Vocabulary()).extended(run.words())
        return fit_filter(examples, run.labels, vocabulary, recall=_FILTER_RECALL, start=start)

    def _affordable(self, pool: Sequence[Example]) -> list[Example]:
        """The pool's sentences that the encoder has read for sampling, topped up with others that pass the filter."""
        if not (self._encoder and pool):
            return []
        pool = [example for example in pool if example.sentence.text.strip()]
        relevant = self._filter.relevance([example.sentence for example in pool]) >= self._filter.threshold
        pool = list(compress(pool, relevant))
        texts = [example.sentence.text for example in pool]
        words = np.array([len(text.split()) for text in texts])
        wanted = (np.cumsum(words) <= self._settings.pool_words) | self._encoder.has_read(texts)
        chosen = np.flatnonzero(wanted & (np.cumsum(words * wanted) <= _MOST_POOL * self._settings.pool_words))
        return [pool[number] for number in chosen]

    def _inherited(self) -> list[str]:
        """The labels in which the examples have nothing to teach the starter."""
        run = self._run
        if not (run.start and self._trusted):
            return []
        scores = score_examples(run.examples, run.start.predict([example.sentence for example in run.examples]))
        mistakes = {label: score.expected + score.predicted - 2 * score.correct for label, score in scores.items()}
        return [label for label in self._trusted if mistakes.get(label, 0) < _LEAST_MISTAKES]

    def _write(self, folder: Path, name: str, described: dict[str, Any], files: dict[str, bytes]) -> None:
        """The folder carries the encoder and the starter, so that it opens on any machine and in any later release."""
        described |= {"kind": KIND, "languages": self._languages, "encoder": None, "starter": None}
        files |= {FILTER: self._filter.to_bytes(), VOCABULARY: json.dumps(self._filter.vocabulary.words).encode()}
        if self._encoder:
            described["encoder"] = asdict(self._encoder.spec)
            files |= self._encoder.files
        if self._starter_folder:
            manifest, starter_files = read_folder(self._starter_folder)
            described["starter"] = asdict(manifest)
            files |= {STARTER_PREFIX + file: content for file, content in starter_files.items() if file != REHEARSAL}
        write_folder(folder, Manifest(name, list(self._run.labels), described), files)


def _table_of(examples: Sequence[Example], inputs: Inputs) -> TermTable:
    groups = np.unique([example.group for example in examples], return_inverse=True)[1]
    return TermTable.of(inputs.terms, np.repeat(groups, inputs.lengths))


def _numbered(inputs: Inputs, table: TermTable) -> Inputs:
    return replace(inputs, terms=table.numbers(inputs.terms))


def _taught(example: Example, prediction: Prediction) -> Example:
    return replace(example, spans=tuple(Span(*span[:3]) for span in prediction.spans), weight=_POOL_WEIGHT)
