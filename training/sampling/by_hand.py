"""Searching the pool, and queueing sentences by hand."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q

from annotation.core.projects import project_lock
from annotation.documents.search import holding
from annotation.errors import RefusedError
from annotation.labelling.queue.entities import Pick, asked, pattern_prefill, pool, task_from
from annotation.labelling.queue.waiting import requested, unopened
from annotation.models import Project, Purpose, Sentence, Split, Task
from models.text.spans import Span

MOST_FOUND = 25
MOST_WORDS = 12
MOST_CONTRACTS = 400
_MOST_COPIES = 20


def pool_search(project: Project, query: str) -> list[Sentence]:
    """Sentences that hold every word, those with pattern hits first, and the same words only once."""
    words = query.replace("\0", " ").split()
    if not 0 < len(words) <= MOST_WORDS or len(query) > 200:
        raise RefusedError(f"Search for 1 to {MOST_WORDS} words, of at most 200 characters in all.")
    matching = Sentence.objects.filter(*(Q(content__icontains=word) for word in words), text__in=_texts(project, words))
    best = list(matching.order_by("-priority").values_list("pk", "fingerprint")[: MOST_FOUND * _MOST_COPIES])
    found: dict[int, int] = {}
    for pk, fingerprint in best:
        found.setdefault(fingerprint, pk)
    taken = set(asked(project).filter(fingerprint__in=found).values_list("fingerprint", flat=True)) if found else ()
    chosen = Sentence.objects.filter(pk__in=[pk for same, pk in found.items() if same not in taken][:MOST_FOUND])
    return list(
        chosen.annotate(document_id=F("text__document"), document_name=F("text__document__name")).order_by("-priority")
    )


def _texts(project: Project, words: list[str]) -> list[int]:
    """Of a large collection, only some of the contracts in which the index finds every word."""
    documents = project.documents.filter(family__split=Split.TRAINING, text__isnull=False).order_by()
    if documents[MOST_CONTRACTS:].exists():
        documents = documents.filter(*map(holding, words))
    return list(documents.values_list("text", flat=True)[:MOST_CONTRACTS])


@transaction.atomic
def sentences_request(project: Project, ids: Collection[int], *, by: User) -> list[Task]:
    """Queue sentences by hand. They are handed out before any sampled task, and no round removes them."""
    project = project_lock(project)
    sentences = pool(project).in_bulk(ids)
    if missing := sorted(set(ids) - set(sentences)):
        raise RefusedError(
            f"Sentence {missing[0]} cannot be queued: it is not one of this project's training sentences, "
            "or its words have been asked already."
        )
    distinct = {sentence.fingerprint: sentence for sentence in map(sentences.__getitem__, ids)}
    unopened(project).filter(sentence__fingerprint__in=distinct).delete()
    labels, tasks = project.label_names(), []
    for sentence in distinct.values():
        prefill = pattern_prefill(Span(*hit) for hit in sentence.hints if hit[2] in labels)
        task = task_from(project, Pick(sentence.pk, f"Queued by {by.get_username()}", prefill), chosen_by="hand")
        task.purpose = Purpose.REQUESTED
        tasks.append(task)
    return Task.objects.bulk_create(tasks)


@transaction.atomic
def request_withdraw(project: Project, task_id: int) -> None:
    if not requested(project_lock(project)).filter(pk=task_id).delete()[0]:
        raise RefusedError("That task is not waiting by request. Someone may have opened it.")
