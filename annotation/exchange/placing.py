"""Finds the sentences that imported texts are about, and makes those that the project lacks."""

import hashlib
import json
import random
from bisect import bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from django.core.files.base import ContentFile
from django.db.models import F, QuerySet

from annotation.documents.families import Signature, family_join, signature_of
from annotation.documents.reading import fingerprint_of, priority_of
from annotation.exchange.formats.texts import Given, LabelledText
from annotation.models import Document, DocumentState, DocumentText, Project, Sentence, Split
from lexiscan import reading
from lexiscan.extraction import tagger_inputs
from lexiscan.reading.sentences import LONGEST_SENTENCE, split_sentences

LONGEST_GIVEN_SENTENCE = 10_000
# Loose sentences are kept in bundles, enough of them for training to hold some out.
SMALLEST_BUNDLE = 25
MOST_BUNDLES = 400
CHUNK = 5000
TOKENIZED = "tokenized"

Bounds = list[tuple[int, int]]


@dataclass
class ImportEntry:
    """A text of the file, with every answer that it got there."""

    source: LabelledText
    answers: dict[str, Given] = field(default_factory=dict)
    sentences: list[Sentence] = field(default_factory=list)
    start: int = 0
    """Where the text starts in its document."""

    @property
    def is_sentence(self) -> bool:
        """A short text stays whole, with all its spaces."""
        given = self.source.tokenized or self.source.start is not None
        return len(self.source.text) <= (LONGEST_GIVEN_SENTENCE if given else LONGEST_SENTENCE)


@dataclass
class NewDocument:
    document: Document
    text: DocumentText
    sentences: list[Sentence]
    signature: Signature


def _folder(project: Project) -> str:
    return f"projects/{project.key}/originals/imported-"


def imported_documents(project: Project) -> QuerySet[Document]:
    return project.documents.filter(original__startswith=_folder(project))


def entries_match(project: Project, entries: Sequence[ImportEntry]) -> None:
    """Give each entry the sentences that the project already has for it. The same file always finds the same ones."""
    _match_sentences(project, [entry for entry in entries if entry.is_sentence])
    repeats: Counter[str] = Counter()
    for entry in entries:
        if not entry.is_sentence:
            text = entry.source.text
            same = DocumentText.objects.filter(current_of__project=project, length=len(text), content=text)
            for pk in same.order_by("pk").values_list("pk", flat=True)[repeats[text] : repeats[text] + 1]:
                entry.sentences = list(Sentence.objects.filter(text=pk).order_by("index"))
            repeats[text] += 1


def _match_sentences(project: Project, entries: list[ImportEntry]) -> None:
    """A text that names its document stays within it. Repeats of a text take its repeats in the project in turn."""
    fingerprints = sorted({fingerprint_of(entry.source.text) for entry in entries})
    current = project.sentences.filter(text__document__text=F("text")).defer("hints").order_by("pk")
    documents = {pk: (name, file) for pk, name, file in project.documents.values_list("text", "name", "original")}
    free: dict[tuple[object, ...], deque[Sentence]] = defaultdict(deque)
    for first in range(0, len(fingerprints), CHUNK):
        for sentence in current.filter(fingerprint__in=fingerprints[first : first + CHUNK]):
            name, original = documents.get(sentence.text_id, ("", ""))
            free[sentence.content,].append(sentence)
            free[sentence.content, name].append(sentence)
            if not original.startswith(_folder(project)):
                free[sentence.content, name, sentence.start].append(sentence)
    taken = set()
    for exact in (True, False):
        for entry in entries:
            text, place = entry.source, (entry.source.text, entry.source.document, entry.source.start)
            candidates = free.get(place if exact else place[: 1 + (text.start is not None)])
            while candidates and not entry.sentences:
                if (found := candidates.popleft()).pk not in taken:
                    taken.add(found.pk)
                    entry.sentences, entry.start = [found], found.start


