"""Writes each sentence's settled answer, one piece at a time."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import pairwise
from typing import Any

from annotation.activity.log import activity_record
from annotation.errors import RefusedError
from annotation.exchange.docbin import docbin_bytes
from annotation.exchange.placing import TOKENIZED, imported_documents
from annotation.exchange.topics import topic_lines
from annotation.labelling.gold.entities import GoldLabel, gold_labels
from annotation.labelling.gold.origins import BY_PEOPLE
from annotation.labelling.results import result_from_spans
from annotation.models import Origin, Project
from annotation.models.activity import Action
from models.text.bio import spans_to_bio
from models.text.tokens import tokenize


@dataclass(frozen=True)
class ExportRow:
    gold: GoldLabel
    document: str
    looked_for: list[str]
    tokenized: bool

    def words_and_tags(self) -> tuple[list[str], list[str]]:
        """Words that came in one by one go out the same. A word is cut where a span ends in it, so none is widened."""
        text, spans = self.gold.sentence.text, self.gold.spans
        edges = sorted({0, len(text), *(edge for span in spans for edge in span[:2])})
        cut = _at_spaces if self.tokenized else tokenize
        tokens = [(first + a, first + b) for first, stop in pairwise(edges) for a, b in cut(text[first:stop])]
        return [text[start:end] for start, end in tokens], spans_to_bio(tokens, spans)

    def about(self) -> dict[str, Any]:
        return {
            "document": self.document,
            "start": self.gold.sentence.offset,
            "text": self.gold.sentence.text,
            "origin": self.gold.origin,
            "looked_for": self.looked_for,
        }


def _at_spaces(text: str) -> list[tuple[int, int]]:
    return [word.span() for word in re.finditer(r"\S+", text)]


def _conll(rows: Iterable[ExportRow]) -> Iterator[str]:
    for row in rows:
        yield "".join(f"{word}\t{tag}\n" for word, tag in zip(*row.words_and_tags(), strict=True)) + "\n"


def _json_lines(rows: Iterable[ExportRow]) -> Iterator[str]:
    for row in rows:
        words, tags = row.words_and_tags()
        text = row.gold.sentence.text
        spans = [{"start": a, "end": b, "label": label, "text": text[a:b]} for a, b, label, *_ in row.gold.spans]
        yield json.dumps(row.about() | {"spans": spans, "tokens": words, "ner_tags": tags}) + "\n"


def _label_studio(rows: Iterable[ExportRow]) -> Iterator[str]:
    yield "["
    for number, row in enumerate(rows):
        result = result_from_spans(row.gold.sentence.text, row.gold.spans)
        yield ("," if number else "") + "\n" + json.dumps({"data": row.about(), "annotations": [{"result": result}]})
    yield "\n]\n"


WRITERS: dict[str, Callable[[Iterable[ExportRow]], Iterator[str]]] = {
    "conll": _conll,
    "jsonl": _json_lines,
    "label-studio": _label_studio,
}
ENDINGS = {"conll": "conll", "jsonl": "jsonl", "label-studio": "json", "docbin": "spacy", "topics": "topics.jsonl"}


def _rows(project: Project, *, weak: bool) -> Iterator[ExportRow]:
    names, labels = dict(project.documents.values_list("pk", "name")), project.label_names()
    imported = imported_documents(project).filter(**{f"text__layout__{TOKENIZED}": True})
    tokenized = set(imported.values_list("pk", flat=True))
    for gold in gold_labels(project, origins=(*BY_PEOPLE, Origin.WEAK, Origin.MODEL) if weak else BY_PEOPLE):
        looked_for = [label for label in labels if label not in gold.unknown]
        yield ExportRow(gold, names[gold.document_id], looked_for, gold.document_id in tokenized)


def labels_export(project: Project, format: str, *, weak: bool = False) -> Iterator[str]:
    return WRITERS[format](_rows(project, weak=weak))


def export_bytes(project: Project, format: str, *, weak: bool = False) -> Iterator[bytes]:
    """Refuses at once, so that no download breaks off."""
    if format not in ENDINGS:
        raise RefusedError(f"The format must be one of {', '.join(ENDINGS)}.")
    if format == "docbin" and not find_spec("spacy"):
        raise RefusedError("A DocBin needs spaCy. Install it with `pip install 'lexiscan[spacy]'`.")
    activity_record(project, Action.EXPORT, f"Exported the labels in the format {format}.")
    if format != "docbin":
        return map(
            str.encode, topic_lines(project) if format == "topics" else labels_export(project, format, weak=weak)
        )
    return iter([docbin_bytes((row.gold.sentence.text, *row.words_and_tags()) for row in _rows(project, weak=weak))])
