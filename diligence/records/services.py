"""The records of a project's contracts: made by its promoted model, and verified by its reviewers."""

import logging
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Prefetch, Q, QuerySet

from annotation.core.events import Event, event_emit
from annotation.core.projects import project_lock
from annotation.documents.reading import document_restore
from annotation.documents.search import words_of
from annotation.errors import RefusedError
from annotation.formats import format_check
from annotation.jobs.outages import outage_behind
from annotation.jobs.runner import JobContext
from annotation.jobs.services import job_enqueue, job_enqueue_unasked
from annotation.models import Document, DocumentState, Job, Kind, Project
from annotation.models.documents import SearchText
from diligence.job_table import DiligenceJob
from diligence.models.contracts import Contract, Verdict
from diligence.models.records import StoredRecord
from diligence.records.clauses import record_clauses
from diligence.records.listing import contract_list
from diligence.records.proposals import proposals_add
from diligence.records.verified import ReviewedRecord, Verified, retired_labels_drop, verified_record
from lexiscan import reading
from lexiscan.extraction import Extractor
from lexiscan.fields.contract import ContractText
from lexiscan.reading.display import PDF_LOCK
from lexiscan.record import Record
from lexiscan.values.dates import DateOrder
from models.runtime import Runtime
from models.tagging.interface import TaggerInput
from training.models.clauses import StoredClause
from training.registry.fields import FieldsInUse, fields_in_use, mentions_store, stored_mentions
from training.registry.in_use import ModelInUse, model_in_use
from training.registry.runtime import project_runtime

logger = logging.getLogger(__name__)

RECORD_FORMAT = 1
CHUNK = 200
REMADE_AT_ONCE = 10
FROM_THE_END = "all, from the end"
_NOT_VALUES = ("confidence", "mentions", "entities", "omissions", "warnings", "needs_review", "aliases")
LACKING = Q(state=DocumentState.READ, record=None)


@dataclass(frozen=True)
class ExtractionSettings:
    in_use: ModelInUse
    date_order: DateOrder | None
    fields: FieldsInUse

    @classmethod
    def of(cls, project: Project) -> "ExtractionSettings":
        return cls(model_in_use(project), project.chosen_date_order, fields_in_use(project))

    @property
    def model(self) -> str:
        return self.in_use.name

    @cached_property
    def extractor(self) -> Extractor:
        """For any file. It keeps nothing of what it reads."""
        return self._loaded(None)

    def contracts_extractor(self, project: Project) -> Extractor:
        """Return the extractor for a project's own contracts, whose vectors are kept for the next version."""
        return self._loaded(project_runtime(project)) if self.in_use.newest else self.extractor

    def _loaded(self, runtime: Runtime | None) -> Extractor:
        extractor = copy(_extractor(self.in_use.folder(), self.date_order, runtime))
        extractor.fields = _rankers(self.fields)
        return extractor

    def __str__(self) -> str:
        return " ".join(filter(None, [self.in_use.key, self.date_order, self.fields.key]))


_rankers = lru_cache(maxsize=2)(FieldsInUse.model)


@lru_cache(maxsize=2)
def _extractor(folder: Path, date_order: DateOrder | None, runtime: Runtime | None) -> Extractor:
    return Extractor(folder, date_order=date_order, runtime=runtime)


class Extracted(NamedTuple):
    record: Record
    new_mentions: ContractText | None = None
    """What the patterns, the tagger and the clause model found, if any of them had to run."""


def contract_extract(
    document: Document, read: reading.Document, extraction: ExtractionSettings, inputs: list[TaggerInput] | None = None
) -> Extracted:
    """Make a contract's record. A fault on one contract is its alone; a model that cannot be loaded is everyone's."""
    extractor = extraction.contracts_extractor(document.project)
    stored = stored_mentions(document, read, extractor, extraction.in_use.key) if inputs is None else None
    try:
        with PDF_LOCK:
            contract = stored or extractor.propose(read, inputs)
            had_topics = bool(contract.topics)
            record = extractor.decide(contract, document.name)
            proposals_add(record, document, read, extraction.fields.own)
            return Extracted(record, None if stored and had_topics == bool(contract.topics) else contract)
    except Exception as error:
        if outage_behind(error):
            raise
        logger.exception("No record could be made of document %d.", document.pk)
        reason = f"LexiScan failed on this file ({type(error).__name__})."
        return Extracted(Record.failed(document.name, reason, extraction.model))


