"""Sentences that a model carries with it and practises whenever it is trained further, so that it does not forget."""

import json
from collections.abc import Sequence
from pathlib import Path

from models.folder import read_folder
from models.tagging.interface import Example, TaggerInput
from models.text.spans import Span

REHEARSAL = "rehearsal.json"
WEIGHT = 0.3
"""A project's own labels outweigh these where the two disagree."""


def rehearsal_files(examples: Sequence[Example]) -> dict[str, bytes]:
    rows = [
        (e.sentence.text, e.sentence.offset, e.sentence.document_length, e.sentence.hints, e.spans, sorted(e.unknown))
        for e in examples
    ]
    return {REHEARSAL: json.dumps(rows).encode()} if rows else {}


def read_rehearsal(folder: Path, labels: Sequence[str]) -> list[Example]:
    """The model's sentences, for training on `labels`. Nobody has looked in them for a label that is new."""
    manifest, files = read_folder(folder)
    added = frozenset(labels) - frozenset(manifest.labels)
    examples = []
    for text, offset, length, hints, spans, unknown in json.loads(files.get(REHEARSAL, "[]")):
        sentence = TaggerInput(text, offset, length, tuple(map(Span._make, hints)))
        kept = tuple(span for span in map(Span._make, spans) if span.label in labels)
        examples.append(Example(sentence, kept, REHEARSAL, added.union(unknown), WEIGHT))
    return examples
