"""A spaCy pipeline component that sets `doc.ents`. Import this module, then `nlp.add_pipe("lexiscan")`."""

from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import filter_spans

from lexiscan.extraction import Extractor
from lexiscan.reading import Document, Page
from lexiscan.reading.sentences import split_sentences
from lexiscan.values.dates import DateOrder


class ContractEntities:
    """Sets `doc.ents`, and `doc._.contract` to the record as a dict, which `DocBin` can store."""

    def __init__(self, extractor: Extractor, min_confidence: float) -> None:
        self.extractor = extractor
        self.min_confidence = min_confidence
        if not Doc.has_extension("contract"):
            Doc.set_extension("contract", default=None)

    def __call__(self, doc: Doc) -> Doc:
        # The reader would tidy the text, and spaCy's offsets must stay as they are.
        text = doc.text
        record = self.extractor.record(Document(text, split_sentences(text), [Page(1, 0, len(text))]), "")
        spans = [
            doc.char_span(entity.start, entity.end, entity.label, alignment_mode="expand")
            for entity in record.entities
            if entity.confidence >= self.min_confidence
        ]
        ours = filter_spans(span for span in spans if span)
        taken = {token.i for span in ours for token in span}
        doc.set_ents([*ours, *(span for span in doc.ents if taken.isdisjoint(range(span.start, span.end)))])
        doc._.contract = record.to_dict()
        return doc


@Language.factory(
    "lexiscan",
    assigns=["doc.ents", "token.ent_type", "token.ent_iob"],
    default_config={"model": None, "date_order": None, "min_confidence": 0.5},
)
def make_component(
    nlp: Language, name: str, model: str | None, date_order: DateOrder | None, min_confidence: float
) -> ContractEntities:
    return ContractEntities(Extractor(Path(model) if model else None, date_order=date_order), min_confidence)
