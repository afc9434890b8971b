"""The audit set for entities: how it is drawn, and how a tagger does on it."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction

from annotation.core.projects import project_lock
from annotation.jobs.runner import Run
from annotation.jobs.services import job_enqueue_unasked
from annotation.labelling.gold.entities import truths
from annotation.labelling.gold.origins import BY_PEOPLE
from annotation.models import Kind, Project, Purpose, Sentence, Split, Task
from models.auditing.estimates import AuditSample, Floats
from models.tagging.interface import Example
from models.tagging.model import EntityModel, load_model
from training.evaluation.drawing import REASON, Look, audit_documents, audit_draw, draw_is_due
from training.job_table import TrainingJob
from training.models import AuditStatus, ModelVersion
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


def audit_draw_job(run: Run) -> dict[str, object]:
    project = run.job.project
    model, labels = load_model(version_folder(newest_version(project))), set(project.label_names())
    texts, looks = list(audit_documents(project).values_list("text", "text__length")), {}
    for done, (text_id, length) in enumerate(texts):
        run.report(done / len(texts))
        looks[text_id] = _look(text_id, length, model, labels)
    with transaction.atomic():
        run.confirm()
        drawn = audit_draw(project_lock(project), Kind.ENTITY, looks)
        why = {"purpose": Purpose.AUDIT, "reason": REASON, "chosen_by": "chance"}
        Task.objects.bulk_create([Task(project=project, sentence_id=pk, **why) for pk in drawn], ignore_conflicts=True)
    return {"drawn": len(drawn), "documents": len(texts)}


def audit_draw_poll() -> None:
    """Drawing waits until someone labels, by when most of the contracts are usually there."""
    for project in Project.objects.filter(audit_percent__gt=0):
        labelling = project.tasks.filter(kind=Kind.ENTITY).exclude(opened_at=None).exists()
        if labelling and draw_is_due(
            project, Kind.ENTITY, TrainingJob.DRAW, documents=audit_documents(project).count()
        ):
            job_enqueue_unasked(project, TrainingJob.DRAW)


def audit_sample(project: Project) -> AuditSample:
    drawn = dict(project.audit_draws.filter(kind=Kind.ENTITY).values_list("sentence_id", "probability"))
    examples = [
        Example(truth.sentence, truth.spans, str(truth.family_id), truth.unknown, 1 / drawn[truth.sentence_id])
        for truth in truths(project, split=Split.AUDIT, origins=BY_PEOPLE)
        if truth.sentence_id in drawn
    ]
    return AuditSample(examples, project.label_names())


@dataclass
class EntityBench:
    project: Project
    sample: AuditSample

    def count(self, version: ModelVersion | None) -> Floats:
        sentences = [example.sentence for example in self.sample.examples]
        return self.sample.count(load_model(version_folder(version)).predict(sentences) if sentences else [])

    def store(self, status: dict[str, Any]) -> None:
        AuditStatus.objects.update_or_create(project=self.project, defaults=status)
