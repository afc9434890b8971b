"""Label Studio's `result` lists, to and from spans. Label Studio checks none of what it stores."""

import unicodedata
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

from annotation.errors import RefusedError
from annotation.labelling.spans import overlaps_in, trimmed
from models.text.spans import Span

CONTROL = "label"
TOPIC_CONTROL = "topics"
TARGET = "text"


class ResultError(RefusedError):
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


def result_from_topics(relevant: Collection[str]) -> list[dict[str, Any]]:
    ticked = {"from_name": TOPIC_CONTROL, "to_name": TARGET, "type": "choices", "value": {"choices": sorted(relevant)}}
    return [ticked] if relevant else []


def spans_given(text: str, given: Iterable[Any], labels: Collection[str]) -> list[Span]:
    """Check the marks that a reviewer or a program sent, each as `[start, end, label]` or an object with those keys."""
    return apart({checked_span(text, _span_given(one), labels) for one in given})


def _span_given(given: Any) -> Span:
    match given:
        case [int(start), int(end), str(label)] | {"start": int(start), "end": int(end), "label": str(label)}:
            return Span(start, end, label)
    raise ResultError("Each mark must be given as [start, end, label].")


def spans_salvaged(text: str, raw: Any, labels: Collection[str], *, start: int) -> list[Span]:
    """The marks of an answer that was set aside, as far as they can be placed. They may overlap.

    An import keeps them as spans in the document, in which the sentence begins at `start`.
    """
    spans = set()
    for item in raw if isinstance(raw, list) else ():
        with suppress(ResultError):
            if isinstance(item, dict):
                spans.add(_span(text, item, labels))
            else:
                span = _span_given(item).shifted(-start)
                spans.add(checked_span(text, Span(max(span.start, 0), min(span.end, len(text)), span.label), labels))
    return sorted(spans)


def spans_from_result(text: str, result: Any, labels: Collection[str]) -> list[Span]:
    """Read the spans in a Label Studio result. Only offsets are trusted: the stored text garbles line breaks."""
    if not isinstance(result, list) or not all(isinstance(item, dict) for item in result):
        raise ResultError("The result is not a list of marks.")
    # The editor lets people draw relations between marks. They say nothing against the marks themselves.
    return apart({_span(text, item, labels) for item in result if item.get("type") != "relation"})


def topics_from_result(result: Any, offered: Collection[str]) -> set[str]:
    match result:
        case []:
            return set()
        case [{"type": "choices", "value": {"choices": [*ticked]}}]:
            if all(isinstance(name, str) and name in offered for name in ticked):
                return set(ticked)
            raise ResultError("A topic was ticked that the task did not ask about.")
    raise ResultError("The task asked about topics, and the result is not a list of them.")


def apart(spans: Iterable[Span]) -> list[Span]:
    ordered = sorted(spans)
    if clash := overlaps_in(ordered):
        raise ResultError(f"Two marks overlap ({clash[0].label} and {clash[1].label}).")
    return ordered


def checked_span(text: str, span: Span, labels: Collection[str]) -> Span:
    if span.label not in labels:
        raise ResultError(f"The project has no label {span.label[:60]!r}.")
    if not 0 <= span.start < span.end <= len(text):
        raise ResultError("A mark lies outside the sentence.")
    if text[span.start : span.end].isspace():
        raise ResultError("A mark covers only spaces.")
    return trimmed(text, span)


def _span(text: str, item: dict[str, Any], labels: Collection[str]) -> Span:
    match item:
        case {"to_name": "text", "value": {"start": int(start), "end": int(end), "labels": [str(label)]}}:
            span = checked_span(text, Span(start, end, label), labels)
        case _:
            raise ResultError("A mark lacks its place in the sentence, or does not have exactly one label.")
    # The editor snaps a mark to words, and takes a currency sign for none.
    if span.start and text[span.start].isdigit() and unicodedata.category(text[span.start - 1]) == "Sc":
        return span._replace(start=span.start - 1)
    return span
