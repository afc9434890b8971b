"""The job that turns a stored file into a text and sentences, and the way back to the reader's document."""

import hashlib
import random
import re
import time

from django.db import transaction

from annotation.documents.families import family_join, signature_of
from annotation.errors import RefusedError
from annotation.jobs.runner import JobPausedError, Run
from annotation.labelling.queue import pattern_prefill
from annotation.models import Document, DocumentState, DocumentText, Job, Project, Sentence
from annotation.projects.services import project_lock
from lexiscan import reading
from lexiscan.extraction import tagger_inputs
from models.tagging.interface import TaggerInput

# A pause waits for a file that is this near its end, and otherwise makes it start again later.
FINISH_WITHIN_PAGES = 20
WORD = re.compile(r"\w+")


def document_read(run: Run) -> dict[str, object]:
    document = Document.objects.select_related("project").get(pk=run.job.options["document"])

    def on_page(done: int, total: int) -> None:
        run.report(done / total, f"Page {done} of {total}")
        far_from_done = document.pages_to_ocr and total - done > FINISH_WITHIN_PAGES
        if far_from_done and Project.objects.filter(pk=document.project_id, reading_paused=True).exists():
            raise JobPausedError

    if not document.texts.filter(reader_version=reading.READER_VERSION).exists():
        began = time.monotonic()
        try:
            read = reading.read(document.read_original(), document.name, on_page=on_page)
        except reading.ReadError as error:
            raise RefusedError(str(error)) from error
        text_store(run, document, read, seconds=time.monotonic() - began)
    return {"document": document.pk}


def document_give_up(job: Job) -> None:
    Document.objects.filter(pk=job.options["document"]).update(state=DocumentState.FAILED, error=job.message)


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
    chance = random.Random(document.sha256)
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
        for index, sentence in enumerate(tagger_inputs(read))
    ]
    signature = signature_of(read.text)
    with transaction.atomic():
        run.confirm()
        family = document.family or family_join(project_lock(document.project), signature)
        text.save()
        for sentence in sentences:
            sentence.text, sentence.split = text, family.split
        Sentence.objects.bulk_create(sentences, batch_size=2000)
        Document.objects.filter(pk=document.pk).update(text=text, family=family, state=DocumentState.READ, error="")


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
    rows = text.sentences.order_by("index").values_list("start", "content")
    sentences = [(start, start + len(content)) for start, content in rows]
    return reading.Document.restore(text.content, sentences, text.layout, document.read_original)
