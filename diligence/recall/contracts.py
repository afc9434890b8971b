"""How many contracts have a clause and are not listed: the model's estimate, and an audit that reads some in full."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Avg, QuerySet
from django.template.defaultfilters import pluralize

from annotation.activity.log import activity_record
from annotation.core.projects import project_lock
from annotation.errors import RefusedError
from annotation.labelling.labels import topics_of
from annotation.models import Document, Label, Project
from annotation.models.activity import Action
from diligence.models.recall import ContractAudit, ContractDraw, FullReading
from models.recall.contracts import WORDS_AN_HOUR, contracts_about, contracts_at_most
from training.clauses.findings import FOUND, Finding, TopicAnswer, TopicTally, findings_of, with_finding

METHOD = (
    "The estimate of contracts that are not listed comes from the model's probabilities until there is an audit. In an "
    "audit, people read contracts that were drawn at random, in full. The “at most” that follows holds with 95% "
    "confidence for each topic, however unusual a clause's wording, provided that the readers miss nothing."
)
SIZES = (10, 20, 40, 80, 160)
USUAL_SIZE = 20
LARGEST_ROUND = 1000
CHARACTERS_A_WORD = 6.3


@dataclass(frozen=True)
class MissedContracts:
    """Of one topic's contracts that were searched, are not listed, and have not been read in full."""

    unlisted: int
    about: float
    at_most: int | None = None
    """None until an audit has covered the topic."""
    read: int = 0
    met: int = 0
    """Of the unlisted contracts that the audit read, those that had the clause."""
    uncovered: int = 0
    """Those that were added or left the list after the draw. Each counts towards `at_most`."""
    not_searched: int = 0

    @property
    def short(self) -> str:
        """The figures for a table's cell."""
        if not self.unlisted:
            return "Unknown" if self.not_searched else "None"
        about = f"About {round(self.about):,}" if round(self.about) else "Fewer than 1"
        return f"{about} (not audited)" if self.at_most is None else f"{about}, at most {self.at_most:,}"

    @property
    def headline(self) -> str:
        if not self.unlisted:
            return "Every searched contract is listed or was read in full."
        count = round(self.about)
        about = f"About {count:,} contract{pluralize(count)}" if count else "Fewer than one contract"
        if self.at_most is None:
            return f"{about} may have this clause and not be listed, by the model's own estimate."
        return f"{about}, and at most {self.at_most:,}, may have this clause and not be listed."

    @property
    def text(self) -> str:
        said = [self.headline]
        if self.at_most is not None:
            said.append(f"Of the unlisted contracts, {self.read:,} were read in full, and {self.met:,} had the clause.")
        if self.uncovered:
            said.append(f"The “at most” includes {self.uncovered:,} that came after the draw or have left the list.")
        if self.not_searched:
            said.append(f"Not searched, and so not counted: {self.not_searched:,}.")
        return " ".join(said)


def _readings(project: Project) -> dict[int, list[int]]:
    """By document, the topics that it was read in full for."""
    return dict(FullReading.objects.filter(document__project=project).values_list("document", "topics"))


def _unlisted(answers: Mapping[int, TopicAnswer]) -> dict[int, float]:
    """The probability of each contract that was searched and is not on a topic's list."""
    return {
        document: probability or 0
        for document, (finding, probability) in answers.items()
        if finding in (Finding.TO_CHECK, Finding.NONE)
    }


def unread_draws(project: Project) -> QuerySet[ContractDraw]:
    """The contracts that the audit is waiting for."""
    return round_draws(project).filter(read=False)


def round_draws(project: Project) -> QuerySet[ContractDraw]:
    """The contracts of the audit's latest round."""
    audit = ContractAudit.objects.filter(project=project).first()
    draws = ContractDraw.objects.filter(audit__project=project).order_by("position")
    return draws.filter(position__gte=audit.earlier, position__lt=audit.size) if audit else draws.none()


def missed_contracts(
    project: Project, topics: Sequence[Label], tallies: Mapping[int, TopicTally]
) -> dict[int, MissedContracts]:
    """Work out each topic's figures, by its id. A round counts once all of it is read."""
    readings, audit = _readings(project), ContractAudit.objects.filter(project=project).first()
    counted = 0 if audit is None else audit.earlier if unread_draws(project).exists() else audit.size
    draws = list(audit.draws.values_list("document", "position", "unlisted")) if audit and counted else []
    in_full, missed = findings_of(project, topics, list(readings)) if readings else {}, {}
    for topic in topics:
        (contracts, expected), key = tallies[topic.pk], str(topic.pk)
        answers = in_full.get(topic.pk, {})
        read = {pk: chance for pk, chance in _unlisted(answers).items() if topic.pk in readings[pk]}
        unlisted = contracts[Finding.TO_CHECK] + contracts[Finding.NONE] - len(read)
        expected, not_searched = max(0, expected - sum(read.values())), contracts[Finding.NOT_SEARCHED]
        then = {document: chances[key] for document, _, chances in draws if key in chances}
        sample = {document for document, position, _ in draws if position < counted and document in then}
        if not sample:
            missed[topic.pk] = MissedContracts(unlisted, expected, not_searched=not_searched)
            continue
        confirmed = then.keys() & _contracts_with(project, topic, Finding.CONFIRMED)
        elsewhere = _contracts_with(project, topic, *FOUND, Finding.NOT_SEARCHED) | read.keys()
        met, uncovered = len(confirmed & sample), unlisted - len(then.keys() - elsewhere)
        remaining = max(0, contracts_at_most(len(then), len(sample), met) - len(confirmed))
        at_most = min(remaining + uncovered, unlisted)
        foreseen = sum(then[document] for document in sample)
        about = min(contracts_about(expected, foreseen, unlisted, len(sample), met), at_most)
        missed[topic.pk] = MissedContracts(unlisted, about, at_most, len(sample), met, uncovered, not_searched)
    return missed