def _bounds(entry: ImportEntry) -> Bounds:
    """A long text's sentences, joined wherever a span runs from one into the next."""
    pieces = split_sentences(entry.source.text)
    starts = [start for start, _ in pieces]
    joined = {
        piece
        for answer in entry.answers.values()
        for span in answer.spans
        for piece in range(bisect_right(starts, span.start), bisect_right(starts, span.end - 1))
    }
    bounds: Bounds = []
    for number, (start, end) in enumerate(pieces):
        bounds.append((bounds.pop()[0] if number in joined else start, end))
    return bounds


def _groups(entries: Sequence[ImportEntry]) -> Iterator[list[ImportEntry]]:
    named: dict[tuple[str, bool], list[ImportEntry]] = defaultdict(list)
    for entry in entries:
        if entry.is_sentence:
            named[entry.source.document, entry.source.tokenized].append(entry)
        else:
            yield [entry]
    for (name, _), group in named.items():
        size = len(group) if name else max(SMALLEST_BUNDLE, len(group) // MOST_BUNDLES)
        yield from (group[first : first + size] for first in range(0, len(group), size))


def documents_prepare(
    project: Project, entries: Sequence[ImportEntry], *, file: str, held: int
) -> Iterator[NewDocument]:
    """Documents for the entries that have no sentences yet. Their originals are stored, but no row is."""
    for part, group in enumerate(_groups([entry for entry in entries if not entry.sentences]), held + 1):
        texts = [entry.source.text for entry in group]
        starts = list(accumulate((len(text) + 1 for text in texts[:-1]), initial=0))
        whole = [(start, start + len(text)) for start, text in zip(starts, texts, strict=True)]
        content, first = "\n".join(texts), group[0]
        read = reading.Document(content, whole if first.is_sentence else _bounds(first), [])
        read.pages.append(reading.Page(1, 0, len(content)))
        new = _new_document(project, read, first.source.document or f"{file}, part {part}", part)
        new.text.layout[TOKENIZED] = first.source.tokenized
        for number, (entry, start) in enumerate(zip(group, starts, strict=True)):
            entry.start, entry.sentences = start, [new.sentences[number]] if entry.is_sentence else new.sentences
        yield new


def _new_document(project: Project, read: reading.Document, name: str, part: int) -> NewDocument:
    original = json.dumps({"document": name, "part": part, "text": read.text}, ensure_ascii=False).encode()
    digest = hashlib.sha256(original).hexdigest()
    document = Document(project=project, name=name, sha256=digest, state=DocumentState.IMPORTED)
    document.original.save(_folder(project) + digest, ContentFile(original), save=False)
    text = DocumentText(
        reader_version=reading.READER_VERSION,
        content=read.text,
        length=len(read.text),
        layout=read.layout(),
        page_count=1,
        seconds=0,
    )
    chance = random.Random(digest)
    sentences = [
        Sentence(
            project=project,
            index=index,
            start=given.offset,
            content=given.text,
            fingerprint=fingerprint_of(given.text),
            hints=given.hints,
            priority=priority_of(given, chance),
        )
        for index, given in enumerate(tagger_inputs(read))
    ]
    return NewDocument(document, text, sentences, signature_of(read.text))


def documents_save(project: Project, documents: Sequence[NewDocument], entries: Sequence[ImportEntry]) -> None:
    """They are for training, unless one is much like a contract on the test side. Call with the project's lock."""
    for new in documents:
        family = family_join(project, new.signature)
        if not family.documents.exists():
            family.split, family.imported = Split.TRAINING, True
            family.save()
        new.document.family = family
        new.document.save()
        new.text.document = new.document
        new.text.save()
        Document.objects.filter(pk=new.document.pk).update(text=new.text)
        for sentence in new.sentences:
            sentence.text, sentence.split = new.text, family.split
    # In the file's order, which is how its repeats are found again.
    unsaved = [sentence for entry in entries for sentence in entry.sentences if sentence.pk is None]
    Sentence.objects.bulk_create(unsaved, batch_size=2000)
