"""What a clause model learns from, frozen for a run."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from annotation.errors import RefusedError
from annotation.labelling.catalogue import catalogue
from annotation.labelling.gold.origins import BY_PEOPLE, TRUST
from annotation.labelling.gold.topics import gold_topics
from annotation.labelling.labels import topics_of
from annotation.labelling.queue.topics import held_out_sentences
from annotation.models import DocumentText, Kind, Label, Project, Split
from models.clauses.interface import UNKNOWN, Labelled, Topic
from models.tagging.interface import Progress
from training.clauses.texts import texts_load
from training.models import Architecture, ModelVersion, Snapshot, TrainingRun
from training.models.clauses import FirstVersion
from training.runs.snapshots import snapshot_rows, snapshot_store

BACKGROUND_TEXTS = 200
BACKGROUND_CHARACTERS = 3_000_000


def wording_of(topic: Label | Topic) -> str:
    """Make a key that changes with a topic's definition or examples."""
    examples = topic.examples if isinstance(topic, Topic) else topic.details.examples
    return hashlib.sha256(json.dumps([topic.definition, list(examples)]).encode()).hexdigest()[:16]


def _background(project: Project) -> list[int]:
    """Unlabelled contracts show what is usual. In the order of their hashes, they are a fair sample."""
    documents = project.documents.filter(family__split=Split.TRAINING, text__isnull=False).order_by("sha256")
    rows = list(documents.values_list("text", "text__length")[:BACKGROUND_TEXTS])
    fitting = np.searchsorted(np.cumsum([length for _, length in rows]), BACKGROUND_CHARACTERS) + 1
    return [text for text, _ in rows[:fitting]]


def clause_snapshot_take(project: Project, architecture: Architecture) -> Snapshot:
    """Freeze what a clause model will learn from. Texts go by their ids, since a text never changes."""
    held_out, topics = held_out_sentences(project), topics_of(project)
    gold_labels = gold_topics(project, origins=TRUST, sentence__split=Split.TRAINING)
    settled = [gold for gold in gold_labels if gold.sentence_id not in held_out]
    if architecture != Architecture.CLAUSES:
        taught = frozenset().union(*(gold.relevant for gold in settled))
        topics = [topic for topic in topics if topic.name in taught]
    if not topics:
        advice = "Add a topic" if architecture == Architecture.CLAUSES else "Mark some relevant sentences"
        raise RefusedError(f"There is nothing to train on yet. {advice} first.")
    names = [topic.name for topic in topics]
    answers: dict[int, list[list[int]]] = defaultdict(list)
    for gold in settled:
        said = [(column, name in gold.relevant) for column, name in enumerate(names) if name in gold.looked_for]
        answers[gold.text_id] += [[gold.index, *answer] for answer in said]
    texts = DocumentText.objects.filter(pk__in={*answers, *_background(project)}).order_by("pk")
    places = list(texts.values_list("pk", "document", "document__family", "document__sha256"))
    wordings = [[topic.name, topic.definition, topic.details.examples] for topic in topics]
    return snapshot_store(
        project,
        Kind.TOPIC,
        names,
        [wordings, *([pk, digest, str(family), sorted(answers[pk])] for pk, _, family, digest in places)],
        documents={document for _, document, _, _ in places},
        examples=len(settled),
        examples_by_people=sum(any(of in BY_PEOPLE for of in gold.origins.values()) for gold in settled),
    )


def clause_fit(training: TrainingRun, folder: Path, on_progress: Callable[[Progress], None]) -> dict[str, Any]:
    """Train a run's clause model into a folder, and return its report."""
    from models.clauses.training import train_clause_model

    wordings, *rows = snapshot_rows(training.snapshot)
    topics = [Topic(name, definition, tuple(examples)) for name, definition, examples in wordings]
    taught, documents = {pk: (group, answers) for pk, _, group, answers in rows}, []
    for text in texts_load(training.project, list(taught)):
        group, answers = taught[text.pk]
        labels = np.full((len(text.sentence_ids), len(topics)), UNKNOWN, np.int8)
        for index, column, relevant in answers:
            labels[index, column] = relevant
        documents.append(Labelled(text.document, labels, group))
    design, base = Architecture(training.architecture).design, training.base or None
    report = train_clause_model(
        documents, topics, folder, name=training.project.slug, design=design, base=base, on_progress=on_progress
    )
    return report | {
        "wordings": {topic.name: wording_of(topic) for topic in topics},
        "answers": {topic.name: _answers_digest(topic, column, rows) for column, topic in enumerate(topics)},
    }


def _answers_digest(topic: Topic, column: int, rows: list[Any]) -> str:
    """Equal for two versions that were taught the same about a topic."""
    said = [[text, index, relevant] for text, *_, answers in rows for index, of, relevant in answers if of == column]
    return hashlib.sha256(json.dumps([wording_of(topic), said]).encode()).hexdigest()[:16]


def awaiting_first_version(project: Project) -> list[Label]:
    """List the topics whose present wording no model has learnt. The starter's learn from their examples alone."""
    firsts = FirstVersion.objects.filter(topic__project=project)
    wordings = dict(firsts.values_list("topic", "version__run__report__wordings"))
    return [
        topic
        for topic in topics_of(project)
        if (topic.name not in catalogue() or topic.details.examples or topic.pk in wordings)
        and wordings.get(topic.pk, {}).get(topic.name) != wording_of(topic)
    ]


def first_versions_assign(version: ModelVersion) -> None:
    """Put a version to use for the new and reworded topics that it has learnt."""
    learned = version.run.report["wordings"] if version.run.architecture == Architecture.CLAUSES else {}
    for topic in awaiting_first_version(version.project):
        if learned.get(topic.name) == wording_of(topic):
            FirstVersion.objects.update_or_create(topic=topic, defaults={"version": version})
