"""Adding, changing and retiring a project's topics."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction

from annotation.activity.log import activity_record
from annotation.core.projects import project_lock, save_checked
from annotation.errors import RefusedError
from annotation.labelling.cases import cases_refresh
from annotation.labelling.catalogue import catalogue
from annotation.labelling.gold.topics import gold_topics
from annotation.labelling.labels import tidied, topic_find, topic_key, topic_named, topics_of
from annotation.labelling.queue.topics import held_out_sentences, topic_unask
from annotation.models import Kind, Label, Project, Split
from annotation.models.activity import Action
from annotation.models.projects import TopicDetails
from lexiscan.clauses.titles import topic_title
from models.clauses.interface import DEFAULT_RECALL
from models.estimation.estimates import ALL
from training.clauses.finder import Finder

MOST_TOPICS = 100
MOST_EXAMPLES = 50
LONGEST_EXAMPLE = 2000
LOWEST_RECALL, HIGHEST_RECALL = 0.5, 0.99


def _save(topic: Label, details: TopicDetails, changes: dict[str, Any]) -> None:
    topic.definition = tidied(changes.get("definition", topic.definition))
    details.examples = list(dict.fromkeys(filter(None, map(tidied, changes.get("examples", details.examples)))))
    details.focus = changes.get("focus", details.focus)
    if changes.get("recall", details.recall) != details.recall:
        details.recall, details.cutoff, details.cutoff_model = changes["recall"], None, ""
    if not (topic.definition or details.examples):
        raise RefusedError("Say what the topic is: give a definition, or a few example sentences.")
    if len(details.examples) > MOST_EXAMPLES or any(len(example) > LONGEST_EXAMPLE for example in details.examples):
        raise RefusedError(f"Give at most {MOST_EXAMPLES} examples, each of at most {LONGEST_EXAMPLE:,} characters.")
    if not LOWEST_RECALL <= details.recall <= HIGHEST_RECALL:
        raise RefusedError(f"The recall to aim for must be from {LOWEST_RECALL:.0%} to {HIGHEST_RECALL:.0%}.")
    save_checked(topic)
    details.topic = topic
    details.save()


@transaction.atomic
def topic_add(
    project: Project, *, name: str, definition: str = "", examples: Iterable[str] = (), recall: float | None = None
) -> Label:
    """Add a topic, or bring back a retired one. One of the starter's needs only its name."""
    project, starters = project_lock(project), catalogue()
    names = {topic_key(written): known for known in starters for written in (known, topic_title(known))}
    name = names.get(topic_key(name), tidied(name))
    if not (name.isprintable() and any(map(str.isalnum, name))) or topic_key(name) == ALL:
        raise RefusedError("Give the topic a name that says what it is about, such as Force Majeure.")
    topic = topic_find(project, name)
    if topic and not topic.retired:
        raise RefusedError(f"The project already has the topic {topic.name}.")
    if len(topics_of(project)) >= MOST_TOPICS:
        raise RefusedError(f"A project can have at most {MOST_TOPICS} topics.")
    returning = topic is not None
    topic = topic or Label(project=project, kind=Kind.TOPIC, name=name, definition=starters.get(name, ""))
    topic.retired = False
    given = {"definition": definition.strip(), "examples": list(examples), "recall": recall}
    details = topic.details if returning else TopicDetails(recall=DEFAULT_RECALL)
    _save(topic, details, {field: value for field, value in given.items() if value or value == 0})
    if returning:
        cases_refresh(project)
    activity_record(project, Action.LABELS, f"Added the topic {topic.name}.")
    return topic


def _locked(topic: Label) -> Label:
    return topic_named(project_lock(topic.project), topic.name)


@transaction.atomic
def topic_update(topic: Label, **changes: Any) -> Label:
    """Change a topic's `definition`, `examples`, `recall` or `focus`. Answers and models go by its name."""
    topic = _locked(topic)
    details = topic.details

    def state() -> dict[str, object]:
        wording = {"definition": topic.definition, "examples": details.examples}
        return wording | {"recall target": details.recall, "place in labelling": details.focus}

    before = state()
    _save(topic, details, changes)
    if changed := [name for name, value in state().items() if value != before[name]]:
        activity_record(topic.project, Action.LABELS, f"Changed the {' and '.join(changed)} of the topic {topic.name}.")
    return topic


@transaction.atomic
def topic_retire(topic: Label) -> None:
    """Stop looking for a topic. Its answers and reviewers' decisions are kept, and come back with it."""
    topic = _locked(topic)
    topic.retired = True
    topic.save()
    topic_unask(topic)
    cases_refresh(topic.project)
    activity_record(topic.project, Action.LABELS, f"Retired the topic {topic.name}.")


@transaction.atomic
def cutoff_adopt(topic: Label, value: float | None) -> None:
    """Use this cut-off in place of the model's own, while that model finds the topic. None takes it back."""
    topic = _locked(topic)
    finder = Finder.in_force(topic.project)
    if value is not None and not (0 <= value <= 1 and topic in finder.topics):
        raise RefusedError("A cut-off is a score from 0 to 1, for a topic that a model already finds.")
    model = "" if value is None else finder.models[finder.topics.index(topic)]
    TopicDetails.objects.filter(topic=topic).update(cutoff=value, cutoff_model=model)


def topic_examples(topic: Label, most: int = 8) -> list[str]:
    """List a topic's typed examples, then sentences that people found relevant and that are not held out."""
    project = topic.project
    held_out = held_out_sentences(project)
    gold_labels = gold_topics(project, sentence__split=Split.TRAINING)
    ids = [gold.sentence_id for gold in gold_labels if topic.name in gold.relevant and gold.sentence_id not in held_out]
    marked = project.sentences.filter(pk__in=ids[: most * 10]).order_by("pk").values_list("content", flat=True)
    return list(dict.fromkeys([*topic.details.examples, *map(tidied, marked)]))[:most]
