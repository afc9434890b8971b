"""Checks the spans that a JSON file gives for a text."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from annotation.exchange.formats.texts import UNSTORABLE, FormatError
from annotation.labelling.spans import trimmed
from models.text.spans import Span

# Label Studio writes a line break in a quoted span as a backslash and a letter.
_BREAKS = re.compile(r"\\[nr]|\s")
_WHOLE_NUMBER = re.compile(r"\d{1,10}(?:\.0)?")


class Mark(NamedTuple):
    start: Any
    end: Any
    label: Any
    quoted: Any = None


def checked_text(value: Any, what: str) -> str:
    if not isinstance(value, str):
        raise FormatError(f"{what} is missing, or is not text.")
    if UNSTORABLE.search(value):
        raise FormatError(f"{what} holds a null or half of an emoji, which cannot be stored.")
    return value


def _offset(value: Any) -> int:
    if not _WHOLE_NUMBER.fullmatch(str(value)):
        raise FormatError(f"A span's start and end must be whole numbers from 0, not {str(value)[:20]}.")
    return int(float(value))


def _misquoted(text: str, marks: Iterable[Mark]) -> Mark | None:
    quoted = (mark for mark in marks if isinstance(mark.quoted, str) and mark.quoted)
    return next((m for m in quoted if _BREAKS.sub("", m.quoted) != _BREAKS.sub("", text[m.start : m.end])), None)


def _from_utf16(text: str, marks: list[Mark]) -> list[Mark]:
    """Some browser tools count an emoji as two characters."""
    places = [place for place, letter in enumerate(text) for _ in range(1 + (letter > "\uffff"))] + [len(text)]
    if any(max(mark.start, mark.end) >= len(places) for mark in marks):
        return marks
    return [mark._replace(start=places[mark.start], end=places[mark.end]) for mark in marks]


def checked_spans(text: str, given: Iterable[Mark]) -> list[Span]:
    """Ordered and trimmed. They may overlap. A quotation that is garbled, and so nowhere in the text, is ignored."""
    marks = [mark._replace(start=_offset(mark.start), end=_offset(mark.end)) for mark in given]
    wrong = _misquoted(text, marks)
    if wrong and not _misquoted(text, recounted := _from_utf16(text, marks)):
        marks, wrong = recounted, None
    spans = set()
    for start, end, label, _ in marks:
        if not start < end <= len(text):
            raise FormatError(f"The span from {start} to {end} does not lie in its text of {len(text)} characters.")
        spans.add(trimmed(text, Span(start, end, checked_text(label, "A span's label"))))
    if wrong and (wrong := _misquoted(text, (m for m in marks if isinstance(m.quoted, str) and m.quoted in text))):
        found = text[wrong.start : wrong.end]
        raise FormatError(f"A span quotes “{wrong.quoted[:60]}”, but its offsets point at “{found[:60]}”.")
    return sorted(span for span in spans if span.start < span.end)