def _contracts_with(project: Project, topic: Label, *findings: Finding) -> set[int]:
    return set(project.documents.filter(with_finding(project, topic, findings)).order_by().values_list("pk", flat=True))


def round_options(project: Project, missed: Mapping[int, MissedContracts]) -> list[dict[str, Any]]:
    """List the rounds on offer: their hours, and the bound on the worst topic if the readers find nothing more."""
    worst = max(missed.values(), key=lambda one: one.unlisted, default=MissedContracts(0, 0))
    length = project.documents.contracts().aggregate(mean=Avg("text__length"))["mean"] or 0
    covered, options = worst.unlisted - worst.uncovered, []
    for size in sorted({min(size, worst.unlisted) for size in SIZES} - {0}):
        bound = contracts_at_most(covered + worst.read, min(size, covered) + worst.read, worst.met) - worst.met
        hours = size * length / CHARACTERS_A_WORD / WORDS_AN_HOUR
        options.append({"contracts": size, "hours": hours, "at_most": bound + worst.uncovered})
    return options


@transaction.atomic
def contracts_draw(project: Project, *, size: int = USUAL_SIZE, afresh: bool = False) -> int:
    """Ask for more contracts to be read, and return how many. `afresh` takes in what has changed since the draw."""
    if not 1 <= size <= LARGEST_ROUND:
        raise RefusedError(f"A round has from 1 to {LARGEST_ROUND:,} contracts.")
    if unread_draws(project_lock(project)).exists():
        raise RefusedError("Some contracts are still waiting to be read. Finish or stop that round first.")
    audit = None if afresh else ContractAudit.objects.filter(project=project, size__gt=0).first()
    audit = audit or _audit_begin(project)
    positions = list(audit.draws.filter(position__gte=audit.size).order_by("position").values_list("position")[:size])
    if not positions:
        raise RefusedError("There is no contract left to draw.")
    audit.earlier, audit.size = audit.size, positions[-1][0] + 1
    audit.save()
    activity_record(project, Action.SETTINGS, f"Drew contracts to audit the report ({len(positions):,}).")
    return len(positions)


def _audit_begin(project: Project) -> ContractAudit:
    """Put every contract that is unlisted on some topic in a random order, and note those topics."""
    answers, readings = findings_of(project, topics_of(project)), _readings(project)
    unlisted: dict[int, dict[str, float]] = {}
    for topic in answers:
        for document, probability in _unlisted(answers[topic]).items():
            if topic not in readings.get(document, ()):
                unlisted.setdefault(document, {})[str(topic)] = round(probability, 4)
    ContractAudit.objects.filter(project=project).delete()
    audit = ContractAudit.objects.create(project=project)
    order = random.SystemRandom().sample(list(unlisted), len(unlisted))
    draws = (
        ContractDraw(audit=audit, document_id=pk, position=at, unlisted=unlisted[pk]) for at, pk in enumerate(order)
    )
    ContractDraw.objects.bulk_create(draws, 2000)
    return audit


@transaction.atomic
def contracts_round_stop(project: Project) -> None:
    """Give up the round under way. What was read in it counts with the next."""
    if unread_draws(project_lock(project)).exists():
        audit = ContractAudit.objects.get(project=project)
        audit.size = audit.earlier
        audit.save()
        activity_record(project, Action.SETTINGS, "Stopped a round of the contract audit.")


@transaction.atomic
def reading_mark(document: Document, *, read: bool, by: User) -> None:
    """Note that someone has read a drawn contract in full and confirmed every clause in it, or take that back."""
    project = project_lock(document.project)
    if not round_draws(project).filter(document=document).exists():
        raise RefusedError("This contract is not in the audit's latest round.")
    if round_draws(project).filter(document=document, read=not read).update(read=read):
        FullReading.objects.filter(document=document).delete()
        if read:
            FullReading.objects.create(document=document, by=by, topics=[topic.pk for topic in topics_of(project)])
        done = "Read" if read else "Withdrew the reading of"
        activity_record(
            project, Action.REVIEW, f"{done} {document.name} (contract {document.pk}) for the audit.", by=by
        )
