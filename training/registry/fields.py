"""The rankers that decide a project's fields. They follow its known values, so they need no promotion."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from annotation.models import Document, Kind, Project
from lexiscan import reading
from lexiscan.extraction import Extractor
from lexiscan.fields.contract import ContractText
from lexiscan.fields.model import FieldModel, FieldRanker
from lexiscan.fields.schema import STANDARD_FIELDS, Field
from models.text.spans import Span
from training.models import StoredMentions, TaughtField


@dataclass(frozen=True)
class FieldsInUse:
    own: tuple[Field, ...]
    taught: tuple[tuple[int, str], ...]
    """The id and the digest of each ranker that is in use."""

    @cached_property
    def key(self) -> str:
        """Changes whenever a field or a ranker does. Empty for a project that has only the starter's."""
        return hashlib.sha256(repr(self).encode()).hexdigest()[:8] if self.own or self.taught else ""

    def model(self) -> FieldModel:
        """Load the rankers. One that was taught before its field's type or definition changed is left out."""
        stored = TaughtField.objects.filter(pk__in=dict(self.taught)).values_list("ranker", flat=True)
        taught = {ranker.field: ranker for ranker in map(FieldRanker.from_dict, filter(None, stored))}
        own = [taught.get(field) or FieldRanker.untaught(field) for field in self.own]
        return FieldModel([*own, *(ranker for field, ranker in taught.items() if field.name in STANDARD_FIELDS)])


def fields_in_use(project: Project) -> FieldsInUse:
    own = tuple(label.field for label in project.labels.filter(kind=Kind.ENTITY, retired=False) if label.is_own)
    return FieldsInUse(
        own, tuple(project.taught_fields.exclude(ranker=None).order_by("pk").values_list("pk", "digest"))
    )


def stored_mentions(
    document: Document, read: reading.Document, extractor: Extractor, model: str
) -> ContractText | None:
    """The contract with the mentions that `model`, the key of the extractor's tagger, found in it before."""
    stored = StoredMentions.objects.filter(pk=document.text_id, model=model).first()
    if stored is None:
        return None
    hits, tagged = ([Span(*span) for span in spans] for spans in (stored.hits, stored.tagged))
    contract = ContractText(read, hits, tagged, extractor.labels, extractor.date_order, extractor.taught_labels)
    contract.topics.update((int(sentence), scores) for sentence, scores in stored.topics.items())
    return contract


def mentions_store(text_id: int, contract: ContractText, model: str) -> None:
    """Store a contract's mentions for the next refit. Call with the project's lock, while the contract exists."""
    StoredMentions(pk=text_id, model=model, hits=contract.hits, tagged=contract.tagged, topics=contract.topics).save()
