"""Answers about topics, as they are imported and exported."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence

from annotation.errors import RefusedError
from annotation.exchange.matching import CHUNK, ImportEntry
from annotation.labelling.gold.origins import TRUST
from annotation.labelling.gold.topics import gold_topics, marked_in
from annotation.labelling.labels import label_name, topic_names
from annotation.labelling.queue.topics import topic_answer
from annotation.models import Annotation, Kind, LabelSet, Origin, Project


def topic_lines(project: Project) -> Iterator[str]:
    """One for each sentence on which people have settled some topic."""
    gold_labels, names = list(gold_topics(project)), topic_names(project)
    for chunk in (gold_labels[first : first + CHUNK] for first in range(0, len(gold_labels), CHUNK)):
        sentences = project.sentences.filter(pk__in=[gold.sentence_id for gold in chunk])
        places = {pk: rest for pk, *rest in sentences.values_list("pk", "text__document__name", "start", "content")}
        for gold in (gold for gold in chunk if gold.sentence_id in places):
            row = dict(zip(("document", "start", "text"), places[gold.sentence_id], strict=True))
            row["origin"] = min(gold.origins.values(), key=TRUST.index)
            row["looked_for"] = [name for name in names if name in gold.looked_for]
            yield json.dumps(row | {"topics": [name for name in names if name in gold.relevant]}) + "\n"


def topics_settle(project: Project, entries: Sequence[ImportEntry], renames: Mapping[str, str]) -> None:
    """Put the project's names on the answers. A file that does not say what was looked for means all that it uses."""
    known = {label_name(name): name for name in topic_names(project)}

    def ours(name: str) -> str | None:
        return known.get(renames.get(label_name(name), label_name(name)))

    used = set()
    for entry in entries:
        for name in (name for answer in entry.answers.values() for name in answer.topics or ()):
            if ours(name) is None and renames.get(label_name(name)) != "":
                raise RefusedError(
                    f"{entry.source.line}: the project has no topic {name[:60]}. Add it on the Topics page first, "
                    "or have the import rename it or leave it out."
                )
            used.add(name)
    for entry in entries:
        for person, answer in entry.answers.items():
            relevant = {*filter(None, map(ours, answer.topics or ()))}
            asked = {*filter(None, map(ours, used if answer.looked_for is None else answer.looked_for))}
            entry.answers[person] = answer._replace(topics=relevant, looked_for=asked | relevant)


def topic_news(
    project: Project, entries: Sequence[ImportEntry], label_set: Callable[[frozenset[str]], LabelSet]
) -> tuple[list[Annotation], list[int]]:
    """Returns the answers that say something new, and the ids of those that they replace.

    What an earlier import said under the same name stands for the topics that this one is silent on.
    """
    earlier = project.annotations.filter(kind=Kind.TOPIC, origin=Origin.IMPORTED, current=True)
    held = {(one.sentence_id, one.annotator): one for one in earlier.select_related("label_set")} if entries else {}
    news, replaced = [], []
    for entry in entries:
        for sentence, (person, given) in ((one, pair) for one in entry.sentences for pair in entry.answers.items()):
            before, asked = held.get((sentence.pk, person)), frozenset(given.looked_for or ())
            was = (frozenset(before.label_set.names), marked_in(before.spans)) if before else (frozenset(), frozenset())
            now = was[0] | asked, (was[1] - asked).union(given.topics or ())
            if now != was:
                how = {"independent": given.independent, "prefilled": given.prefilled, "seconds": given.seconds}
                who = {"origin": Origin.IMPORTED, "annotator": person}
                news.append(topic_answer(sentence, now[1], label_set=label_set(now[0]), **who, **how))
                replaced += [before.pk] if before else []
    return news, replaced