def record_extract(document: Document, read: reading.Document, extraction: ExtractionSettings) -> Record:
    """Make a contract's record without storing it."""
    return contract_extract(document, read, extraction).record


def record_make(document: Document, extraction: ExtractionSettings) -> None:
    """Make a contract's record from its stored text, and store it."""
    read = document_restore(document)
    record_store(document, extraction, contract_extract(document, read, extraction), read.text)


@transaction.atomic
def record_store(document: Document, extraction: ExtractionSettings, extracted: Extracted, text: str) -> None:
    """Store a model's record and list it, unless the contract is signed off or gone."""
    project_lock(document.project)
    text_id = Document.objects.filter(pk=document.pk).values_list("text", flat=True).first()
    if text_id is None:
        return
    if extracted.new_mentions:
        mentions_store(text_id, extracted.new_mentions, extraction.in_use.key)
    contract = Contract.objects.filter(pk=document.pk).first() or Contract(document_id=document.pk)
    if contract.signed_off_at:
        return
    found, data = extracted.record, extracted.record.to_dict()
    earlier = StoredRecord.objects.filter(document_id=document.pk).first()
    # Each refit moves confidences a little. That must not cost a reviewer the change that they are about to send.
    is_news = earlier is None or _values(earlier.data) != _values(data)
    if is_news:
        contract.revision, contract.changed_by = contract.revision + 1, None
    stored = earlier or StoredRecord(document_id=document.pk)
    stored.version, stored.format, stored.data = extraction.in_use.newest, RECORD_FORMAT, data
    stored.save()
    if not contract.extraction:
        SearchText(document_id=document.pk, words=words_of(f"{document.name} {text}")).save()
    contract.extraction = str(extraction)
    contract_list(contract, verified_record(found, list(current_verdicts().filter(document=document)), contract))
    if is_news:
        event_emit(document.project_id, Event.RECORD, contract=document.pk, needs_review=contract.needs_review)


def _values(part: Any) -> Any:
    """A record, or a part of it, without its evidence and its confidences."""
    if isinstance(part, dict):
        return {key: _values(inner) for key, inner in part.items() if key not in _NOT_VALUES}
    return [_values(inner) for inner in part] if isinstance(part, list) else part


def current_verdicts() -> QuerySet[Verdict]:
    """The verdicts that still hold."""
    return Verdict.objects.filter(current=True).select_related("by")


def found_record(document: Document) -> Record:
    """The stored record as the model made it, without verdicts."""
    format_check("The record", document.record.format, RECORD_FORMAT)
    return Record.from_dict(document.record.data)


def _with_reviews(documents: QuerySet[Document]) -> QuerySet[Document]:
    verdicts = Prefetch("verdicts", current_verdicts(), to_attr="standing")
    return documents.select_related("record", "contract__assignee", "contract__signed_off_by").prefetch_related(
        verdicts
    )


def _is_due(document: Document, extraction: ExtractionSettings | None) -> bool:
    if document.state != DocumentState.READ:
        return False
    if not hasattr(document, "record"):
        return True
    return (
        extraction is not None
        and document.contract.extraction != str(extraction)
        and not document.contract.signed_off_at
    )


def _records(
    project: Project, ids: list[int], extraction: ExtractionSettings | None
) -> Iterator[tuple[Document, ReviewedRecord]]:
    chosen = _with_reviews(project.documents.all())
    documents = chosen.in_bulk(ids)
    if due := [document for document in documents.values() if _is_due(document, extraction)]:
        for document in due:
            record_make(document, extraction or ExtractionSettings.of(project))
        documents = chosen.in_bulk(ids)
    retired = {label.name for label in project.labels.filter(kind=Kind.ENTITY, retired=True) if label.is_own}
    for document in filter(None, map(documents.get, ids)):
        if document.state == DocumentState.READ and hasattr(document, "record"):
            found = found_record(document)
        else:
            found = Record.failed(document.name, document.error or "The contract has not been read yet.")
        contract = getattr(document, "contract", None) or Contract()
        record = verified_record(found, vars(document)["standing"], contract)
        retired_labels_drop(record, retired)
        record.id = document.pk
        record.deal = document.deal or None
        record.folder = document.folder or None
        record.tags = document.tag_list
        yield document, record


