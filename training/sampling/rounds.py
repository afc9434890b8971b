"""A sampling round replaces the unopened tasks with the sentences that are now worth most."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from annotation.jobs.runner import Run
from annotation.jobs.services import job_enqueue
from annotation.labelling.queue import Pick, pattern_prefill, pool, queue_replace, unopened
from annotation.models import DocumentState, Project
from models.sampling.batch import Candidate, choose_batch
from models.tagging.interface import TaggerInput
from models.tagging.model import load_model
from models.text.spans import Span
from training.registry.services import newest_version
from training.registry.storage import version_folder

SCREENED = 20_000
TAGGED = 2_000
REST = timedelta(seconds=10)
REST_WHILE_READING = timedelta(minutes=2)


def sampling_job(run: Run) -> dict[str, object]:
    project = run.job.project
    version = newest_version(project)
    documents_read = project.documents.filter(state=DocumentState.READ).count()
    columns = ("pk", "text_id", "fingerprint", "content", "start", "text__length", "hints", "promise")
    rows = list(pool(project).order_by("-promise").values_list(*columns)[: SCREENED if version else TAGGED])
    sentences = [TaggerInput(*row[3:6], tuple(Span(*hint) for hint in row[6])) for row in rows]
    if version:
        model = load_model(version_folder(version))
        shortlist = (-model.relevance(sentences)).argsort(kind="stable")[:TAGGED].tolist()
        rows, sentences = [rows[index] for index in shortlist], [sentences[index] for index in shortlist]
        predictions = model.predict(sentences, filtered=False)
        worth = [prediction.uncertainty for prediction in predictions]
        picks = [
            Pick(row[0], f"The model is {1 - found.uncertainty:.0%} sure of its answer", found.spans)
            for row, found in zip(rows, predictions, strict=True)
        ]
    else:
        worth = [4 ** row[7] for row in rows]
        picks = [
            Pick(
                row[0],
                "The patterns found something" if sentence.hints else "Chosen at random",
                pattern_prefill(sentence.hints),
            )
            for row, sentence in zip(rows, sentences, strict=True)
        ]
    candidates = [Candidate(w, row[3].count(" ") + 1, row[1], row[2]) for w, row in zip(worth, rows, strict=True)]
    chosen_by = version.name if version else "patterns"
    batch = [picks[index] for index in choose_batch(candidates, project.batch_size)]
    with transaction.atomic():
        run.confirm()
        queued = queue_replace(project, batch, chosen_by=chosen_by)
        project.rounds.create(version=version, chosen_by=chosen_by, documents_read=documents_read, queued=queued)
    return {"queued": queued, "chosen_by": chosen_by, "message": f"{queued} sentences were chosen by {chosen_by}."}


def _round_is_due(project: Project) -> bool:
    reading = project.documents.filter(state=DocumentState.WAITING).exists()
    job = project.jobs.filter(kind="sample").first()
    if job and not (job.finished_at and job.finished_at < timezone.now() - (REST_WHILE_READING if reading else REST)):
        return False
    last = project.rounds.first()
    if project.documents.filter(state=DocumentState.READ).count() != (last.documents_read if last else 0):
        return True
    # A round that could not fill its batch took all there was.
    return bool(last and last.queued * 2 > project.batch_size and unopened(project).count() * 3 < last.queued)


def sampling_poll() -> None:
    for project in filter(_round_is_due, Project.objects.all()):
        job_enqueue(project, "sample")
