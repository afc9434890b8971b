"""Checks the spans that a JSON file gives for a text."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from annotation.exchange.formats.texts import UNSTORABLE, FormatError
from annotation.labelling.spans import trimmed
from models.text.spans import Span

# Label Studio writes a line break in a quoted span as a backslash and a letter.
_BREAKS = re.compile(r"\\[nr]|\s")
_COUNTED_OTHERWISE = re.compile("\r\n|[\U00010000-\U0010ffff]")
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


def _recounted(text: str, marks: list[Mark], *, utf16: bool, crlf: bool) -> list[Mark]:
    """The marks in code points, if their tool counted an emoji as two characters, or a Windows line end as one."""
    widths = (
        0 if crlf and letter == "\n" and text[place - 1 : place] == "\r" else 1 + (utf16 and letter > "\uffff")
        for place, letter in enumerate(text)
    )
    places = [place for place, width in enumerate(widths) for _ in range(width)] + [len(text)]
    if any(max(mark.start, mark.end) >= len(places) for mark in marks):
        return marks
    return [mark._replace(start=places[mark.start], end=places[mark.end]) for mark in marks]


def _have_quotes(marks: list[Mark]) -> bool:
    return any(isinstance(mark.quoted, str) and mark.quoted for mark in marks)


def _other_counts(marks: list[Mark]) -> list[tuple[bool, bool]]:
    """Whether to try UTF-16 and short line ends. Only a quotation is evidence enough for the first."""
    return [(True, False), (False, True), (True, True)] if _have_quotes(marks) else [(False, True)]


def _fits(text: str, marks: list[Mark]) -> bool:
    """Whether the marks lie on the words that they quote or, if they quote none, on whole words."""
    if _have_quotes(marks):
        return not _misquoted(text, marks)
    cuts_a_word = any(0 < edge < len(text) and text[edge - 1 : edge + 1].isalnum() for m in marks for edge in m[:2])
    return not cuts_a_word and all(len(text[m.start : m.end].strip()) == m.end - m.start for m in marks)


def checked_spans(text: str, given: Iterable[Mark]) -> list[Span]:
    """Ordered and trimmed. They may overlap. A quotation that is garbled, and so nowhere in the text, is ignored."""
    marks = [mark._replace(start=_offset(mark.start), end=_offset(mark.end)) for mark in given]
    if _COUNTED_OTHERWISE.search(text) and not _fits(text, marks):
        ways = (_recounted(text, marks, utf16=utf16, crlf=crlf) for utf16, crlf in _other_counts(marks))
        marks = next((way for way in ways if _fits(text, way)), marks)
    spans = set()
    for start, end, label, _ in marks:
        if not start < end <= len(text):
            raise FormatError(f"The span from {start} to {end} does not lie in its text of {len(text)} characters.")
        spans.add(trimmed(text, Span(start, end, checked_text(label, "A span's label"))))
    if wrong := _misquoted(text, (m for m in marks if isinstance(m.quoted, str) and m.quoted in text)):
        found = text[wrong.start : wrong.end]
        raise FormatError(f"A span quotes “{wrong.quoted[:60]}”, but its offsets point at “{found[:60]}”.")
    return sorted(span for span in spans if span.start < span.end)
