"""Searching the pool, and queueing sentences by hand."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F

from annotation.errors import RefusedError
from annotation.labelling.queue import Pick, pattern_prefill, pool, requested, task_from, unopened
from annotation.models import Project, Purpose, Sentence, Task
from annotation.projects.services import project_lock
from models.text.spans import Span

MOST_FOUND = 25
MOST_WORDS = 12
_MOST_COPIES = 20


def pool_search(project: Project, query: str) -> list[Sentence]:
    """Sentences that hold every word, those with pattern hits first, and the same words only once."""
    words = query.replace("\0", " ").split()
    if not 0 < len(words) <= MOST_WORDS or len(query) > 200:
        raise RefusedError(f"Search for 1 to {MOST_WORDS} words, of at most 200 characters in all.")
    matching = pool(project).annotate(document_id=F("text__document"), document_name=F("text__document__name"))
    for word in words:
        matching = matching.filter(content__icontains=word)
    found: dict[int, Sentence] = {}
    for sentence in matching.order_by("-promise")[: MOST_FOUND * _MOST_COPIES]:
        found.setdefault(sentence.fingerprint, sentence)
    return list(found.values())[:MOST_FOUND]


@transaction.atomic
def sentences_request(project: Project, ids: Collection[int], *, by: User) -> list[Task]:
    """They are handed out before any sampled task, and no round removes them."""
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
