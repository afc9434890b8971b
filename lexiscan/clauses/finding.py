"""From a clause model's passages to a record's clauses."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np

from lexiscan.clauses.lists import lead_in_of, with_lead_in
from lexiscan.clauses.provisions import what_it_says
from lexiscan.reading import Document
from lexiscan.record import Clause
from models.clauses.interface import DEFAULT_RECALL, ClauseDocument, Passage
from models.clauses.model import ClauseModel


class ClauseFinder:
    def __init__(self, model: ClauseModel, recall: float | None, cutoffs: Mapping[str, float]) -> None:
        """`cutoffs`, by topic, replace those that the model gives for the recall."""
        if unknown := sorted(set(cutoffs) - set(model.topic_names)):
            raise ValueError(f"The clause model has no topic named {unknown[0]!r}.")
        self.model = model
        self.name = model.name
        aimed = model.cutoffs(DEFAULT_RECALL if recall is None else recall)
        self.cutoffs = np.array(list(map(cutoffs.get, model.topic_names, aimed)), np.float32)

    def find(self, document: Document) -> list[Clause]:
        """Find every topic's candidates, best first."""
        read = ClauseDocument(document.text, document.sentences)
        return as_clauses(document, self.model.passages(read, self.cutoffs))


def as_clauses(
    document: Document, passages: Iterable[Passage], says: Callable[[str, str], str | None] = what_it_says
) -> list[Clause]:
    """Give passages their text and place. `says` sums up a topic's passage."""
    return [
        Clause(
            passage.topic,
            round(passage.score, 5),
            passage.relevant,
            passage.start,
            passage.end,
            document.text[passage.start : passage.end],
            document.page_of(passage.start),
            document.boxes(passage.start, passage.end) if passage.relevant else [],
            likely=passage.likely,
            probability=round(passage.probability, 4),
            says=says(passage.topic, _wording(document, passage)) if passage.relevant else None,
        )
        for passage in passages
    ]


def _wording(document: Document, passage: Passage) -> str:
    lead_in = lead_in_of(document.text, document.sentences, passage.start)
    return with_lead_in(lead_in, document.text[passage.start : passage.end])
