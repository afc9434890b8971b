"""Makes an experiment out of the labels in two projects, or in the two sides of one."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from annotation.documents.reading import document_restore
from annotation.errors import RefusedError
from annotation.labelling.gold.entities import GoldLabel, gold_labels
from annotation.labelling.gold.origins import BY_PEOPLE
from annotation.models import Origin, Project, Split
from models.sampling.query import PoolSentence
from models.tagging.interface import Example
from models.tagging.model import STARTER
from training.registry.runtime import project_runtime
from training.runs.encoders import NONE, default_encoder, encoder_fetch, languages_of
from training.runs.entities import example_of
from training.simulation.replay import Experiment
from training.simulation.scoring import KnownContract

KNOWN = (*BY_PEOPLE, Origin.WEAK)


def experiment_of(project: Project, test: Project, *, starter: bool = False) -> Experiment:
    """Load the pool and the test set of a simulation.

    A project that is its own test is scored on its test side. A file that is in both is left out of the pool.
    """
    pool_side, test_side = (Split.TRAINING, Split.TEST) if project == test else (None, None)
    tested = list(gold_labels(test, split=test_side, origins=KNOWN))
    documents = test.documents.select_related("text").in_bulk({gold.document_id for gold in tested})
    hashes = {document.sha256 for document in documents.values()}
    leaked = {pk for pk, sha256 in project.documents.values_list("pk", "sha256") if sha256 in hashes}
    known = [gold for gold in gold_labels(project, split=pool_side, origins=KNOWN) if gold.document_id not in leaked]
    if not (marked := _marked(known)):
        raise RefusedError(
            f"{project.slug} has no marked sentences outside the test contracts. Label some, or import known values."
        )
    if not marked & _marked(tested):
        where = f"The test side of {test.slug}" if project == test else test.slug
        raise RefusedError(f"{where} has no marks to test on for {', '.join(sorted(marked))}.")

    def as_answer(gold: GoldLabel) -> Example:
        sentence = gold.sentence if starter else replace(gold.sentence, hints=())
        return replace(example_of(gold), sentence=sentence, weight=1.0)

    answers = {gold.sentence_id: as_answer(gold) for gold in known}
    fingerprints = dict(project.sentences.values_list("pk", "fingerprint"))
    by_document = defaultdict(list)
    not_in_test = marked - set(test.label_names())
    for gold in tested:
        by_document[gold.document_id].append(replace(as_answer(gold), unknown=gold.unknown | not_in_test))
    languages = languages_of([gold.sentence.text for gold in known])
    base = default_encoder(languages)
    return Experiment(
        labels={label.name: label.definition for label in project.entity_labels() if label.name in marked},
        pool=[
            PoolSentence(pk := gold.sentence_id, answers[pk].sentence, gold.document_id, fingerprints[pk])
            for gold in known
        ],
        answers=answers,
        test=[
            # Without page maps, no PDF is opened to find boxes.
            KnownContract(replace(document_restore(documents[pk]), page_maps=[]), examples, test.chosen_date_order)
            for pk, examples in by_document.items()
        ],
        starter=STARTER if starter else None,
        batch_size=project.batch_size,
        encoder=None if base == NONE else encoder_fetch(base),
        languages=languages,
        runtime=project_runtime(project),
    )


def _marked(labelled: Iterable[GoldLabel]) -> set[str]:
    return {span.label for gold in labelled for span in gold.spans}
