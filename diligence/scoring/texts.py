"""Scores the entities in records against a file of labelled texts."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from annotation.documents.reading import fingerprint_of
from annotation.errors import RefusedError
from annotation.exchange.formats.texts import Given, LabelledText, TextPlace, places_of
from annotation.labelling.labels import label_name
from annotation.models import Document, Kind, Project, Split
from diligence.records.services import ExtractionSettings, record_extract
from diligence.scoring.scorecard import Scorecard, unmatched
from lexiscan import reading
from lexiscan.record import Record
from models.text.spans import DEFAULT_LABELS


class GoldText(NamedTuple):
    place: str
    text: str
    marks: list[tuple[str, str]]
    """Each a label and its words."""
    looked_for: frozenset[str] | None


@dataclass(frozen=True)
class GoldTexts:
    project: Project
    texts: list[GoldText]
    labels: list[str]
    problems: list[str]
    kind = "texts"

    @classmethod
    def of(cls, project: Project, given: Iterable[LabelledText]) -> "GoldTexts":
        """A text that annotators marked differently has no one right answer, and is left out."""
        answers: dict[TextPlace, list[GoldText]] = defaultdict(list)
        for place, text in places_of(given):
            if not text.about_topics and text.text.strip():
                answers[place] += [_gold(text, answer) for answer in text.answers]
        texts = [golds[0] for golds in answers.values() if len({_marked(gold) for gold in golds}) == 1]
        disputed = sum(map(bool, answers.values())) - len(texts)
        problems = [f"Texts left out because their annotators differ: {disputed:,}."] if disputed else []
        marked = {label for gold in texts for label, _ in gold.marks}
        known = {*project.label_names(), *DEFAULT_LABELS}
        problems += [f"The label {label[:60]} is not one of the project's." for label in sorted(marked - known)]
        if not marked & known:
            raise RefusedError(" ".join([f"The file marks none of the labels of {project.slug}.", *problems[:3]]))
        return cls(project, texts, sorted(marked & known), problems)

    def learnt_from(self) -> int:
        """How many of its texts are among the project's training sentences."""
        answers = self.project.annotations.filter(kind=Kind.ENTITY, current=True, sentence__split=Split.TRAINING)
        taught = set(answers.values_list("sentence__fingerprint", flat=True))
        return sum(fingerprint_of(gold.text) in taught for gold in self.texts)

    def score(self, extraction: ExtractionSettings, report: Callable[[float], None]) -> Scorecard:
        """Each text is read as a file of its own. Reading may tidy it, so marks are matched by their words."""
        card = Scorecard()
        for done, gold in enumerate(self.texts):
            report(done / len(self.texts))
            entities = self._record(gold, extraction).entities
            card.begin(gold.place, gold.text)
            for label in self.labels:
                if gold.looked_for is None or label in gold.looked_for:
                    expected = [words for of, words in gold.marks if of == label]
                    found = [entity.text for entity in entities if entity.label == label]
                    missed, wrong = unmatched(expected, found, lambda one, other: _core(one) == _core(other))
                    card.add(label, expected=len(expected), missed=missed, wrong=wrong)
        return card

    def _record(self, gold: GoldText, extraction: ExtractionSettings) -> Record:
        try:
            read = reading.read(gold.text.encode(errors="replace"), "text.txt")
        except reading.ReadError as error:
            self.problems.append(f"{gold.place} counts as wholly missed. {error}")
            return Record.failed(gold.place, str(error))
        return record_extract(Document(project=self.project, name=gold.place), read, extraction)


def _gold(text: LabelledText, answer: Given) -> GoldText:
    marks = [(label_name(span.label), text.text[span.start : span.end]) for span in answer.spans]
    looked_for = None if answer.looked_for is None else frozenset(map(label_name, answer.looked_for))
    return GoldText(text.line, text.text, marks, looked_for)


def _marked(gold: GoldText) -> tuple[tuple[str, str], ...]:
    return tuple(sorted((label, _core(words)) for label, words in gold.marks))


def _core(words: str) -> str:
    return "".join(filter(str.isalnum, words))
