"""A transformer labels the sentences that nobody has, so that the fast BiLSTM-CRF can learn from it."""

import random

from annotation.jobs.runner import JobContext
from annotation.labelling.gold.entities import GoldLabel
from annotation.models import Origin
from models.tagging.model import load_model
from models.text.spans import Span
from training.models import ModelVersion
from training.registry.storage import version_folder
from training.runs.taggers import unlabelled_sentences

MOST_SENTENCES = 60_000
CHUNK = 500
# The teacher's doubtful answers would teach its mistakes.
MOST_UNCERTAINTY = 0.5


def teacher_labels(context: JobContext, teacher: ModelVersion) -> list[GoldLabel]:
    project = teacher.project
    model = load_model(version_folder(teacher))
    pool = unlabelled_sentences(project)
    ids = list(pool.order_by("pk").values_list("pk", flat=True))
    ids = sorted(random.Random(0).sample(ids, min(len(ids), MOST_SENTENCES)))
    labels = frozenset(project.label_names())
    unknown = labels - frozenset(model.labels)
    taught = []
    for first in range(0, len(ids), CHUNK):
        context.report(first / len(ids), f"Step 1 of 2: {teacher.name} labels the other sentences")
        chunk = project.sentences.filter(pk__in=ids[first : first + CHUNK]).select_related("text__document")
        sentences = list(chunk.defer("text__content", "text__layout").order_by("pk"))
        inputs = [sentence.tagger_input(sentence.text.length) for sentence in sentences]
        for sentence, given, found in zip(sentences, inputs, model.predict(inputs), strict=True):
            document = sentence.text.document
            if found.uncertainty <= MOST_UNCERTAINTY and document.family_id:
                spans = tuple(Span(*span[:3]) for span in found.spans if span.label in labels)
                taught.append(
                    GoldLabel(sentence.pk, document.pk, document.family_id, given, Origin.MODEL, spans, unknown)
                )
    context.reports.clear()
    return taught
