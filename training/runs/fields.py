"""The quick job that teaches each field's ranker from a project's known values."""

import hashlib
from collections.abc import Callable
from functools import cache, partial

from django.db import transaction
from django.db.models import Count, Max

from annotation.core.projects import project_lock
from annotation.documents.reading import document_restore
from annotation.jobs.runner import JobContext
from annotation.jobs.services import job_enqueue, job_enqueue_unasked
from annotation.labelling.known_values import MOST_CONTRACTS, gold_values
from annotation.models import Job, KnownValue, Project, ValueSource
from lexiscan.extraction import Extractor
from lexiscan.fields.contract import ContractText
from lexiscan.fields.schema import STANDARD_FIELDS, Field
from lexiscan.fields.teaching import FieldExample, teach_field
from training.job_table import TrainingJob
from training.registry.fields import fields_in_use, stored_mentions
from training.registry.in_use import ModelInUse, model_in_use
from training.registry.storage import starter_name

_PRECEDENCE = (ValueSource.MODEL, ValueSource.REGISTER, ValueSource.REVIEW)
_MODEL_WEIGHT = 0.5


def _due(project: Project) -> dict[str, tuple[Field, str] | None]:
    """Each field whose ranker is out of date, with the digest of what it should learn from. None if that is nothing."""
    fields = STANDARD_FIELDS | {field.name: field for field in fields_in_use(project).own}
    known = KnownValue.objects.filter(document__project=project, label__in=fields)
    wanted = {
        label: hashlib.sha256(repr([fields[label], state, project.date_order, starter_name()]).encode()).hexdigest()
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
    due, in_use = _due(project), model_in_use(project)
    contract_of = _contracts(project, in_use)
    summaries = []
    for done, (label, lesson) in enumerate(due.items()):
        if lesson is None:
            project.taught_fields.filter(label=label).delete()
            continue
        field, digest = lesson
        examples = _examples(project, field, in_use, contract_of, partial(context.report, done / len(due)))
        taught = teach_field(field, examples)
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
    return {"fields": list(due), "message": "\n".join(summaries) or "No field had anything new to learn."}


def _contracts(project: Project, in_use: ModelInUse) -> Callable[[int], ContractText | None]:
    """A function from a document's id to its text and mentions, which reads each once for all the fields."""
    extractor = cache(lambda: Extractor(in_use.folder(), date_order=project.chosen_date_order))

    @cache
    def contract_of(pk: int) -> ContractText | None:
        document = project.documents.select_related("text").filter(pk=pk).exclude(text=None).first()
        if document is None:
            return None
        read = document_restore(document)
        return stored_mentions(document, read, extractor(), in_use.key) or extractor().propose(read)

    return contract_of


def _examples(
    project: Project,
    field: Field,
    in_use: ModelInUse,
    contract_of: Callable[[int], ContractText | None],
    report: Callable[[], None],
) -> list[FieldExample]:
    rows = KnownValue.objects.filter(document__project=project, label=field.name)
    by_document = {row.document_id: row for row in sorted(rows, key=lambda row: _PRECEDENCE.index(row.source))}
    chosen = sorted(by_document.values(), key=lambda row: (row.source != ValueSource.MODEL, row.changed_at))
    version = in_use.versions.get(field.name)
    learnt_by_heart = set(version.run.snapshot.documents.values_list("pk", flat=True)) if version else set()
    examples = []
    for known in chosen[-MOST_CONTRACTS:]:
        report()
        if (gold := gold_values(field, known)) and (contract := contract_of(known.document_id)):
            # On the contracts that it was trained on, the tagger would look surer than it is.
            contract = contract.without_tagger() if known.document_id in learnt_by_heart else contract
            weight = _MODEL_WEIGHT if known.source == ValueSource.MODEL else 1
            examples.append(FieldExample(contract, gold, str(known.document_id), weight))
    return examples
