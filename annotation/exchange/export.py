"""Writes each sentence's settled answer, one piece at a time."""

import json
from collections.abc import Callable, Iterator

from annotation.labelling.truth import BY_PEOPLE, Truth, truths
from annotation.models import Origin, Project
from models.text.bio import spans_to_bio
from models.text.tokens import tokenize


def _words_and_tags(truth: Truth) -> tuple[list[str], list[str]]:
    tokens = tokenize(truth.sentence.text)
    return [truth.sentence.text[start:end] for start, end in tokens], spans_to_bio(tokens, truth.spans)


def _conll(truth: Truth, document: str) -> str:
    return "".join(f"{word}\t{tag}\n" for word, tag in zip(*_words_and_tags(truth), strict=True)) + "\n"


def _json_line(truth: Truth, document: str) -> str:
    words, tags = _words_and_tags(truth)
    row = {
        "document": document,
        "start": truth.sentence.offset,
        "text": truth.sentence.text,
        "spans": [{"start": span.start, "end": span.end, "label": span.label} for span in truth.spans],
        "tokens": words,
        "ner_tags": tags,
        "origin": truth.origin,
        "unknown": sorted(truth.unknown),
    }
    return json.dumps(row) + "\n"


WRITERS: dict[str, Callable[[Truth, str], str]] = {"conll": _conll, "jsonl": _json_line}


def labels_export(project: Project, format: str, *, weak: bool = False) -> Iterator[str]:
    names = dict(project.documents.values_list("pk", "name"))
    for truth in truths(project, origins=(*BY_PEOPLE, Origin.WEAK) if weak else BY_PEOPLE):
        yield WRITERS[format](truth, names[truth.document_id])
