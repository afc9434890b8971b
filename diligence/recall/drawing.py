"""Draws a round of the recall audit, from every contract that has been searched."""

import numpy as np
from django.db import transaction
from django.db.models import Max

from annotation.core.projects import project_lock
from annotation.errors import RefusedError
from annotation.jobs.runner import JobContext
from annotation.labelling.queue.topics import recall_tasks_queue
from annotation.models import DocumentText, Project, Sentence
from diligence.models.recall import RecallDraw, RecallExposure, RecallRound
from diligence.recall.measuring import exposures_of, own_cutoffs
from diligence.recall.rankings import Collection
from diligence.recall.services import require_no_round
from models.estimation.drawing import Floats, expose, probability_of
from training.clauses.scores import scores_of


def _patience(project: Project, collection: Collection) -> Floats:
    """Each sentence's random threshold for being drawn, which is the same at every round."""
    return np.concatenate(
        [
            np.random.default_rng([project.key.int, pk]).exponential(size=len(part))
            for pk, part in collection.texts.items()
        ]
    )


def _sentence_ids(collection: Collection, places: list[int]) -> dict[int, int]:
    texts, starts = list(collection.starts), list(collection.starts.values())
    needed, wanted = {texts[at - 1] for at in np.searchsorted(starts, places, "right")}, set(places)
    return {
        place: pk
        for text in needed
        for pk, index in Sentence.objects.filter(text=text).values_list("pk", "index")
        if (place := collection.starts[text] + index) in wanted
    }


def recall_draw_job(context: JobContext) -> dict[str, object]:
    """Draw the next round of sentences, and queue them for annotators."""
    project, options = context.job.project, context.job.options
    require_no_round(project)
    last_answer = project.annotations.aggregate(last=Max("pk", default=0))["last"]
    scores = scores_of(project)
    collection = Collection(project, scores)
    if not collection.size or not collection.topics:
        raise RefusedError("No contract has been searched for the topics yet.")
    if any(text not in collection.texts for text in exposures_of(project)):
        raise RefusedError("The contracts are being searched again. Ask for the round once that is done.")
    aimed = [topic for topic in scores.topics if topic.pk in options["topics"]] or scores.topics
    rates, cutoffs = np.zeros(collection.size), own_cutoffs(project, scores)
    for done, topic in enumerate(aimed):
        context.report(done / len(aimed))
        rates = np.maximum(rates, collection.ranking(topic, cutoffs[topic.pk]).rates())
    stored, patience = exposures_of(project), _patience(project, collection)
    before = np.concatenate([stored.get(pk, np.zeros(len(part))) for pk, part in collection.texts.items()])
    exposure = expose(before, patience, rates, options["size"])
    probability = probability_of(exposure)
    # Shuffled, so that a sentence's place in the stream does not give its score away.
    drawn = np.random.default_rng().permutation(np.flatnonzero(exposure > patience)).tolist()
    ids = _sentence_ids(collection, drawn)
    with transaction.atomic():
        context.confirm()
        require_no_round(project_lock(project))
        texts = set(DocumentText.objects.filter(current_of__project=project).values_list("pk", flat=True))
        if len(ids) < len(drawn) or not texts.issuperset(collection.texts):
            raise RefusedError("A contract was deleted while the round was being drawn. Ask for it again.")
        round = RecallRound.objects.create(
            project=project, size=0, least_probability=probability.min(), last_answer=last_answer
        )
        parts = np.split(exposure, list(collection.starts.values())[1:])
        rows = [
            RecallExposure(text_id=pk, joined=round, values=part.tobytes())
            for pk, part in zip(collection.texts, parts, strict=True)
        ]
        RecallExposure.objects.bulk_create(
            rows, 500, update_conflicts=True, unique_fields=["text"], update_fields=["values"]
        )
        draws = [RecallDraw(project=project, sentence_id=ids[at], next_probability=probability[at]) for at in drawn]
        RecallDraw.objects.bulk_create(
            draws, 2000, update_conflicts=True, unique_fields=["sentence"], update_fields=["next_probability"]
        )
        round.size = recall_tasks_queue(project, [ids[at] for at in drawn])
        round.save()
    said = f"{round.size:,} sentences wait to be labelled." if round.size else "Every sentence has been audited."
    return {"drawn": round.size, "message": said}
