"""The test set for entities: how it is drawn, and how a tagger does on it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from django.db import transaction

from annotation.core.projects import project_lock
from annotation.jobs.cursors import cursor_move
from annotation.jobs.runner import JobContext
from annotation.jobs.services import job_enqueue_unasked
from annotation.labelling.gold.entities import gold_labels
from annotation.labelling.gold.origins import BY_PEOPLE
from annotation.labelling.queue.entities import pattern_prefill
from annotation.models import Kind, Project, Purpose, Sentence, Split, Task
from models.estimation.estimates import Floats, WeightedSample, with_total
from models.tagging.interface import Example, Prediction
from models.tagging.model import EntityModel, load_model
from models.text.spans import Span
from training.evaluation.drawing import REASON, Look, draw_is_due, held_out_documents, sentences_draw
from training.job_table import TrainingJob
from training.models import EvaluationDraw, ModelVersion
from training.registry.in_use import ModelInUse
from training.registry.runtime import project_runtime
from training.registry.services import newest_version
from training.registry.storage import starter_name, version_folder

MOST_TAGGED = 300


def tagger_of(project: Project, version: ModelVersion | None) -> EntityModel:
    """Load one of a project's versions or, for None, the starter."""
    return load_model(version_folder(version), runtime=project_runtime(project))


def _look(text_id: int, length: int, model: EntityModel, labels: set[str], most_tagged: int) -> list[Look]:
    """What the patterns and the model find in a contract. The tagger is slow, so it reads only the likeliest sentences.

    This only steers the drawing: a poor guess costs precision, and biases nothing.
    """
    sentences = list(Sentence.objects.filter(text=text_id).order_by("index"))
    inputs = [sentence.tagger_input(length) for sentence in sentences]
    relevance = model.relevance(inputs)
    likeliest = np.argsort(-relevance, kind="stable")[:most_tagged].tolist()
    tagged = dict(zip(likeliest, model.predict([inputs[at] for at in likeliest]), strict=True))
    looks = []
    for at, (sentence, given) in enumerate(zip(sentences, inputs, strict=True)):
        # Weak hits are mostly wrong, so they make a sentence only a near miss.
        hits = Counter(span.label for span in pattern_prefill(given.hints))
        marks = hits | Counter(span.label for span in tagged[at].spans) if at in tagged else hits
        found = labels & marks.keys()
        near = bool(given.hints) or relevance[at] >= model.threshold
        looks.append(Look(sentence.pk, found, near, sum(marks[label] for label in found)))
    return looks


def draw_job(context: JobContext) -> dict[str, object]:
    """Draw more sentences for the test set, and queue them."""
    project = context.job.project
    model = tagger_of(project, newest_version(project))
    labels = set(project.label_names())
    texts = list(held_out_documents(project).values_list("text", "text__length"))
    looks = {}
    for done, (text_id, length) in enumerate(texts):
        context.report(done / len(texts))
        looks[text_id] = _look(text_id, length, model, labels, MOST_TAGGED // len(texts) + 1)
    with transaction.atomic():
        context.confirm()
        drawn = sentences_draw(project_lock(project), Kind.ENTITY, looks)
        why = {"purpose": Purpose.TEST, "reason": REASON, "chosen_by": "chance"}
        Task.objects.bulk_create([Task(project=project, sentence_id=pk, **why) for pk in drawn], ignore_conflicts=True)
        cursor_move(context.job, drawn=len(drawn), documents=len(texts))
    return {"drawn": len(drawn), "documents": len(texts)}


def draw_poll(project: Project) -> None:
    """Queue a drawing if one is due. It waits until someone labels, by when most of the contracts are usually there."""
    if not project.audit_percent:
        return
    labelling = project.tasks.filter(kind=Kind.ENTITY).exclude(opened_at=None).exists()
    if labelling and draw_is_due(project, Kind.ENTITY, TrainingJob.DRAW, documents=held_out_documents(project).count()):
        job_enqueue_unasked(project, TrainingJob.DRAW)


@dataclass
class EntityEvaluator:
    """Scores taggers. Each draw keeps the spans that they gave it, so that none reads a sentence twice."""

    project: Project
    draws: list[EvaluationDraw]
    sample: WeightedSample

    @classmethod
    def of(cls, project: Project) -> "EntityEvaluator":
        drawn = {draw.sentence_id: draw for draw in project.evaluation_draws.filter(kind=Kind.ENTITY)}
        labelled = [
            gold for gold in gold_labels(project, split=Split.TEST, origins=BY_PEOPLE) if gold.sentence_id in drawn
        ]
        draws = [drawn[gold.sentence_id] for gold in labelled]
        examples = [
            Example(gold.sentence, gold.spans, gold.group, gold.unknown, 1 / draw.probability)
            for gold, draw in zip(labelled, draws, strict=True)
        ]
        return cls(project, draws, WeightedSample(examples, project.label_names()))

    def read_by(self, version: ModelVersion | None) -> list[int]:
        """The places in the sample of the sentences that a model has read."""
        return [at for at, draw in enumerate(self.draws) if _key(version) in draw.scores]

    def catch_up(self, version: ModelVersion | None) -> None:
        """Have a model read the sentences that it has not read yet."""
        if unread := sorted(set(range(len(self.draws))).difference(self.read_by(version))):
            predictions = tagger_of(self.project, version).predict([self.sample.examples[at].sentence for at in unread])
            for at, prediction in zip(unread, predictions, strict=True):
                self.draws[at].scores[_key(version)] = [list(span[:3]) for span in prediction.spans]

    def count(self, version: ModelVersion | None) -> Floats:
        """A sentence that the model has not read counts as one in which it found nothing."""
        found = [tuple(Span(*span) for span in draw.scores.get(_key(version), ())) for draw in self.draws]
        return self.sample.count([Prediction(spans, 0.0) for spans in found])

    def count_combined(self, model: ModelInUse, counts: Mapping[ModelVersion | None, Floats]) -> Floats:
        """Put a combination's counts together from those of its parts."""
        combined = self.sample.count([Prediction((), 0.0)] * len(self.draws))[:, :-1]
        for column, label in enumerate(self.sample.labels):
            if label in model.versions:
                combined[:, column] = counts[model.versions[label]][:, column]
        return with_total(combined)

    def save(self, versions: Iterable[ModelVersion]) -> None:
        """Keep the spans of the starter and of these versions."""
        kept = {_key(version) for version in (None, *versions)}
        for draw in self.draws:
            draw.scores = {key: spans for key, spans in draw.scores.items() if key in kept}
        EvaluationDraw.objects.bulk_update(self.draws, ["scores"], batch_size=500)


def _key(version: ModelVersion | None) -> str:
    return str(version.number) if version else starter_name()
