"""Stored contracts, as clause models read them."""

import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models.functions import Length

from annotation.models import DocumentText, Project, Sentence
from lexiscan import reading
from models.clauses.interface import ClauseDocument

TEXTS_AT_ONCE = 25


@dataclass(frozen=True)
class StoredVectors:
    """One text's sentence vectors, shared by every topic, version and worker. They go with their document."""

    prefix: str

    def get(self, key: str, /) -> np.ndarray | None:
        try:
            with default_storage.open(f"{self.prefix}-{key}.npy") as file:
                return np.load(io.BytesIO(file.read()), allow_pickle=False)
        except (FileNotFoundError, EOFError, ValueError):  # never stored, or cut short by a crash
            return None

    def __setitem__(self, key: str, vectors: np.ndarray, /) -> None:
        packed, name = io.BytesIO(), f"{self.prefix}-{key}.npy"
        np.save(packed, vectors, allow_pickle=False)
        default_storage.delete(name)
        default_storage.save(name, ContentFile(packed.getvalue()))


@dataclass(frozen=True)
class Text:
    pk: int
    document_id: int
    document: ClauseDocument
    sentence_ids: list[int]
    fingerprints: list[int]
    paged: reading.Document
    """Knows its pages, and nothing else of its layout."""


def texts_load(project: Project, ids: Sequence[int]) -> Iterator[Text]:
    """Load texts for a clause model, a few at a time.

    No query stays open in between. A text that was deleted meanwhile is left out.
    """
    for chunk in (ids[first : first + TEXTS_AT_ONCE] for first in range(0, len(ids), TEXTS_AT_ONCE)):
        sentences = defaultdict(list)
        rows = Sentence.objects.filter(text__in=chunk).order_by("text", "index")
        for text_id, *row in rows.values_list("text_id", "pk", "fingerprint", "start", Length("content")):
            sentences[text_id].append(row)
        texts = DocumentText.objects.filter(pk__in=chunk).order_by("pk")
        for pk, document_id, content, pages in list(texts.values_list("pk", "document_id", "content", "layout__pages")):
            spans = [(start, start + length) for _, _, start, length in sentences[pk]]
            vectors = StoredVectors(f"projects/{project.key}/documents/{document_id}/vectors-{pk}")
            yield Text(
                pk,
                document_id,
                ClauseDocument(content, spans, vectors),
                [row[0] for row in sentences[pk]],
                [row[1] for row in sentences[pk]],
                reading.Document(content, spans, [reading.Page(**page) for page in pages]),
            )
