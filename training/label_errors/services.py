"""Finds answers that a model taught by all the others did not expect, and puts them before a reviewer."""

from django.db import transaction

from annotation.core.projects import project_lock
from annotation.errors import RefusedError
from annotation.job_table import AnnotationJob
from annotation.jobs.cursors import cursor_move, cursor_of
from annotation.jobs.runner import JobContext
from annotation.jobs.services import job_enqueue, job_enqueue_unasked
from annotation.labelling.cases import label_errors_replace, last_revision
from annotation.labelling.gold.entities import gold_labels
from annotation.labelling.gold.origins import BY_PEOPLE
from annotation.models import Job, Kind, Origin, Project, Split
from models.tagging.interface import Example

FEWEST_MARKED = 30
MOST_QUEUED = 1000
QUEUED_SHARE = 0.1
"""Of the sentences that have marks."""
AGAIN_AFTER_LABELS = 200
AGAIN_AFTER_GROWTH = 1.25


def label_errors_request(project: Project) -> Job:
    return job_enqueue(project, AnnotationJob.LABEL_ERRORS)


def label_errors_job(context: JobContext) -> dict[str, object]:
    from models.label_errors.ranking import rank_label_errors

    project = context.job.project
    as_of = last_revision(project)
    settled = list(gold_labels(project, split=Split.TRAINING, origins=BY_PEOPLE))
    marked = sum(bool(gold.spans) for gold in settled)
    if marked < FEWEST_MARKED:
        raise RefusedError(
            f"Label errors can be found once {FEWEST_MARKED} sentences have marks. So far {marked} have."
        )
    examples = [Example(gold.sentence, gold.spans, gold.group, gold.unknown) for gold in settled]
    suspects = rank_label_errors(examples, project.label_names(), on_progress=context.report)
    # Decided sentences keep their place in the count, so that the queue does not refill with ever weaker suspicions.
    strongest = [suspect for suspect in suspects[: round(QUEUED_SHARE * marked)] if suspect.is_likely]
    undecided = [suspect for suspect in strongest if settled[suspect.example].origin != Origin.ADJUDICATED]
    suggestions = {settled[suspect.example].sentence_id: suspect.expected for suspect in undecided[:MOST_QUEUED]}
    with transaction.atomic():
        context.confirm()
        queued = label_errors_replace(project_lock(project), suggestions, as_of=as_of)
        cursor_move(context.job, label_counter=project.label_counter)
    message = f"{queued} of {len(settled)} answers may be label errors, and wait for review."
    return {"queued": queued, "message": message}


def label_errors_poll(project: Project) -> None:
    before = cursor_of(project, AnnotationJob.LABEL_ERRORS).position.get("label_counter", 0)
    if project.label_counter >= max(before + AGAIN_AFTER_LABELS, before * AGAIN_AFTER_GROWTH):
        answers = project.annotations.filter(
            kind=Kind.ENTITY, current=True, origin__in=BY_PEOPLE, sentence__split=Split.TRAINING
        )
        if answers.exclude(spans=[])[2 * FEWEST_MARKED :].exists():
            job_enqueue_unasked(project, AnnotationJob.LABEL_ERRORS)
