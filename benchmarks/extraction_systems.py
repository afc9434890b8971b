"""The systems that the extraction benchmarks compare, and how they are scored."""

import contextlib
import io
import os
import runpy
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.starter.public_data import SETS
from lexiscan.extraction import Extractor
from lexiscan.extraction.extractor import pattern_hits
from lexiscan.reading import Document
from lexiscan.record import Record
from lexiscan.rules import find_spans
from lexiscan.values.dates import parse_date
from lexiscan.values.durations import parse_duration
from lexiscan.values.places import parse_place
from lexiscan.values.text import one_line
from models.tagging.interface import TaggerInput
from models.tagging.model import load_model
from models.text.spans import Span

Row = dict[str, Any]
System = Callable[[Document], list[Span]]

SURE = 0.5
DEFAULT = "Patterns and BiLSTM-CRF"
PATTERNS = "Patterns"
SPACY = "spaCy"
SPACY_LABELS = {"ORG": "PARTY", "PERSON": "PARTY", "DATE": "EDATE", "MONEY": "MONEY", "GPE": "JUR"}


def cpu_time() -> float:
    """Of this process and its children, since OCR may run in one."""
    return time.process_time() + sum(os.times()[2:4])


def load_spacy(name: str) -> Any:
    import spacy

    return spacy.load(name, exclude=["tok2vec", "tagger", "parser", "attribute_ruler", "lemmatizer", "senter"])


def spacy_mentions(entities: Iterable[Any]) -> list[Span]:
    """spaCy knows no roles: any company or person is a party, a length of time a term, and any date the start."""
    return [
        Span(entity.start_char, entity.end_char, "TERM" if label == "EDATE" and parse_duration(entity.text) else label)
        for entity in entities
        if (label := SPACY_LABELS.get(entity.label_))
    ]


def systems(folder: Path, nlp: Any = None) -> dict[str, System]:
    model = load_model(folder)

    def bare(document: Document) -> list[TaggerInput]:
        return [TaggerInput(document.text[start:end], start, len(document.text)) for start, end in document.sentences]

    def filter_then_patterns(document: Document) -> list[Span]:
        sentences = bare(document)
        passed = np.flatnonzero(model.relevance(sentences) >= model.threshold)
        return pattern_hits(
            document, [replace(sentences[n], hints=tuple(find_spans(sentences[n].text))) for n in passed]
        )

    def tagger_alone(document: Document) -> list[Span]:
        sentences = bare(document)
        found = zip(sentences, model.predict(sentences), strict=True)
        return [span.shifted(sentence.offset) for sentence, prediction in found for span in prediction.spans]

    # The default goes first, so that no other system warms a cache for it.
    chosen: dict[str, System] = {
        DEFAULT: Extractor(folder).mentions,
        PATTERNS: Extractor(use_tagger=False).mentions,
        "Filter, then patterns": filter_then_patterns,
        "BiLSTM-CRF, no patterns at all": tagger_alone,
        "BiLSTM-CRF, pattern hits as input": Extractor(folder, use_patterns=False).mentions,
    }
    if nlp:
        chosen[SPACY] = lambda document: spacy_mentions(nlp(document.text).ents)
    return chosen


def unvalidated_record(document: Document, mentions: Sequence[Span]) -> Row:
    """Every party's name and each other label's surest mention, put in the scorer's format and no more."""

    def texts(label: str) -> list[str]:
        sure = [span for span in mentions if span.label == label and span.confidence >= SURE]
        return [one_line(document.text[s.start : s.end]) for s in sorted(sure, key=lambda span: -span.confidence)]

    def first(label: str, parse: Callable[[str], Any], write: Callable[[Any], str]) -> Row | None:
        return next(({"value": write(parsed)} for parsed in map(parse, texts(label)) if parsed), None)

    def day(written: Any) -> str:
        return written.read(None).isoformat()

    return {
        "parties": [{"name": name} for name in dict.fromkeys(text.casefold() for text in texts("PARTY"))],
        "effective_date": first("EDATE", parse_date, day),
        "termination_date": first("TDATE", parse_date, day),
        "term": first("TERM", parse_duration, lambda duration: duration.isoformat()),
        "jurisdiction": first("JUR", parse_place, lambda place: place.name),
    }


def cited_spans(record: Record) -> list[Span]:
    """The mentions that the record's values rest on."""
    singles = [record.effective_date, record.termination_date, record.term, record.jurisdiction]
    values: list[Any] = [*record.parties, *record.amounts, *filter(None, singles)]
    entities = {record.entities[number].start: record.entities[number] for v in values for number in v.mentions}
    return [Span(entity.start, entity.end, entity.label) for entity in entities.values()]


class Scorer:
    """Field F1, by the data's own scoring script. Records are keyed by their document's id."""

    def __init__(self, data: Path, script: Path, split: str = "dev") -> None:
        self._script = runpy.run_path(str(script))
        self.gold = {name: self._script["read_rows"](data / name / f"{split}-fields.jsonl") for name in SETS}
        self.pooled = [row for rows in self.gold.values() for row in rows]

    def _run(self, gold: Sequence[Row], records: dict[str, Row]) -> tuple[float, str]:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            f1 = self._script["score_fields"]([row for row in gold if row["id"] in records], records, True)
        return f1, printed.getvalue()

    def f1(self, records: dict[str, Row], name: str | None = None) -> float:
        """On one set or both, over the documents that have a record."""
        return self._run(self.gold[name] if name else self.pooled, records)[0]

    def summary(self, records: dict[str, Row]) -> str:
        return ", ".join(f"{name or 'pooled'} {self.f1(records, name):.1f}" for name in (*SETS, None))

    def wrong_fields(self, records: dict[str, Row]) -> dict[str, tuple[int, int]]:
        """For each document, how many of its fields are wrong and how many are scored."""
        return {
            row["id"]: (self._run([row], records)[1].count(": want "), len(row) - 1)
            for row in self.pooled
            if row["id"] in records
        }

    def gain(self, records: dict[str, Row], baseline: dict[str, Row]) -> str:
        """The pooled difference in F1, with a paired bootstrap interval over documents."""
        rows = [row for row in self.pooled if row["id"] in records]
        draws = [
            [rows[n] for n in draw] for draw in np.random.default_rng(0).integers(len(rows), size=(500, len(rows)))
        ]
        low, high = np.quantile([self._run(d, records)[0] - self._run(d, baseline)[0] for d in draws], [0.025, 0.975])
        return f"{self.f1(records) - self.f1(baseline):+.1f} (95% interval {low:+.1f} to {high:+.1f})"
