"""The pipeline: read, match patterns, tag, rank, validate."""

import logging
from pathlib import Path
from typing import Protocol

from lexiscan.extraction.combination import combine
from lexiscan.fields.contract import ContractText
from lexiscan.fields.model import FieldModel
from lexiscan.reading import Document, ReadError, Source, read
from lexiscan.record import Clause, Record
from lexiscan.rules import find_document_spans, find_spans
from lexiscan.validation import decide_record
from lexiscan.values.dates import DateOrder
from models.runtime import Runtime
from models.tagging.interface import TaggerInput
from models.text.spans import DEFAULT_LABELS, Span

logger = logging.getLogger(__name__)


def tagger_inputs(document: Document) -> list[TaggerInput]:
    """One for each sentence, with the patterns' hits as hints."""
    text = document.text
    return [
        TaggerInput(sentence := text[start:end], start, len(text), tuple(find_spans(sentence)))
        for start, end in document.sentences
    ]


def pattern_hits(document: Document, sentences: list[TaggerInput]) -> list[Span]:
    """The sentences' hints in document offsets, and what only the whole document shows."""
    hits = [hit.shifted(sentence.offset) for sentence in sentences for hit in sentence.hints]
    return find_document_spans(document, hits)


class FindsClauses(Protocol):
    """One clause model, or the several that find a project's topics."""

    @property
    def name(self) -> str | None: ...

    def find(self, document: Document) -> list[Clause]: ...


class Extractor:
    """Loads a model once and turns any number of documents into records.

    `model` None is the starter. `fields` None stands for the rankers that the model's folder holds, if any.
    """

    def __init__(
        self,
        model: Path | None = None,
        *,
        fields: FieldModel | None = None,
        date_order: DateOrder | None = None,
        use_patterns: bool = True,
        use_tagger: bool = True,
        clause_finder: FindsClauses | None = None,
        runtime: Runtime | None = None,
    ) -> None:
        if date_order not in (None, "dmy", "mdy"):
            raise ValueError(f"date_order must be 'dmy' or 'mdy', not {date_order!r}.")
        self.date_order = date_order
        self.use_patterns = use_patterns
        self.clause_finder = clause_finder
        self.tagger = None
        if use_tagger:
            from models.tagging.model import STARTER, load_model

            self.tagger = load_model(STARTER if model is None else Path(model), runtime=runtime)
        self.fields = fields or (FieldModel.of_folder(Path(model)) if model else FieldModel())
        self.name = self.tagger.name if self.tagger else "patterns"
        self.languages = self.tagger.languages if self.tagger else ("en",)
        self.taught_labels = self.tagger.taught if self.tagger else ()
        self.labels = tuple(self.tagger.labels) if self.tagger else DEFAULT_LABELS

    def propose(self, document: Document, sentences: list[TaggerInput] | None = None) -> ContractText:
        """Run the patterns and the tagger. `sentences` are the document's `tagger_inputs`, if they are at hand."""
        sentences = sentences or tagger_inputs(document)
        hits = pattern_hits(document, sentences) if self.use_patterns else []
        if self.tagger is None:
            return ContractText(document, hits, date_order=self.date_order)
        tagged = [
            span.shifted(sentence.offset)
            for sentence, prediction in zip(sentences, self.tagger.predict(sentences), strict=True)
            for span in prediction.spans
        ]
        if self.use_patterns:
            return ContractText(document, hits, tagged, self.labels, self.date_order, self.taught_labels)
        # With no patterns to weigh it against, the tagger's word on the default labels counts as theirs does.
        own_labels = [label for label in self.labels if label not in DEFAULT_LABELS]
        hits = [span for span in tagged if span.label in DEFAULT_LABELS]
        own = [span for span in tagged if span.label in own_labels]
        return ContractText(document, hits, own, own_labels, self.date_order)

    def mentions(self, document: Document, sentences: list[TaggerInput] | None = None) -> list[Span]:
        """What the patterns and the tagger mark, in document offsets and in order. Only own labels can overlap."""
        contract = self.propose(document, sentences)
        return combine(contract.hits, contract.tagged)

    def record(
        self, document: Document, file: str, *, include_text: bool = False, sentences: list[TaggerInput] | None = None
    ) -> Record:
        """Make a document's record. `sentences` are its `tagger_inputs`, for a caller that has them already."""
        return self.decide(self.propose(document, sentences), file, include_text=include_text)

    def decide(self, contract: ContractText, file: str, *, include_text: bool = False) -> Record:
        """Make the record from what `propose` found. This is the only step that changes when a ranker is taught."""
        document = contract.document
        record = decide_record(contract, combine(contract.hits, contract.tagged), self.fields, self.languages)
        record.file, record.model = file, self.name
        record.text = document.text if include_text else None
        if self.clause_finder:
            record.clauses, record.clause_model = self.clause_finder.find(document), self.clause_finder.name
        return record

    def extract(self, source: Source, *, include_text: bool = False, ocr_threads: int | None = None) -> Record:
        """A file that cannot be read gives a record with the status "failed"."""
        try:
            document = read(source.read_bytes(), source.name, ocr_threads=ocr_threads)
            return self.record(document, source.name, include_text=include_text)
        except ReadError as error:
            return Record.failed(source.name, str(error), self.name)
        except Exception as error:
            # One file's fault must not cost a batch its other records.
            logger.exception("Extraction failed for %s", source.name)
            return Record.failed(source.name, f"LexiScan failed on this file ({type(error).__name__}).", self.name)
