"""Finds answers that a model taught by all the others did not expect, and puts them before a reviewer."""

from django.db import transaction

from annotation.core.projects import project_lock
from annotation.errors import RefusedError
from annotation.job_table import AnnotationJob
from annotation.jobs.runner import Run
from annotation.jobs.services import job_enqueue, job_enqueue_unasked
from annotation.labelling.cases import doubts_replace, last_revision
from annotation.labelling.gold.entities import truths
from annotation.labelling.gold.origins import BY_PEOPLE
from annotation.models import Job, JobState, Kind, Origin, Project, Split
from models.tagging.interface import Example

FEWEST_MARKED = 30
MOST_QUEUED = 1000
QUEUED_SHARE = 0.1
"""Of the sentences that have marks."""
AGAIN_AFTER_LABELS = 200
AGAIN_AFTER_GROWTH = 1.25


def doubts_request(project: Project) -> Job:
    return job_enqueue(project, AnnotationJob.LABEL_ERRORS)


def doubts_job(run: Run) -> dict[str, object]:
    from models.doubts.ranking import rank_doubts

    project = run.job.project
    as_of = last_revision(project)
    settled = list(truths(project, split=Split.TRAINING, origins=BY_PEOPLE))
    marked = sum(bool(truth.spans) for truth in settled)
    if marked < FEWEST_MARKED:
        raise RefusedError(f"Slips can be found once {FEWEST_MARKED} sentences have marks. So far {marked} have.")
    examples = [Example(truth.sentence, truth.spans, str(truth.family_id), truth.unknown) for truth in settled]
    doubts = rank_doubts(examples, project.label_names(), on_progress=run.report)
    # Decided sentences keep their place in the count, so that the queue does not refill with ever weaker doubts.
    strongest = [doubt for doubt in doubts[: round(QUEUED_SHARE * marked)] if doubt.is_likely]
    undecided = [doubt for doubt in strongest if settled[doubt.example].origin != Origin.ADJUDICATED]
    suggestions = {settled[doubt.example].sentence_id: doubt.expected for doubt in undecided[:MOST_QUEUED]}
    with transaction.atomic():
        run.confirm()
        queued = doubts_replace(project_lock(project), suggestions, as_of=as_of)
    message = f"{queued} of {len(settled)} answers may be slips, and wait for review."
    return {"queued": queued, "label_counter": project.label_counter, "message": message}


def doubts_poll() -> None:
    for project in Project.objects.filter(label_counter__gte=AGAIN_AFTER_LABELS):
        last = project.jobs.filter(kind=AnnotationJob.LABEL_ERRORS, state=JobState.DONE).first()
        before = last.result["label_counter"] if last else 0
        if project.label_counter >= max(before + AGAIN_AFTER_LABELS, before * AGAIN_AFTER_GROWTH):
            answers = project.annotations.filter(
                kind=Kind.ENTITY, current=True, origin__in=BY_PEOPLE, sentence__split=Split.TRAINING
            )
            if answers.exclude(spans=[])[2 * FEWEST_MARKED :].exists():
                job_enqueue_unasked(project, AnnotationJob.LABEL_ERRORS)
