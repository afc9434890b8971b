"""A version's out-of-fold estimate, which speaks for a label until the test set can."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from annotation.models import Split
from models.estimation.estimates import ALL, WeightedSample, span_cores, without_bare_figures
from models.tagging.interface import Example, Prediction
from training.models import ModelVersion, OutOfFoldError
from training.registry.in_use import labels_of

MOST_ERRORS_A_LABEL = 20


def estimate_store(version: ModelVersion, examples: Sequence[Example], predictions: Sequence[Prediction]) -> None:
    """Store a version's figures and errors on training examples, each predicted by a fold that had not seen it."""
    labels = labels_of(version)
    # Agreeing with a teacher's labels says nothing about being right.
    pairs = [
        pair for pair in zip(examples, predictions, strict=True) if pair[0].weight == 1 or not version.run.teacher_id
    ]
    if not pairs:
        return
    sample = WeightedSample([replace(example, weight=1.0) for example, _ in pairs], labels)
    counts = sample.count([prediction for _, prediction in pairs])
    version.estimate = without_bare_figures(sample.quality(counts))
    for label, (right, wrong, missed) in zip([*labels, ALL], counts.sum(axis=0).astype(int).tolist(), strict=True):
        version.estimate[label] |= {"right": right, "wrong": wrong, "missed": missed}
    version.save(update_fields=["estimate"])
    version.errors.all().delete()
    OutOfFoldError.objects.bulk_create(_errors(version, pairs, labels))


def _errors(
    version: ModelVersion, pairs: Sequence[tuple[Example, Prediction]], labels: Sequence[str]
) -> Iterator[OutOfFoldError]:
    listed: Counter[str] = Counter()
    errors = []
    for example, prediction in pairs:
        text = example.sentence.text
        for label in {span.label for span in (*example.spans, *prediction.spans)}.intersection(
            labels
        ) - example.unknown:
            expected = span_cores(text, example.spans, label)
            found = span_cores(text, prediction.spans, label)
            if expected != found and listed[label] < MOST_ERRORS_A_LABEL:
                listed[label] += 1
                place = (example.sentence.document_length, example.sentence.offset, text)
                errors.append((place, label, sorted(expected - found), sorted(found - expected)))
    sentences = version.project.sentences.filter(split=Split.TRAINING, content__in={error[0][2] for error in errors})
    rows = sentences.values_list("pk", "text__length", "start", "content")
    ids = {(length, start, content): pk for pk, length, start, content in rows}
    for place, label, missed, wrong in errors:
        if place in ids:
            yield OutOfFoldError(version=version, sentence_id=ids[place], label=label, expected=missed, found=wrong)
