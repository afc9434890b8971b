"""Each sentence's one answer to learn from, out of all that were given."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from django.db.models import Q

from annotation.labelling.gold.origins import TRUST, peers_of
from annotation.models import DocumentState, Kind, Outcome, Project, Split
from models.tagging.interface import TaggerInput
from models.text.bio import bio_to_spans, spans_to_bio
from models.text.spans import Span
from models.text.tokens import tokenize

LOOSE = "loose"
"""In the layout of an imported document, says that its sentences are texts that have nothing to do with each other."""
LOOSE_TEXTS = Q(state=DocumentState.IMPORTED, **{f"text__layout__{LOOSE}": True})


class Opinion(NamedTuple):
    origin: str
    looked_for: frozenset[str]
    spans: Sequence[Span]


@dataclass(frozen=True, slots=True)
class GoldLabel:
    sentence_id: int
    document_id: int
    family_id: int
    sentence: TaggerInput
    origin: str
    spans: tuple[Span, ...]
    unknown: frozenset[str]
    own_group: str = ""

    @property
    def group(self) -> str:
        """Sentences of one group are never split between training and validation: a family's, or a loose text's."""
        return self.own_group or str(self.family_id)


def settle(text: str, opinions: Sequence[Opinion], labels: frozenset[str]) -> Opinion | None:
    """The most trusted origin speaks. If its opinions differ, the sentence is in dispute and has no answer."""
    origin = min((opinion.origin for opinion in opinions), key=TRUST.index)
    peers = [opinion for opinion in opinions if opinion.origin in peers_of(origin)]
    looked_for = labels & frozenset().union(*(peer.looked_for for peer in peers))
    if len(peers) == 1:
        return Opinion(origin, looked_for, [span for span in peers[0].spans if span.label in labels])
    tokens = tokenize(text)

    def snapped(spans: Iterable[Span], among: frozenset[str]) -> list[Span]:
        return bio_to_spans(tokens, spans_to_bio(tokens, [span for span in spans if span.label in among]))

    together = snapped({span for peer in peers for span in peer.spans}, labels)
    for peer in peers:
        if snapped(peer.spans, labels) != [span for span in together if span.label in peer.looked_for]:
            return None
    return Opinion(origin, looked_for, together)


def gold_labels(
    project: Project, *, split: Split | None = None, origins: Sequence[str] = TRUST, **filters: Any
) -> Iterator[GoldLabel]:
    """The settled answer of each sentence that has one. `filters` choose sentences, as seen from an annotation."""
    loose = set(project.documents.filter(LOOSE_TEXTS).values_list("pk", flat=True))
    labels = frozenset(project.label_names())
    label_sets = {pk: frozenset(names) for pk, names in project.label_sets.values_list("pk", "names")}
    rows = project.annotations.filter(current=True, outcome=Outcome.LABELLED, kind=Kind.ENTITY, origin__in=origins)
    if split:
        rows = rows.filter(sentence__split=split)
    columns = (
        rows.filter(**filters)
        .order_by("sentence_id", "pk")
        .values_list(
            "sentence_id",
            "origin",
            "label_set_id",
            "spans",
            "sentence__content",
            "sentence__start",
            "sentence__hints",
            "sentence__text__length",
            "sentence__text__document_id",
            "sentence__text__document__family_id",
            "sentence__fingerprint",
        )
    )
    for sentence_id, group in groupby(columns.iterator(2000), key=lambda row: row[0]):
        answers = list(group)
        text, start, hints, length, document_id, family_id, fingerprint = answers[0][4:]
        opinions = [
            Opinion(origin, label_sets[label_set], [Span(*span).shifted(-start) for span in spans])
            for _, origin, label_set, spans, *_ in answers
        ]
        settled = settle(text, opinions, labels)
        if settled and settled.looked_for:
            sentence = TaggerInput(text, start, length, tuple(Span(*hint) for hint in hints))
            unknown = labels - settled.looked_for
            own_group = f"text {fingerprint}" if document_id in loose else ""
            spans = tuple(settled.spans)
            yield GoldLabel(sentence_id, document_id, family_id, sentence, settled.origin, spans, unknown, own_group)
