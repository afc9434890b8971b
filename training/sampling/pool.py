"""What a strategy needs to know of a project, read from the database."""

from collections.abc import Iterator
from itertools import islice

from annotation.jobs.runner import JobContext
from annotation.labelling.gold.entities import gold_labels
from annotation.labelling.gold.origins import BY_PEOPLE
from annotation.labelling.queue.entities import asked
from annotation.models import Kind, Origin, Project, Sentence, Split
from models.sampling.query import PoolSentence, QueryContext
from models.sampling.uncertainty import UncertaintyMeter
from models.tagging.interface import TaggerInput
from models.tagging.model import EntityModel
from models.text.spans import DEFAULT_LABELS, Span
from training.runs.entities import example_of
from training.sampling.plan import focus_of

CHUNK_CHARACTERS = 2_000_000
CHUNK_TEXTS = 900
MOST_WEAK_EXAMPLES = 10_000
LEAST_TEST_MARKS = 10
"""With fewer marks than this in the test set, a label's F1 says little."""


def pool_chunks(context: JobContext) -> Iterator[list[PoolSentence]]:
    """The queue's `pool`, some contracts at a time. No query stays open in between, and memory stays flat."""
    project = context.job.project
    excluded = set(asked(project).values_list("fingerprint", flat=True))
    documents = project.documents.filter(family__split=Split.TRAINING, text__isnull=False)
    # In the order of their hashes, so that the first chunk is a fair sample.
    texts = list(documents.order_by("sha256").values_list("text_id", "text__length"))
    lengths: dict[int, int] = {}
    for done, (text, length) in enumerate(texts, 1):
        lengths[text] = length
        if done == len(texts) or len(lengths) == CHUNK_TEXTS or sum(lengths.values()) >= CHUNK_CHARACTERS:
            rows = Sentence.objects.filter(text__in=lengths).order_by("text", "index")
            yield [
                PoolSentence(
                    pk, TaggerInput(content, start, lengths[of], tuple(map(Span._make, hits))), of, fingerprint
                )
                for pk, of, fingerprint, content, start, hits in rows.values_list(
                    "pk", "text_id", "fingerprint", "content", "start", "hints"
                )
                if fingerprint not in excluded
            ]
            lengths = {}
            context.report(0.9 * done / len(texts))


def query_context(project: Project, model: EntityModel | None, quality: dict[str, dict]) -> QueryContext:
    """`quality` is the model's, on the test set."""
    by_people = {gold.sentence_id: gold for gold in gold_labels(project, split=Split.TRAINING, origins=BY_PEOPLE)}
    weak = list(islice(gold_labels(project, split=Split.TRAINING, origins=[Origin.WEAK]), MOST_WEAK_EXAMPLES))
    known = {gold.sentence_id: gold for gold in weak} | by_people
    shown = asked(project).order_by("pk").values_list("content", "split")
    return QueryContext(
        labels={label.name: label.definition for label in project.entity_labels()},
        examples=[example_of(gold) for gold in known.values()],
        asked=[content for content, split in shown if split == Split.TRAINING],
        meter=UncertaintyMeter(model) if model else None,
        f1={name: of["f1"]["value"] for name, of in quality.items() if of["entities"] >= LEAST_TEST_MARKS},
        focus=focus_of(project),
        known=frozenset(DEFAULT_LABELS if project.use_starter else ()),
        seed=project.rounds.filter(kind=Kind.ENTITY).count(),
    )
