"""The job that turns a stored file into a text and sentences, and the way back to the reader's document."""

import hashlib
import logging
import random
import re
import time
from collections.abc import Callable, Iterator

from django.db import transaction
from django.utils.module_loading import import_string

from annotation.documents.families import family_join, signature_of
from annotation.documents.stalls import exit_on_stall
from annotation.errors import RefusedError
from annotation.formats import format_check
from annotation.jobs.outages import DISK_FULL, disk_is_full, outage_behind
from annotation.jobs.registry import AFTER_READ
from annotation.jobs.runner import REPORT_SECONDS, JobMovedError, JobPausedError, Run
from annotation.labelling.queue import pattern_prefill
from annotation.models import Document, DocumentState, DocumentText, Job, Project, Sentence
from annotation.projects.services import project_lock
from lexiscan import reading
from lexiscan.extraction import tagger_inputs
from models.tagging.interface import TaggerInput

logger = logging.getLogger(__name__)

# A pause waits for a file that is this near its end, and otherwise makes it start again later.
FINISH_WITHIN_PAGES = 20
WORD = re.compile(r"\w+")


def document_read(run: Run) -> dict[str, object]:
    document = Document.objects.filter(pk=run.job.options["document"]).first()
    if document is None:
        return {"message": "The contract was deleted."}
    document.project = run.job.project
    if document.text_id and document.texts.filter(reader_version=reading.READER_VERSION).exists():
        Document.objects.filter(pk=document.pk).update(state=DocumentState.READ, error="")
    else:
        began = time.monotonic()
        try:
            with exit_on_stall() as still_moving:
                read = _read(run, document, still_moving)
        except reading.ReadError as error:
            raise RefusedError(str(error)) from error
        text_store(run, document, read, seconds=time.monotonic() - began)
    return {"document": document.pk}


def _read(run: Run, document: Document, still_moving: Callable[[], None]) -> reading.Document:
    try:
        data = document.read_original()
    except FileNotFoundError as error:
        raise RefusedError("The stored file is missing. Upload it again.") from error
    if run.job.kind == "read" and (pages := reading.pages_to_ocr(data, document.name)):
        Document.objects.filter(pk=document.pk).update(pages_to_ocr=pages)
        raise JobMovedError("scan")
    report_from = 0 if document.pages_to_ocr else time.monotonic() + REPORT_SECONDS

    def on_page(done: int, total: int) -> None:
        still_moving()
        if time.monotonic() > report_from:
            run.report(done / total, f"Page {done} of {total}")
        far_from_done = document.pages_to_ocr and total - done > FINISH_WITHIN_PAGES
        if far_from_done and Project.objects.filter(pk=document.project_id, reading_paused=True).exists():
            raise JobPausedError

    read = reading.read(data, document.name, on_page=on_page)
    # A text never changes, so one that lacks pages only because Tesseract had no room must not be kept.
    if any(warning.code == "unreadable_page" for warning in read.warnings) and disk_is_full():
        raise RefusedError(DISK_FULL)
    return read


def document_give_up(job: Job) -> None:
    waiting = Document.objects.filter(pk=job.options["document"], state=DocumentState.WAITING)
    waiting.update(state=DocumentState.FAILED, error=job.message)


def _extras(document: Document, read: reading.Document, inputs: list[TaggerInput]) -> Iterator[Callable[[], object]]:
    for path in AFTER_READ:
        try:
            if store := import_string(path)(document, read, inputs):
                yield store
        except Exception as error:
            if outage_behind(error):
                raise
            logger.exception("%s failed on document %d. Its text is stored all the same.", path, document.pk)


def text_store(run: Run, document: Document, read: reading.Document, *, seconds: float) -> None:
    text = DocumentText(
        document=document,
        reader_version=reading.READER_VERSION,
        content=read.text,
        length=len(read.text),
        layout=read.layout(),
        page_count=len(read.pages),
        warnings=[{"code": warning.code, "message": warning.message} for warning in read.warnings],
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
            promise=promise_of(sentence, chance),
        )
        for index, sentence in enumerate(inputs)
    ]
    signature = signature_of(read.text)
    extras = list(_extras(document, read, inputs))
    with transaction.atomic():
        run.confirm()
        family = document.family or family_join(project_lock(document.project), signature)
        text.save()
        for sentence in sentences:
            sentence.text, sentence.split = text, family.split
        Sentence.objects.bulk_create(sentences, batch_size=2000)
        document.text, document.family, document.state, document.error = text, family, DocumentState.READ, ""
        document.save(update_fields=["text", "family", "state", "error"])
        for store in extras:
            store()


def fingerprint_of(sentence: str) -> int:
    words = " ".join(WORD.findall(sentence.casefold()))
    return int.from_bytes(hashlib.blake2b(words.encode(), digest_size=8).digest(), signed=True)


def promise_of(sentence: TaggerInput, chance: random.Random) -> float:
    """2 to 3 with a pattern hit, 1 to 2 for other prose, and below 1 for scraps such as page numbers."""
    tier = 2 if pattern_prefill(sentence.hints) else 1 if sentence.text.count(" ") >= 3 else 0
    return tier + chance.random()


def document_restore(document: Document) -> reading.Document:
    text = document.text
    if text is None:
        raise RefusedError(document.error or "The contract has not been read yet.")
    format_check("The contract's text", text.reader_version, reading.READER_VERSION)
    rows = text.sentences.order_by("index").values_list("start", "content")
    sentences = [(start, start + len(content)) for start, content in rows]
    return reading.Document.restore(text.content, sentences, text.layout, document.read_original)
