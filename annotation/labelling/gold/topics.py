"""For each sentence and topic, the one answer out of all that were given."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from annotation.labelling.gold.origins import ANNOTATORS, BY_PEOPLE, TRUST, peers_of
from annotation.labelling.labels import label_sets_within, topic_names
from annotation.models import Kind, Outcome, Project, Purpose

HELD_OUT = (Purpose.TEST, Purpose.RECALL)


class Judgement(NamedTuple):
    origin: str
    looked_for: frozenset[str]
    relevant: frozenset[str]


@dataclass(frozen=True, slots=True)
class GoldTopics:
    """Topics go by name. One that is in dispute counts as not looked for."""

    sentence_id: int
    text_id: int
    document_id: int
    index: int
    looked_for: frozenset[str]
    relevant: frozenset[str]
    held_out: frozenset[str]
    """The settled topics that someone answered blind, for the test set or the recall audit."""
    held_out_relevant: frozenset[str]
    """Those of them that the blind answers found relevant. A reviewer's word counts here only where they differ."""
    origins: dict[str, str]


def marked_in(spans: Iterable[Sequence[Any]]) -> frozenset[str]:
    return frozenset(span[2] for span in spans)


def settle_topics(judgements: Iterable[Judgement]) -> dict[str, tuple[str, bool | None]]:
    """Given oldest first. By topic: the most trusted origin and its answer, which is None where people differ."""
    said: dict[str, list[tuple[str, bool]]] = defaultdict(list)
    for origin, looked_for, relevant in judgements:
        for topic in looked_for:
            said[topic].append((origin, topic in relevant))
    settled: dict[str, tuple[str, bool | None]] = {}
    for topic, answers in said.items():
        origin = min((origin for origin, _ in answers), key=TRUST.index)
        peers = [answer for of, answer in answers if of in peers_of(origin)]
        last_word = origin not in ANNOTATORS
        settled[topic] = origin, peers[-1] if last_word or len(set(peers)) == 1 else None
    return settled


def gold_topics(project: Project, *, origins: Sequence[str] = BY_PEOPLE, **filters: Any) -> Iterator[GoldTopics]:
    """`filters` choose sentences, as seen from an annotation."""
    label_sets = label_sets_within(project, topic_names(project))
    rows = project.annotations.filter(kind=Kind.TOPIC, current=True, outcome=Outcome.LABELLED, origin__in=origins)
    columns = rows.filter(**filters).order_by("sentence_id", "pk")
    place = ("sentence_id", "sentence__text_id", "sentence__text__document_id", "sentence__index")
    listed = list(columns.values_list(*place, "origin", "label_set_id", "spans", "task__purpose"))
    for (sentence_id, text_id, document_id, index), group in groupby(listed, key=itemgetter(0, 1, 2, 3)):
        answers = [row[4:] for row in group]
        judgements = [Judgement(origin, label_sets[of], marked_in(spans)) for origin, of, spans, _ in answers]
        settled = {topic: said for topic, said in settle_topics(judgements).items() if said[1] is not None}
        if settled:
            unprompted = (one for one, answer in zip(judgements, answers, strict=True) if answer[3] in HELD_OUT)
            blind = {
                topic: settled[topic][1] if relevant is None else relevant
                for topic, (_, relevant) in settle_topics(unprompted).items()
                if topic in settled
            }
            yield GoldTopics(
                sentence_id,
                text_id,
                document_id,
                index,
                looked_for=frozenset(settled),
                relevant=frozenset(topic for topic, (_, relevant) in settled.items() if relevant),
                held_out=frozenset(blind),
                held_out_relevant=frozenset(topic for topic, relevant in blind.items() if relevant),
                origins={topic: origin for topic, (origin, _) in settled.items()},
            )
