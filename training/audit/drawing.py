"""Draws the audit set: random sentences, with known probabilities, from documents that no model learns from."""

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from annotation.jobs.runner import Run
from annotation.jobs.services import job_enqueue_unasked
from annotation.models import Document, DocumentText, Project, Purpose, Sentence, Split, Task, TaskState
from models.auditing.drawing import Floats, expose, probability_of, rates_of, strata_of
from models.tagging.model import EntityModel, load_model
from training.models import AuditDraw, AuditExposure
from training.registry.services import newest_version
from training.registry.storage import version_folder

DRAWS = 20
DRAW_AGAIN_BELOW = 5


def _audit_documents(project: Project) -> QuerySet[Document]:
    return project.documents.filter(family__split=Split.AUDIT, text__isnull=False)


def _patience(text: DocumentText, sentences: int) -> Floats:
    """Fixed by the file itself, so that it is the same at every drawing."""
    return np.random.default_rng([int(text.document.sha256, 16), text.reader_version]).exponential(size=sentences)


def _look(text: DocumentText, model: EntityModel, labels: set[str]) -> list[tuple[int, set[str], bool]]:
    """Each sentence's id, the labels that the patterns or the model find in it, and whether it passes the filter."""
    sentences = list(Sentence.objects.filter(text=text).order_by("index"))
    inputs = [sentence.tagger_input(text.length) for sentence in sentences]
    return [
        (
            sentence.pk,
            labels & {span.label for span in (*given.hints, *found.spans)},
            bool(relevance >= model.threshold),
        )
        for sentence, given, found, relevance in zip(
            sentences, inputs, model.predict(inputs), model.relevance(inputs), strict=True
        )
    ]


def audit_draw_job(run: Run) -> dict[str, object]:
    project = run.job.project
    model, labels = load_model(version_folder(newest_version(project))), set(project.label_names())
    texts = DocumentText.objects.filter(current_of__in=_audit_documents(project)).select_related("document")
    stored = dict(AuditExposure.objects.filter(text__in=texts).values_list("text_id", "values"))
    sizes, looks, patiences, exposures = {}, [], [np.zeros(0)], [np.zeros(0)]
    for done, text in enumerate(listed := list(texts.defer("content", "layout").order_by("pk"))):
        run.report(done / len(listed))
        looks += (look := _look(text, model, labels))
        sizes[text.pk] = len(look)
        patiences.append(_patience(text, len(look)))
        exposures.append(np.frombuffer(stored[text.pk]) if text.pk in stored else np.zeros(len(look)))
    patience, before = np.concatenate(patiences), np.concatenate(exposures)
    strata = strata_of([look[1] for look in looks], [look[2] for look in looks])
    rates = rates_of(strata)
    exposure = expose(before, patience, rates, DRAWS)
    # In the order of their drawing, so that the ones labelled so far are a fair sample too.
    drawn = sorted(np.flatnonzero(exposure > patience).tolist(), key=lambda index: patience[index] / rates[index])
    probability = probability_of(exposure)
    draws = [
        AuditDraw(project=project, sentence_id=looks[at][0], stratum=strata[at].strip(), probability=probability[at])
        for at in drawn
    ]
    parts = np.split(exposure, np.cumsum(list(sizes.values()), dtype=int))
    rows = [AuditExposure(text_id=pk, values=part.tobytes()) for pk, part in zip(sizes, parts, strict=False)]
    reason = "Drawn at random, to measure the models"
    tasks = [
        Task(project=project, sentence_id=looks[at][0], purpose=Purpose.AUDIT, reason=reason, chosen_by="chance")
        for at in drawn
        if before[at] <= patience[at]
    ]
    with transaction.atomic():
        run.confirm()
        AuditExposure.objects.bulk_create(rows, update_conflicts=True, unique_fields=["text", "kind"], update_fields=["values"])
        AuditDraw.objects.bulk_create(
            draws, update_conflicts=True, unique_fields=["sentence", "kind"], update_fields=["probability"]
        )
        Task.objects.bulk_create(tasks, ignore_conflicts=True)
    return {"drawn": len(tasks), "documents": len(sizes)}


def audit_draw_poll() -> None:
    """Drawing waits until someone labels, by when most of the contracts are usually there."""
    for project in Project.objects.filter(audit_percent__gt=0):
        tasks = project.tasks.all()
        if tasks.filter(purpose=Purpose.AUDIT, state=TaskState.QUEUED, turn=0).count() >= DRAW_AGAIN_BELOW:
            continue
        last, documents = project.jobs.filter(kind="audit-draw").first(), _audit_documents(project).count()
        all_drawn = last and last.result == {"drawn": 0, "documents": documents}
        if documents and not all_drawn and tasks.exclude(assignee=None).exists():
            job_enqueue_unasked(project, "audit-draw")
