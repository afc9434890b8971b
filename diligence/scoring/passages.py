"""Scores the clause search against contracts whose passages are marked by topic, as CUAD's are."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from annotation.documents.reading import document_restore
from annotation.errors import RefusedError
from annotation.exchange.formats.files import LabelFile
from annotation.exchange.formats.texts import line_of
from annotation.exchange.known_values import rows_match
from annotation.labelling.labels import label_name, topic_key, topics_of
from annotation.models import Kind, Project, Split
from diligence.scoring.scorecard import LONGEST_TEXT_SHOWN, Scorecard
from lexiscan import reading
from lexiscan.known_values import KnownValues
from lexiscan.record import Clause
from training.clauses.finder import Finder

LEAST_OVERLAP = 0.5
"""A clause is a marked passage if they share this much of all their words."""


class GoldContract(NamedTuple):
    name: str
    text: str
    passages: list[tuple[str, str]]
    """Each a topic, as the file spells it, and its words."""


def _contract(place: str, line: str) -> GoldContract:
    """Raises ValueError for a line of any other shape."""
    try:
        row = json.loads(line)
        text = row["text"]
        spans = row["spans"] if "spans" in row else row["label"]
        marks = [(span["start"], span["end"], span["label"]) if isinstance(span, dict) else span for span in spans]
        if not isinstance(text, str) or not all(0 <= start < end <= len(text) for start, end, _ in marks):
            raise ValueError
        return GoldContract(str(row.get("id", place)), text, [(str(of), text[start:end]) for start, end, of in marks])
    except (KeyError, TypeError, RecursionError) as error:
        raise ValueError from error


def _lines(parts: Sequence[LabelFile]) -> Iterator[tuple[str, str]]:
    for name, content in parts:
        yield from ((line_of(name, at), line) for at, line in enumerate(content.split("\n"), 1) if line.strip())


def marks_topics(project: Project, parts: Sequence[LabelFile]) -> bool:
    """Whether a file's marks are of the project's topics, and of none of its labels."""
    marked: set[str] = set()
    with suppress(ValueError):
        for place, line in _lines(parts):
            marked.update(topic for topic, _ in _contract(place, line).passages)
    topics = {topic_key(topic.name) for topic in topics_of(project)}
    return bool(topics & set(map(topic_key, marked))) and not set(map(label_name, marked)) & set(project.label_names())


@dataclass(frozen=True)
class GoldPassages:
    project: Project
    contracts: list[GoldContract]
    stored: dict[int, int]
    """For a contract that the project holds under the same name, its place in the file and its id."""
    topics: list[str]
    problems: list[str]
    kind = "passages"

    @classmethod
    def of(cls, project: Project, parts: Sequence[LabelFile]) -> "GoldPassages":
        contracts = []
        for place, line in _lines(parts):
            try:
                contracts.append(_contract(place, line))
            except ValueError as error:
                raise RefusedError(f"{place} is not an object with a “text” and “spans” that lie in it.") from error
        rows = [KnownValues(contract.name, at, {}) for at, contract in enumerate(contracts)]
        stored = {row.line: pk for pk, row in rows_match(project, rows, []).items()}
        ours = {topic_key(topic.name): topic.name for topic in topics_of(project)}
        marked = sorted({topic for contract in contracts for topic, _ in contract.passages})
        others = [topic[:60] for topic in marked if topic_key(topic) not in ours]
        problems = [f"These are not among the project's topics: {', '.join(others)}."] if others else []
        return cls(
            project, contracts, stored, sorted({ours[key] for key in map(topic_key, marked) if key in ours}), problems
        )

    def learnt_from(self) -> int:
        """How many of its contracts have answers that the project's clause models learn from."""
        answers = self.project.annotations.filter(kind=Kind.TOPIC, current=True, sentence__split=Split.TRAINING)
        answered = answers.values_list("sentence__text__document", flat=True).order_by().distinct()
        return len(set(self.stored.values()).intersection(answered))

    def score(self, finder: Finder, report: Callable[[float], None]) -> tuple[Scorecard, dict[str, Any]]:
        """Whether each contract has each topic, as the report says it; and figures for the passages themselves."""
        card = Scorecard()
        judged: list[tuple[Clause, bool]] = []
        marked = 0
        for at, contract in enumerate(self.contracts):
            report(at / len(self.contracts))
            card.begin(contract.name)
            clauses = defaultdict(list)
            for clause in self._find(finder, at):
                clauses[clause.topic].append(clause)
            for topic in self.topics:
                expected = [words for of, words in contract.passages if topic_key(of) == topic_key(topic)]
                likely = [clause.text for clause in clauses[topic] if clause.likely]
                missed, wrong = ([] if likely else expected[:1]), ([] if expected else likely[:1])
                card.add(topic, expected=bool(expected), missed=_shortened(missed), wrong=_shortened(wrong))
                judged += _judge(clauses[topic], expected)
                marked += len(expected)
        return card, _passage_figures(judged, marked)

    def _find(self, finder: Finder, at: int) -> list[Clause]:
        if document := self.project.documents.select_related("text").filter(pk=self.stored.get(at, 0)).first():
            return finder.find(document_restore(document))
        try:
            return finder.find(reading.read(self.contracts[at].text.encode(errors="replace"), "text.txt"))
        except reading.ReadError as error:
            self.problems.append(f"{self.contracts[at].name} counts as wholly missed. {error}")
            return []


def _shortened(passages: list[str]) -> list[str]:
    return [passage[:LONGEST_TEXT_SHOWN] for passage in passages]


def _words(text: str) -> set[str]:
    return set(re.sub(r"[.,;:]", "", text.lower()).replace("/", " ").split())


def _judge(clauses: list[Clause], expected: list[str]) -> Iterator[tuple[Clause, bool]]:
    """Best first, each clause claims the most alike passage that is still unclaimed, so that a repeat is wrong."""
    unclaimed = list(map(_words, expected))
    for clause in clauses:
        words = _words(clause.text)
        overlaps = [len(words & passage) / max(1, len(words | passage)) for passage in unclaimed]
        right = max(overlaps, default=0) >= LEAST_OVERLAP
        if right:
            del unclaimed[int(np.argmax(overlaps))]
        yield clause, right


def _passage_figures(judged: list[tuple[Clause, bool]], marked: int) -> dict[str, Any]:
    """The area under the interpolated precision-recall curve, and both figures for `relevant` and for `likely`."""
    ranked = np.array([right for _, right in sorted(judged, key=lambda pair: (-pair[0].score, pair[1]))], bool)
    precisions = (ranked.cumsum() / np.arange(1, len(ranked) + 1))[ranked]
    figures: dict[str, Any] = {"marked": marked, "aupr": _points(np.maximum.accumulate(precisions[::-1]).sum(), marked)}
    for level in ("relevant", "likely"):
        shown = [right for clause, right in judged if getattr(clause, level)]
        figures[level] = {"precision": _points(sum(shown), len(shown)), "recall": _points(sum(shown), marked)}
    return figures


def _points(part: float, whole: int) -> float:
    return round(100 * float(part) / max(1, whole), 1)
