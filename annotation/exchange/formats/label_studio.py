"""Label Studio's exports: JSON, JSON-MIN, CSV and the old shape with `completions`."""

import math
import re
from collections.abc import Iterator
from typing import Any

from annotation.exchange.formats.marks import Mark, checked_spans, checked_text
from annotation.exchange.formats.texts import FormatError, Given

Json = dict[str, Any]

_FILE_ADDRESS = re.compile(
    r"(?:/data/|upload/|/tasks/\d+/|(?:https?|s3|gs|azure-blob|file)://)[^\n]*\.\w{2,5}(?:\?\S*)?"
)


def _objects(value: Any, what: str) -> list[Json]:
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise FormatError(f"“{what}” is not a list of objects.")
    return value


def _id_of(person: Any) -> Any:
    return person.get("id") if isinstance(person, dict) else person


def _name_of(person: Any) -> str:
    if isinstance(person, dict):
        person = person.get("email") or person.get("id")
    name = "" if person is None else str(person).removesuffix(".0")
    return f"user {name}" if name.isdigit() else name


def is_independent(annotation: Json) -> bool:
    """Label Studio lets anyone edit a colleague's annotation, or start from a copy of it."""
    editor, author = _id_of(annotation.get("updated_by")), _id_of(annotation.get("completed_by"))
    return not annotation.get("parent_annotation") and (None in (editor, author) or str(editor) == str(author))


def _seconds(row: Json) -> float | None:
    seconds = row.get("lead_time")
    return seconds if isinstance(seconds, int | float) and 0 <= seconds < math.inf else None


def _span_items(result: Any) -> list[Json]:
    """Relations, choices and the like are about other things."""
    items = _objects(result or [], "result")
    for kind in (str(item.get("type")) for item in items):
        if kind.endswith("labels") and kind != "labels":
            raise FormatError(f"Its marks are of the type “{kind[:40]}”. Only marks on plain text can be imported.")
    return [item for item in items if item.get("type") == "labels" or _has_labels(item.get("value"))]


def _has_labels(value: Any) -> bool:
    return isinstance(value, dict) and "labels" in value and "start" in value


def _marks(values: list[Any]) -> Iterator[Mark]:
    for value in values:
        if not isinstance(value, dict) or not isinstance(value.get("labels"), list):
            raise FormatError("A span has no list of “labels”.")
        yield from (Mark(value.get("start"), value.get("end"), label, value.get("text")) for label in value["labels"])


def _text_in(data: Json, targets: set[str], marks: list[Mark]) -> str:
    """A result names the tag that showed the text, which need not be the name of its key in the data."""
    if len(targets) > 1:
        raise FormatError(f"The spans lie on several texts ({', '.join(sorted(targets))}). Export one at a time.")
    texts = {key: value for key, value in data.items() if isinstance(value, str)}
    named = [texts[key] for key in (*targets, "text") if key in texts]
    quotes = [mark.quoted for mark in marks if isinstance(mark.quoted, str)]
    fitting = (text for text in texts.values() if quotes and all(quote in text for quote in quotes))
    text = checked_text(next(iter(named), None) or next(fitting, None) or _only_prose(texts), "The task's “text”")
    if _FILE_ADDRESS.fullmatch(text):
        raise FormatError(
            "The export holds the addresses of files, not their texts. Put each file's text in its task, under “text”."
        )
    return text


def _only_prose(texts: dict[str, str]) -> str | None:
    prose = [text for text in texts.values() if len(texts) == 1 or " " in text]
    return prose[0] if len(prose) == 1 else None


def _topics_asked(data: Json) -> list[str]:
    """In a task of ours."""
    choices = data.get("topics") if "key" in data and isinstance(data.get("topics"), list) else None
    return [checked_text(choice.get("alias"), "A topic") for choice in choices or () if isinstance(choice, dict)]


def _ticked(annotation: Json, asked: list[str]) -> list[str]:
    values = [item.get("value") for item in _objects(annotation.get("result") or [], "result")]
    lists = [value["choices"] for value in values if isinstance(value, dict) and isinstance(value.get("choices"), list)]
    return [name for name in asked if any(name in ticked for ticked in lists)]


def full_task(task: Json) -> tuple[str, list[Given]]:
    annotations = _objects(task.get("annotations") or task.get("completions") or [], "annotations")
    annotations = [one for one in annotations if not (one.get("was_cancelled") or one.get("skipped"))]
    items = [_span_items(annotation.get("result")) for annotation in annotations]
    marks = [list(_marks([item.get("value") for item in own])) for own in items]
    if not annotations:
        return "", []
    targets = {str(item.get("to_name", "text")) for own in items for item in own}
    text = _text_in(task["data"], targets, [mark for own in marks for mark in own])
    answers = {}
    for number, (annotation, own, marked) in enumerate(zip(annotations, items, marks, strict=True), 1):
        name = _name_of(annotation.get("completed_by")) or (f"annotation {number}" if len(annotations) > 1 else "")
        answers[name] = Given(
            checked_spans(text, marked),
            name,
            *_prefill(annotation, own),
            independent=is_independent(annotation),
            seconds=_seconds(annotation),
            at=str(annotation.get("created_at") or ""),
        )
        if asked := _topics_asked(task["data"]):
            answers[name] = answers[name]._replace(spans=[], looked_for=asked, topics=_ticked(annotation, asked))
    return text, list(answers.values())


def _prefill(annotation: Json, items: list[Json]) -> tuple[bool, bool | None]:
    """Whether it started from suggestions, and whether they all stayed as they were."""
    origins = [str(item.get("origin")) for item in items]
    prediction = annotation.get("prediction")
    suggested = _span_items(prediction["result"]) if isinstance(prediction, dict) and "result" in prediction else None
    started = annotation.get("parent_prediction") if suggested is None else suggested
    if not (started or any(origin.startswith("prediction") for origin in origins)):
        return False, None
    return True, set(origins) == {"prediction"} and (suggested is None or len(suggested) == len(items))


def _span_lists(row: Json) -> list[list[Any]]:
    return [values for values in row.values() if isinstance(values, list) and values and _has_labels(values[0])]


def is_minimal(row: Json) -> bool:
    return "annotation_id" in row or bool(_span_lists(row))


def minimal_row(row: Json) -> tuple[str, list[Given]]:
    """JSON-MIN has a row for each annotation, with the spans under the name of the tag that made them."""
    if "key" in row and row.get("topics"):
        return "", []  # one of our tasks about topics, in a format that loses which of them were asked
    marks = [mark for values in _span_lists(row) for mark in _marks(values)]
    text = _text_in(row, set(), marks)
    spans = checked_spans(text, marks)
    return text, [
        Given(spans, _name_of(row.get("annotator")), seconds=_seconds(row), at=str(row.get("created_at", "")))
    ]