def _add_clauses(records: dict[Document, ReviewedRecord]) -> None:
    passages = record_clauses(records)
    for document, record in records.items():
        record.clauses = passages.get(document.pk, [])
    decided = StoredClause.objects.filter(document__in=records, topic__retired=False, decided_by__isnull=False)
    by_id = {document.pk: record for document, record in records.items()}
    columns = ("document", "topic__name", "text", "decision", "decided_by__username", "decided_at")
    for pk, topic, text, decision, by, at in decided.values_list(*columns):
        when = at.isoformat(timespec="seconds") if at else ""
        by_id[pk].review.verified.append(Verified(f"clauses.{topic}", text, decision, by, when))


def record_of(document: Document, *, include_text: bool = False, clauses: bool = False) -> ReviewedRecord:
    """The verified record. If the model has not made one yet, it does so now."""
    only = Document.objects.filter(pk=document.pk)
    for record in project_records(document.project, only, fresh=False, include_text=include_text, clauses=clauses):
        return record
    raise RefusedError("The contract was deleted.")


def project_records(
    project: Project,
    documents: QuerySet[Document] | None = None,
    *,
    fresh: bool,
    include_text: bool = False,
    clauses: bool = False,
) -> Iterator[ReviewedRecord]:
    """Yield verified records.

    Of these documents in their order, or of all. With `fresh`, records that are out of date are made again.
    """
    extraction = ExtractionSettings.of(project) if fresh else None
    ids = list((project.documents.contracts() if documents is None else documents).values_list("pk", flat=True))
    # No cursor stays open across the writes: SQLite would refuse them once another process had written.
    for first in range(0, len(ids), CHUNK):
        chunk = list(_records(project, ids[first : first + CHUNK], extraction))
        if clauses:
            _add_clauses({document: record for document, record in chunk if record.status == "ok"})
        for document, record in chunk:
            if include_text and document.text:
                record.text = document.text.content
            yield record


def outdated(project: Project) -> QuerySet[Document]:
    """The contracts whose records came from an earlier model or setting. A signed-off record stays as it was signed."""
    unsigned = project.documents.contracts().filter(contract__extraction__gt="", contract__signed_off_at=None)
    return unsigned.exclude(contract__extraction=str(ExtractionSettings.of(project)))


def contracts_relist() -> None:
    """Bring the lists' columns up to date for records that an earlier release stored, signed-off ones too."""
    earlier = Document.objects.filter(record__isnull=False).exclude(contract__summary__has_key="title")
    ids = list(earlier.values_list("pk", flat=True))
    for first in range(0, len(ids), CHUNK):
        with transaction.atomic():
            locked = Contract.objects.filter(pk__in=ids[first : first + CHUNK]).select_for_update()
            for document in _with_reviews(earlier.filter(pk__in=list(locked.values_list("pk", flat=True)))):
                record = verified_record(found_record(document), vars(document)["standing"], document.contract)
                document.contract.extraction = "an earlier release"  # so that it is made again, with today's columns
                contract_list(document.contract, record)


def records_refresh(project: Project) -> Job:
    """Queue the job that makes outdated records again."""
    return job_enqueue(project, DiligenceJob.RECORDS, subject="all")


def records_job(context: JobContext) -> dict[str, object]:
    """Make the project's missing records and, with the subject "all", its outdated ones."""
    contracts_relist()  # in case an upgrade was cut short
    project = context.job.project
    extraction = ExtractionSettings.of(project)
    ids = list(project.documents.filter(LACKING).values_list("pk", flat=True))
    if context.job.subject:
        ids += outdated(project).order_by("record__made_at").values_list("pk", flat=True)
    if context.job.subject == FROM_THE_END:
        ids.reverse()
    elif len(ids) > CHUNK:
        job_enqueue(project, DiligenceJob.RECORDS, subject=FROM_THE_END)  # a second worker meets this one half way
    made = 0
    for first in range(0, len(ids), REMADE_AT_ONCE):
        context.report(first / len(ids), f"Contract {first + 1} of {len(ids)}")
        extraction = ExtractionSettings.of(project)  # a promotion or a lesson may come in the middle of a long job
        chosen = project.documents.filter(pk__in=ids[first : first + REMADE_AT_ONCE]).select_related("text")
        for document in chosen.filter(LACKING | ~Q(contract__extraction=str(extraction))):
            record_make(document, extraction)
            made += 1
    return {"records": made, "message": f"{made} records were made by {extraction.model}."}


def records_poll(project: Project) -> None:
    """Make the records that reading missed, and those that a promotion, a rollback or a setting has outdated."""
    if project.documents.filter(LACKING).exists() or outdated(project).exists():
        job_enqueue_unasked(project, DiligenceJob.RECORDS, subject="all")
