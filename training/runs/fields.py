"""The quick job that teaches each field's ranker from a project's known values."""

import hashlib
from collections.abc import Callable
from functools import cached_property, partial

from django.db import transaction
from django.db.models import Count, Max

from annotation.core.projects import project_lock
from annotation.documents.reading import document_restore
from annotation.jobs.runner import JobContext
from annotation.jobs.services import job_enqueue, job_enqueue_unasked
from annotation.labelling.known_values import MOST_CONTRACTS, gold_values
from annotation.models import DocumentText, Job, KnownValue, Project, ValueSource
from lexiscan.extraction import Extractor
from lexiscan.fields.contract import ContractText
from lexiscan.fields.schema import STANDARD_FIELDS, Field
from lexiscan.fields.teaching import FieldExample, teach_field
from training.job_table import TrainingJob
from training.registry.fields import fields_in_use, mentions_store, stored_mentions
from training.registry.in_use import ModelInUse, model_in_use
from training.registry.runtime import project_runtime
from training.registry.storage import starter_name

_PRECEDENCE = (ValueSource.MODEL, ValueSource.REGISTER, ValueSource.REVIEW)
_MODEL_WEIGHT = 0.5


def _due(project: Project) -> dict[str, tuple[Field, str] | None]:
    """Each field whose ranker is out of date, with the digest of what it should learn from. None if that is nothing."""
    fields = STANDARD_FIELDS | {field.name: field for field in fields_in_use(project).own}
    known = KnownValue.objects.filter(document__project=project, label__in=fields)
    wanted = {
        label: hashlib.sha256(
            repr([fields[label], state, project.date_order, project.use_starter, starter_name()]).encode()
        ).hexdigest()
        for label, *state in known.order_by().values_list("label").annotate(Count("pk"), Max("changed_at"))
    }
    held = dict(project.taught_fields.values_list("label", "digest"))
    changed = (label for label in sorted({*wanted, *held}) if wanted.get(label) != held.get(label))
    return {label: (fields[label], wanted[label]) if label in wanted else None for label in changed}


def fields_request(project: Project, *, send: bool = True) -> Job | None:
    """Queue the job, if any field has something new to learn."""
    return job_enqueue(project, TrainingJob.FIELDS, send=send) if _due(project) else None


def fields_poll(project: Project) -> None:
    if _due(project):
        job_enqueue_unasked(project, TrainingJob.FIELDS)


def fields_job(context: JobContext) -> dict[str, object]:
    """Refit the rankers that are out of date. The records follow by themselves, since their settings change."""
    project = context.job.project
    due = _due(project)
    contracts = _Contracts(project, model_in_use(project))
    summaries = []
    for done, (label, lesson) in enumerate(due.items()):
        if lesson is None:
            project.taught_fields.filter(label=label).delete()
            continue
        field, digest = lesson
        examples = _examples(field, contracts, partial(context.report, done / len(due)))
        taught = teach_field(field, examples, starter=project.use_starter)
        stored = {
            "digest": digest,
            "ranker": taught.ranker.to_dict() if taught.ranker.contracts else None,
            "contracts": len(examples),
            "held_out": taught.held_out,
        }
        with transaction.atomic():
            context.confirm()
            row, _ = project_lock(project).taught_fields.update_or_create(label=label, defaults=stored)
        summaries.append(f"{label}: {row.summary}")
    contracts.keep_topics()
    return {"fields": list(due), "message": "\n".join(summaries) or "No field had anything new to learn."}


class _Contracts:
    """The contracts that teach, each read once for all the fields."""

    def __init__(self, project: Project, in_use: ModelInUse) -> None:
        self.project = project
        self.in_use = in_use
        self._read: dict[int, ContractText] = {}
        self._unscored: dict[int, ContractText] = {}

    @cached_property
    def _extractor(self) -> Extractor:
        runtime = project_runtime(self.project)
        return Extractor(self.in_use.folder(), date_order=self.project.chosen_date_order, runtime=runtime)

    def get(self, pk: int) -> ContractText | None:
        documents = self.project.documents.select_related("text").exclude(text=None)
        if pk not in self._read and (document := documents.filter(pk=pk).first()) and document.text_id:
            read = document_restore(document)
            stored = stored_mentions(document, read, self._extractor, self.in_use.key)
            self._read[pk] = stored or self._extractor.propose(read)
            if not (stored and stored.topics):
                self._unscored[document.text_id] = self._read[pk]
        return self._read.get(pk)

    @transaction.atomic
    def keep_topics(self) -> None:
        """Store the clause model's scores, which are the slowest part of the next refit."""
        project_lock(self.project)
        for pk in DocumentText.objects.filter(pk__in=self._unscored).values_list("pk", flat=True):
            if self._unscored[pk].topics:
                mentions_store(pk, self._unscored[pk], self.in_use.key)


def _examples(field: Field, contracts: _Contracts, report: Callable[[], None]) -> list[FieldExample]:
    rows = KnownValue.objects.filter(document__project=contracts.project, label=field.name)
    by_document = {row.document_id: row for row in sorted(rows, key=lambda row: _PRECEDENCE.index(row.source))}
    chosen = sorted(by_document.values(), key=lambda row: (row.source != ValueSource.MODEL, row.changed_at))
    version = contracts.in_use.versions.get(field.name)
    learnt_by_heart = set(version.run.snapshot.documents.values_list("pk", flat=True)) if version else set()
    examples = []
    for known in chosen[-MOST_CONTRACTS:]:
        report()
        if (gold := gold_values(field, known)) and (contract := contracts.get(known.document_id)):
            # On the contracts that it was trained on, the tagger would look surer than it is.
            contract = contract.without_tagger(field.name) if known.document_id in learnt_by_heart else contract
            weight = _MODEL_WEIGHT if known.source == ValueSource.MODEL else 1
            examples.append(FieldExample(contract, gold, str(known.document_id), weight))
    return examples
