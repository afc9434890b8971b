"""Labelled texts as they come out of a file of any format. Nothing in this package needs Django."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from models.text.spans import Span

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class FormatError(ValueError):
    """Something is wrong with one entry of a file. Whoever catches it knows the line."""


class Given(NamedTuple):
    """One person's spans on a text, in order."""

    spans: Sequence[Span]
    annotator: str = ""
    prefilled: bool = False
    prefill_kept: bool | None = None
    independent: bool = True
    seconds: float | None = None
    at: str = ""
    """When it was given, in a form that sorts."""
    weak: bool = False
    looked_for: Collection[str] | None = None
    topics: Collection[str] | None = None
    """Set if it is an answer about topics, which says nothing of entities."""


class LabelledText(NamedTuple):
    line: str
    """Where it stands, for messages."""
    text: str
    answers: Sequence[Given]
    """Empty if it was skipped or never labelled."""
    document: str = ""
    start: int | None = None
    """Set for a text that is already one sentence of its document."""
    tokenized: bool = False
    """Its words were given one by one, and are joined by single spaces."""

    @property
    def about_topics(self) -> bool:
        return any(answer.topics is not None for answer in self.answers)


class TextPlace(NamedTuple):
    """A text, and which of its repeats in a file this is."""

    text: str
    repeat: int


def line_of(file: str, line: int) -> str:
    return f"{file}, line {line}"


def places_of(texts: Iterable[LabelledText]) -> Iterator[tuple[TextPlace, LabelledText]]:
    """Rows with one text are about the same place, unless it is one annotator who repeats it."""
    seen: Counter[tuple[str, str, bool]] = Counter()
    for text in texts:
        keys = [(text.text, answer.annotator, text.about_topics) for answer in text.answers]
        repeat = max((seen[key] for key in keys), default=0)
        for key in keys:
            seen[key] = repeat + 1
        yield TextPlace(text.text, repeat), text


def by_place(texts: Iterable[LabelledText]) -> Iterator[tuple[TextPlace, Given]]:
    """The answers about entities."""
    return ((place, answer) for place, text in places_of(texts) if not text.about_topics for answer in text.answers)
