"""Draws the test set: random sentences, with known probabilities, from documents that no model learns from."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from annotation.jobs.cursors import cursor_of
from annotation.models import Document, DocumentText, Kind, Project, Purpose, Split, TaskState
from models.estimation.drawing import expose, probability_of, rates_of, strata_of
from training.models import EvaluationDraw, EvaluationExposure

DRAWS = 20
DRAW_AGAIN_BELOW = 5
REASON = "Drawn at random, to measure the models"


class Look(NamedTuple):
    """What a model makes of a sentence."""

    sentence_id: int
    found: set[str]
    near: bool
    marks: int = 1


def held_out_documents(project: Project) -> QuerySet[Document]:
    return project.documents.filter(family__split=Split.TEST, text__isnull=False)


def sentences_draw(project: Project, kind: Kind, looks_by_text: Mapping[int, list[Look]]) -> list[int]:
    """Draw more sentences, and return their ids. Call with the project's lock.

    They come in the order of their drawing, so that the ones labelled so far are a fair sample too.
    """
    texts = DocumentText.objects.filter(current_of__in=held_out_documents(project)).order_by("pk")
    stored = dict(EvaluationExposure.objects.filter(text__in=texts, kind=kind).values_list("text_id", "values"))
    sizes = {}
    looks = []
    patiences, exposures = [np.zeros(0)], [np.zeros(0)]
    for pk, digest, reader_version in texts.values_list("pk", "document__sha256", "reader_version"):
        if look := looks_by_text.get(pk):
            looks += look
            sizes[pk] = len(look)
            # Fixed by the file itself, so that it is the same at every drawing.
            seed = [int(digest, 16), reader_version] + [1] * (kind == Kind.TOPIC)
            patiences.append(np.random.default_rng(seed).exponential(size=len(look)))
            exposures.append(np.frombuffer(stored[pk]) if pk in stored else np.zeros(len(look)))
    patience, before = np.concatenate(patiences), np.concatenate(exposures)
    strata = strata_of([look.found for look in looks], [look.near for look in looks])
    rates = rates_of(strata, [look.marks for look in looks])
    exposure = expose(before, patience, rates, DRAWS)
    drawn = sorted(np.flatnonzero(exposure > patience).tolist(), key=lambda index: patience[index] / rates[index])
    probability = probability_of(exposure)
    of = {"project": project, "kind": kind}
    draws = [
        EvaluationDraw(**of, sentence_id=looks[at].sentence_id, stratum=strata[at].strip(), probability=probability[at])
        for at in drawn
    ]
    parts = np.split(exposure, np.cumsum(list(sizes.values()), dtype=int))
    rows = [
        EvaluationExposure(text_id=pk, kind=kind, values=part.tobytes()) for pk, part in zip(sizes, parts, strict=False)
    ]
    EvaluationExposure.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["text", "kind"], update_fields=["values"]
    )
    EvaluationDraw.objects.bulk_create(
        draws, update_conflicts=True, unique_fields=["sentence", "kind"], update_fields=["probability"]
    )
    return [looks[at].sentence_id for at in drawn if before[at] <= patience[at]]


def draw_is_due(project: Project, kind: Kind, job_kind: str, *, documents: int) -> bool:
    waiting = project.tasks.filter(kind=kind, purpose=Purpose.TEST, state=TaskState.QUEUED, turn=0)
    if not documents or waiting.count() >= DRAW_AGAIN_BELOW:
        return False
    return cursor_of(project, job_kind).position != {"drawn": 0, "documents": documents}
