"""Makes documents and sentences for the imported texts that a project lacks."""

import hashlib
import json
import random
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from django.core.files.base import ContentFile
from django.db.models import OuterRef, QuerySet, Subquery

from annotation.core.bulk import BulkInsert
from annotation.documents.families import MOST_COMPARED, band_digests, families_near, family_closest, signature_of
from annotation.documents.reading import fingerprint_of, priority_of
from annotation.exchange.matching import ImportEntry
from annotation.labelling.gold.entities import LOOSE
from annotation.models import Document, DocumentState, DocumentText, Family, FamilyBand, Project, Sentence, Split
from lexiscan import reading
from lexiscan.extraction import tagger_inputs
from lexiscan.reading.sentences import split_sentences

# Loose texts are stored in bundles, so that there are few rows and files besides the sentences.
SMALLEST_BUNDLE = 25
MOST_BUNDLES = 400
TOKENIZED = "tokenized"

Bounds = list[tuple[int, int]]


@dataclass
class NewDocument:
    document: Document
    text: DocumentText
    sentences: list[Sentence]


def imported_documents(project: Project) -> QuerySet[Document]:
    """The documents that hold imported texts."""
    return project.documents.filter(state=DocumentState.IMPORTED)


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
        new.text.layout[LOOSE] = first.is_sentence and not first.source.document
        new.text.layout[TOKENIZED] = first.source.tokenized
        for number, (entry, start) in enumerate(zip(group, starts, strict=True)):
            entry.start, entry.sentences = start, [new.sentences[number]] if entry.is_sentence else new.sentences
        yield new


def _new_document(project: Project, read: reading.Document, name: str, part: int) -> NewDocument:
    original = json.dumps({"document": name, "part": part, "text": read.text}, ensure_ascii=False).encode()
    digest = hashlib.sha256(original).hexdigest()
    document = Document(project=project, name=name, sha256=digest, state=DocumentState.IMPORTED)
    document.original.save(f"projects/{project.key}/originals/imported-{digest}", ContentFile(original), save=False)
    text = DocumentText(
        document=document,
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
            text=text,
            index=index,
            start=given.offset,
            content=given.text,
            fingerprint=fingerprint_of(given.text),
            hints=given.hints,
            priority=priority_of(given, chance),
        )
        for index, given in enumerate(tagger_inputs(read))
    ]
    return NewDocument(document, text, sentences)


def _families(project: Project, documents: Sequence[NewDocument]) -> tuple[list[Family], list[FamilyBand]]:
    """Put each document in a family, and return the new ones: for training, unless it is like a test contract."""
    families: list[Family] = []
    bands: list[FamilyBand] = []
    by_digest: dict[int, list[int]] = defaultdict(list)
    for new in documents:
        signature = signature_of(new.text.content)
        digests = band_digests(project, signature)
        near = Counter(number for digest in digests for number in by_digest[digest][:MOST_COMPARED])
        from_this_file = (families[number] for number, _ in near.most_common(MOST_COMPARED))
        family = family_closest(signature, families_near(digests)) or family_closest(signature, from_this_file)
        if family is None:
            family = Family(project=project, split=Split.TRAINING, imported=True, signature=signature.tobytes())
            for digest in digests:
                by_digest[digest].append(len(families))
                bands.append(FamilyBand(family=family, digest=digest))
            families.append(family)
        new.document.family = family
        for sentence in new.sentences:
            sentence.split = family.split
    return families, bands


def document_inserts(
    project: Project, documents: Sequence[NewDocument], entries: Sequence[ImportEntry]
) -> list[BulkInsert]:
    """The rows of the new documents, in the order in which to insert them. Call `documents_link` afterwards."""
    families, bands = _families(project, documents)
    # In the file's order, which is how its repeats are found again.
    sentences = [sentence for entry in entries for sentence in entry.sentences if sentence.pk is None]
    return [
        BulkInsert(families),
        BulkInsert(bands, "family"),
        BulkInsert([new.document for new in documents], "family"),
        BulkInsert([new.text for new in documents], "document"),
        BulkInsert(sentences, "text"),
    ]


def documents_link(project: Project) -> None:
    """Make each new document's text its current one."""
    own_text = DocumentText.objects.filter(document=OuterRef("pk")).values("pk")
    imported_documents(project).filter(text=None).update(text=Subquery(own_text))
