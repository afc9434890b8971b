"""The test set for entities: how it is drawn, and how a tagger does on it."""

from dataclasses import dataclass

from django.db import transaction

from annotation.core.projects import project_lock
from annotation.jobs.cursors import cursor_move
from annotation.jobs.runner import JobContext
from annotation.jobs.services import job_enqueue_unasked
from annotation.labelling.gold.entities import gold_labels
from annotation.labelling.gold.origins import BY_PEOPLE
from annotation.models import Kind, Project, Purpose, Sentence, Split, Task
from models.auditing.estimates import AuditSample, Floats
from models.tagging.interface import Example
from models.tagging.model import EntityModel, load_model
from training.evaluation.drawing import REASON, Look, draw_is_due, held_out_documents, sentences_draw
from training.job_table import TrainingJob
from training.models import ModelVersion
from training.registry.services import newest_version
from training.registry.storage import version_folder


def _look(text_id: int, length: int, model: EntityModel, labels: set[str]) -> list[Look]:
    """Found by the patterns or the model. A sentence is near if it passes the filter."""
    sentences = list(Sentence.objects.filter(text=text_id).order_by("index"))
    inputs = [sentence.tagger_input(length) for sentence in sentences]
    return [
        Look(sentence.pk, labels & {span.label for span in (*given.hints, *found.spans)}, relevance >= model.threshold)
        for sentence, given, found, relevance in zip(
            sentences, inputs, model.predict(inputs), model.relevance(inputs), strict=True
        )
    ]


def draw_job(context: JobContext) -> dict[str, object]:
    project = context.job.project
    model, labels = load_model(version_folder(newest_version(project))), set(project.label_names())
    texts, looks = list(held_out_documents(project).values_list("text", "text__length")), {}
    for done, (text_id, length) in enumerate(texts):
        context.report(done / len(texts))
        looks[text_id] = _look(text_id, length, model, labels)
    with transaction.atomic():
        context.confirm()
        drawn = sentences_draw(project_lock(project), Kind.ENTITY, looks)
        why = {"purpose": Purpose.TEST, "reason": REASON, "chosen_by": "chance"}
        Task.objects.bulk_create([Task(project=project, sentence_id=pk, **why) for pk in drawn], ignore_conflicts=True)
        cursor_move(context.job, drawn=len(drawn), documents=len(texts))
    return {"drawn": len(drawn), "documents": len(texts)}


def draw_poll() -> None:
    """Drawing waits until someone labels, by when most of the contracts are usually there."""
    for project in Project.objects.filter(audit_percent__gt=0):
        labelling = project.tasks.filter(kind=Kind.ENTITY).exclude(opened_at=None).exists()
        if labelling and draw_is_due(
            project, Kind.ENTITY, TrainingJob.DRAW, documents=held_out_documents(project).count()
        ):
            job_enqueue_unasked(project, TrainingJob.DRAW)


def evaluation_sample(project: Project) -> AuditSample:
    drawn = dict(project.evaluation_draws.filter(kind=Kind.ENTITY).values_list("sentence_id", "probability"))
    examples = [
        Example(gold.sentence, gold.spans, str(gold.family_id), gold.unknown, 1 / drawn[gold.sentence_id])
        for gold in gold_labels(project, split=Split.TEST, origins=BY_PEOPLE)
        if gold.sentence_id in drawn
    ]
    return AuditSample(examples, project.label_names())


@dataclass
class EntityEvaluator:
    project: Project
    sample: AuditSample

    def count(self, version: ModelVersion | None) -> Floats:
        sentences = [example.sentence for example in self.sample.examples]
        return self.sample.count(load_model(version_folder(version)).predict(sentences) if sentences else [])

    def save(self) -> None:
        """A tagger is quick, so nothing is kept for the next evaluation."""
