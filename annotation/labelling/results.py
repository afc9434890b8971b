"""Label Studio's `result` lists, to and from spans. Label Studio checks none of what it stores."""

import unicodedata
from collections.abc import Collection, Iterable
from itertools import pairwise
from typing import Any

from models.text.spans import Span

CONTROL = "label"
TARGET = "text"


class ResultError(ValueError):
    """The message never quotes the contract."""


def result_from_spans(text: str, spans: Iterable[Span]) -> list[dict[str, Any]]:
    return [
        {
            "id": f"s{span.start}-{span.end}",
            "from_name": CONTROL,
            "to_name": TARGET,
            "type": "labels",
            "value": {
                "start": span.start,
                "end": span.end,
                "text": text[span.start : span.end],
                "labels": [span.label],
            },
        }
        for span in spans
    ]


def spans_from_result(text: str, result: Any, labels: Collection[str]) -> list[Span]:
    """Only the offsets are trusted: the text that Label Studio stores beside them garbles line breaks."""
    if not isinstance(result, list) or not all(isinstance(item, dict) for item in result):
        raise ResultError("The result is not a list of marks.")
    # The editor lets people draw relations between marks. They say nothing against the marks themselves.
    spans = sorted({_span(text, item, labels) for item in result if item.get("type") != "relation"})
    for earlier, later in pairwise(spans):
        if earlier.overlaps(later):
            raise ResultError(f"Two marks overlap ({earlier.label} and {later.label}).")
    return spans


def _span(text: str, item: dict[str, Any], labels: Collection[str]) -> Span:
    match item:
        case {"to_name": "text", "value": {"start": int(start), "end": int(end), "labels": [str(label)]}}:
            pass
        case _:
            raise ResultError("A mark lacks its place in the sentence, or does not have exactly one label.")
    if label not in labels:
        raise ResultError(f"The project has no label {label[:60]!r}.")
    if not 0 <= start < end <= len(text):
        raise ResultError("A mark lies outside the sentence.")
    marked = text[start:end]
    if marked.isspace():
        raise ResultError("A mark covers only spaces.")
    start += len(marked) - len(marked.lstrip())
    end = start + len(marked.strip())
    # The editor snaps a mark to words, and takes a currency sign for none.
    if start and text[start].isdigit() and unicodedata.category(text[start - 1]) == "Sc":
        start -= 1
    return Span(start, end, label)
