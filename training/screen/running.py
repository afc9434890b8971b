"""The screen's jobs: ask about the passages that have no answer yet, and pass the answers on."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import NamedTuple

import numpy as np
from django.db import IntegrityError, transaction
from django.db.models import F

from annotation.errors import RefusedError
from annotation.jobs.runner import JobContext
from annotation.labelling.queue.topics import model_answers_store
from annotation.models import Label, Project, Sentence
from training.clauses.scores import scores_of
from training.clauses.screening import PASSAGE_SENTENCES
from training.clauses.search import clauses_refresh
from training.models.screen import LanguageModel, ScreenedPassage, ScreenMode, ScreenVerdict, TopicScreen
from training.screen.client import Client
from training.screen.prompt import Prompt, Reply, instructions_for
from training.screen.services import ANNOTATOR, examples_for, language_model_of, modes_of

DOCUMENTS_AT_ONCE = 50


class SearchedContract(NamedTuple):
    text_id: int
    document_id: int
    found: dict[Label, set[int]]
    """By topic, the sentences that the clause model puts over the cut-off."""


class ScreenPassage(NamedTuple):
    topic: Label
    first: int
    digest: str
    prompt: Prompt
    sentence_ids: list[int]
    asked_before: bool


class Screening:
    def __init__(self, project: Project, model: LanguageModel, client: Client) -> None:
        self.project, self.model, self.client = project, model, client
        self.modes, self.scores = modes_of(project), scores_of(project)
        self.instructions = {
            topic: instructions_for(topic.name, topic.definition, examples_for(topic))
            for topic in self.scores.topics
            if topic.pk in self.modes
        }
        self.counts: Counter[str] = Counter()

    def contracts(self) -> list[SearchedContract]:
        columns = [(at, topic) for at, topic in enumerate(self.scores.topics) if topic in self.instructions]
        cutoffs = self.scores.cutoffs
        return [
            SearchedContract(
                text, document, {t: set(np.flatnonzero(scores[:, at] >= cutoffs[at]).tolist()) for at, t in columns}
            )
            for text, document, scores in self.scores.texts()
        ]

    def _digest(self, topic: Label, sentences: list[str]) -> str:
        """Examples from labelling are left out: they change all day, and every change would be paid for again."""
        asked = [self.model.url, self.model.name, topic.name, topic.definition, topic.details.examples, sentences]
        return hashlib.sha256(json.dumps(asked).encode()).hexdigest()

    def unanswered(self, contract: SearchedContract) -> Iterator[ScreenPassage]:
        """Ahead of the model, a passage in which it finds nothing is not sent: no answer could change the result."""
        rows = list(Sentence.objects.filter(text=contract.text_id).order_by("index").values_list("pk", "content"))
        stored = ScreenedPassage.objects.filter(text=contract.text_id)
        held = {row[:2]: row[2:] for row in stored.values_list("topic", "first", "digest", "verdict")}
        for topic, found in contract.found.items():
            for first in range(0, len(rows), PASSAGE_SENTENCES):
                if self.modes[topic.pk] == ScreenMode.AHEAD and found.isdisjoint(
                    range(first, first + PASSAGE_SENTENCES)
                ):
                    continue
                ids, texts = map(list, zip(*rows[first : first + PASSAGE_SENTENCES], strict=True))
                digest, (earlier, verdict) = self._digest(topic, texts), held.get((topic.pk, first), ("", ""))
                if digest != earlier or verdict == ScreenVerdict.UNKNOWN:
                    yield ScreenPassage(
                        topic, first, digest, Prompt(self.instructions[topic], texts), ids, digest == earlier
                    )

    def answer(self, contract: SearchedContract, passages: list[ScreenPassage], report: Callable[[], None]) -> None:
        report()
        if not passages:
            return
        same = ScreenedPassage.objects.filter(topic__in=self.instructions, digest__in=[one.digest for one in passages])
        cache = {
            row.digest: Reply(ScreenVerdict(row.verdict), row.named)
            for row in same.exclude(verdict=ScreenVerdict.UNKNOWN)
        }
        to_ask = [passage for passage in passages if passage.digest not in cache]
        try:
            for passage in passages:
                if passage.digest in cache:
                    self._store(contract, passage, cache[passage.digest])
            for place, reply in self.client.ask([passage.prompt for passage in to_ask], report):
                self._store(contract, to_ask[place], reply)
        except IntegrityError:  # the contract was deleted, and no more of it may be sent
            pass
        finally:
            clauses_refresh(self.project, [contract.document_id])

    @transaction.atomic
    def _store(self, contract: SearchedContract, passage: ScreenPassage, reply: Reply) -> None:
        topic, first, ids = passage.topic, passage.first, passage.sentence_ids
        said = {"digest": passage.digest, "verdict": reply.verdict, "named": reply.named}
        ScreenedPassage.objects.update_or_create(text_id=contract.text_id, topic=topic, first=first, defaults=said)
        if not TopicScreen.objects.filter(topic=topic, mode=self.modes[topic.pk]).update(changes=F("changes") + 1):
            raise RefusedError(f"The screen was changed for {topic.name} while it ran. Run it again.")
        # Of a passage's sixteen "no"s, only those that contradict the clause model would teach it anything.
        flagged = [pk for at, pk in enumerate(ids, first) if at in contract.found[topic]]
        answers = dict.fromkeys(flagged, False) if reply.verdict == ScreenVerdict.IRRELEVANT else {}
        if answers := answers | {ids[at]: True for at in reply.named}:
            model_answers_store(self.project, topic, answers, by=ANNOTATOR + self.model.name)
        self.counts[reply.verdict] += 1


def screen_job(context: JobContext) -> dict[str, object]:
    """Put the passages that have no answer yet to the language model."""
    project = context.job.project
    if (model := language_model_of(project)) is None:
        raise RefusedError("The language model was turned off.")
    with closing(Client(model)) as client:
        screening = Screening(project, model, client)
        contracts, again = screening.contracts(), []
        for done, contract in enumerate(contracts):
            passages = list(screening.unanswered(contract))
            again += [contract] * any(passage.asked_before for passage in passages)
            fresh = [passage for passage in passages if not passage.asked_before]
            screening.answer(contract, fresh, partial(context.report, done / len(contracts)))
        # Last, so that passages which always fail cannot keep the others from being asked.
        for contract in again:
            passages = [passage for passage in screening.unanswered(contract) if passage.asked_before]
            screening.answer(contract, passages, partial(context.report, 1, "Asking again about unknown passages."))
    counts = {verdict: screening.counts[verdict] for verdict in ScreenVerdict.values}
    said = "Passages screened: " + ", ".join(f"{count:,} {verdict}" for verdict, count in counts.items()) + "."
    if counts[ScreenVerdict.UNKNOWN]:
        said += f" For the last unknown one, {client.problem}."
    if screening.scores.pending:
        said += " Some contracts have not been searched yet: run the screen again when they have."
    return {**counts, "message": said}


def screen_apply_job(context: JobContext) -> dict[str, object]:
    """Bring the stored clauses in line after a change of mode."""
    project = context.job.project
    screened = ScreenedPassage.objects.filter(topic__project=project).values("text")
    documents = list(project.documents.filter(text__in=screened).values_list("pk", flat=True))
    for done in range(0, len(documents), DOCUMENTS_AT_ONCE):
        context.report(done / len(documents))
        clauses_refresh(project, documents[done : done + DOCUMENTS_AT_ONCE])
    return {"documents": len(documents)}
