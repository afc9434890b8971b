"""Turns a stored file into a text and sentences, and the way back to the reader's document."""

import hashlib
import random
import re
import time
from collections.abc import Callable
from dataclasses import dataclass

from django.db import transaction

from annotation.core.projects import project_lock
from annotation.core.storable import storable
from annotation.documents.families import Signature, family_join, signature_of
from annotation.documents.stalls import exit_on_stall
from annotation.errors import RefusedError
from annotation.formats import format_check
from annotation.job_table import AnnotationJob
from annotation.jobs.outages import DISK_FULL, disk_is_full
from annotation.jobs.runner import REPORT_SECONDS, JobContext, JobMovedError, JobPausedError
from annotation.labelling.queue.entities import pattern_prefill
from annotation.models import Document, DocumentState, DocumentText, Job, Project, Sentence
from lexiscan import reading
from lexiscan.extraction import tagger_inputs
from models.tagging.interface import TaggerInput

# A pause waits for a file that is this near its end, and otherwise makes it start again later.
FINISH_WITHIN_PAGES = 20
WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class NewText:
    """What reading a file gave, ready to be stored."""

    read: reading.Document
    inputs: list[TaggerInput]
    row: DocumentText
    sentences: list[Sentence]
    signature: Signature


def text_read(context: JobContext, document: Document) -> NewText | None:
    """Read a document's file. None if today's reader has read it before."""
    if document.text_id and document.texts.filter(reader_version=reading.READER_VERSION).exists():
        Document.objects.filter(pk=document.pk).update(state=DocumentState.READ, error="")
        return None
    began = time.monotonic()
    try:
        with exit_on_stall() as still_moving:
            read = _read(context, document, still_moving)
    except reading.ReadError as error:
        raise RefusedError(str(error)) from error
    return _new_text(document, read, seconds=time.monotonic() - began)


def _read(context: JobContext, document: Document, still_moving: Callable[[], None]) -> reading.Document:
    try:
        data = document.read_original()
    except FileNotFoundError as error:
        raise RefusedError("The stored file is missing. Upload it again.") from error
    if context.job.kind == AnnotationJob.READ and (pages := reading.pages_to_ocr(data, document.name)):
        Document.objects.filter(pk=document.pk).update(pages_to_ocr=pages)
        raise JobMovedError(AnnotationJob.READ_SCAN)
    report_from = 0 if document.pages_to_ocr else time.monotonic() + REPORT_SECONDS

    def on_page(done: int, total: int) -> None:
        still_moving()
        if time.monotonic() > report_from:
            context.report(done / total, f"Page {done} of {total}")
        far_from_done = document.pages_to_ocr and total - done > FINISH_WITHIN_PAGES
        if far_from_done and Project.objects.filter(pk=document.project_id, reading_paused=True).exists():
            raise JobPausedError

    read = reading.read(data, document.name, on_page=on_page)
    # A text never changes, so one that lacks pages only because Tesseract had no room must not be kept.
    if any(warning.code == "unreadable_page" for warning in read.warnings) and disk_is_full():
        raise RefusedError(DISK_FULL)
    return read


def document_give_up(job: Job) -> None:
    """Mark the job's document as failed, with the job's message."""
    waiting = Document.objects.filter(pk=job.options["document"], state=DocumentState.WAITING)
    waiting.update(state=DocumentState.FAILED, error=job.message)


def _new_text(document: Document, read: reading.Document, *, seconds: float) -> NewText:
    text = DocumentText(
        document=document,
        reader_version=reading.READER_VERSION,
        content=read.text,
        length=len(read.text),
        layout=read.layout(),
        page_count=len(read.pages),
        warnings=[{"code": warning.code, "message": storable(warning.message)} for warning in read.warnings],
        seconds=seconds,
    )
    chance, inputs = random.Random(document.sha256), tagger_inputs(read)
    sentences = [
        Sentence(
            project=document.project,
            index=index,
            start=sentence.offset,
            content=sentence.text,
            fingerprint=fingerprint_of(sentence.text),
            hints=[list(hint) for hint in sentence.hints],
            priority=priority_of(sentence, chance),
        )
        for index, sentence in enumerate(inputs)
    ]
    return NewText(read, inputs, text, sentences, signature_of(read.text))


@transaction.atomic
def text_store(context: JobContext, document: Document, new: NewText) -> None:
    """Store a text with its sentences, and put its document in a family."""
    context.confirm()
    family = document.family or family_join(project_lock(document.project), new.signature)
    new.row.save()
    for sentence in new.sentences:
        sentence.text = new.row
        sentence.split = family.split
    Sentence.objects.bulk_create(new.sentences, batch_size=2000)
    document.text = new.row
    document.family = family
    document.state, document.error = DocumentState.READ, ""
    document.save(update_fields=["text", "family", "state", "error"])


def fingerprint_of(sentence: str) -> int:
    """A number that is equal for sentences with the same words."""
    words = " ".join(WORD.findall(sentence.casefold()))
    return int.from_bytes(hashlib.blake2b(words.encode(), digest_size=8).digest(), signed=True)


def priority_of(sentence: TaggerInput, chance: random.Random) -> float:
    """Rank a sentence for labelling before any model has read it.

    2 to 3 with a pattern hit, 1 to 2 for other prose, and below 1 for scraps such as page numbers.
    """
    tier = 2 if pattern_prefill(sentence.hints) else 1 if sentence.text.count(" ") >= 3 else 0
    return tier + chance.random()


def document_restore(document: Document) -> reading.Document:
    """Rebuild the reader's document from what is stored, without reading the file again."""
    text = document.text
    if text is None:
        raise RefusedError(document.error or "The contract has not been read yet.")
    format_check("The contract's text", text.reader_version, reading.READER_VERSION)
    rows = text.sentences.order_by("index").values_list("start", "content")
    sentences = [(start, start + len(content)) for start, content in rows]
    return reading.Document.restore(text.content, sentences, text.layout, document.read_original)
