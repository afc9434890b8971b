"""The contracts that the starter learns from, labelled by projecting their known values."""

import json
import lzma
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from pathlib import Path

from benchmarks import corpus
from lexiscan.extraction import tagger_inputs
from lexiscan.fields.schema import RECORD_KEYS
from lexiscan.known_values import KnownValues, project_values, read_register
from lexiscan.reading import Document, read
from models.tagging.interface import Example, TaggerInput
from models.text.spans import Span, by_sentence

SETS = ("nda", "cuad")
_FULL_WEIGHT_MENTIONS = 3
_VERSIONS_FOR_THE_TAGGER = 3


@dataclass(frozen=True)
class Contract:
    known: KnownValues
    document: Document


def read_contracts(data: Path, name: str, split: str) -> Iterator[Contract]:
    """A set's contracts: from the split's folder of PDFs, or where it has none, from its texts."""
    pdfs = data / name / split
    texts = {} if pdfs.is_dir() else _read_texts(data / name / f"{split}.jsonl.xz")
    for known in read_register(data / name / f"{split}-fields.jsonl"):
        if texts:
            yield Contract(known, read(texts[known.document].encode(), f"{known.document}.txt"))
        else:
            pdf = pdfs / f"{known.document}.pdf"
            yield Contract(known, read(pdf.read_bytes(), pdf.name))


def corpus_contracts(split: str) -> Iterator[Contract]:
    """The model-written contracts, each with two varied versions that share its name."""
    for written in corpus.versions(corpus.load(split), 2):
        values = {label: written.fields[key] for label, key in RECORD_KEYS.items()}
        yield Contract(KnownValues(written.id.split("-v")[0], 0, values), read(written.text.encode(), "contract.txt"))


def corpus_examples(split: str) -> list[Example]:
    """One example for each sentence of the model-written contracts and their varied versions, with the marked spans."""
    examples = []
    for written in corpus.versions(corpus.load(split), _VERSIONS_FOR_THE_TAGGER, seed=1):
        document = read(written.text.encode(), "contract.txt")
        sentences = tagger_inputs(document)
        marked = _within_sentences(sentences, _as_read(written.spans, written.text, document.text))
        examples += [
            Example(sentence, tuple(spans), written.id.split("-v")[0])
            for sentence, spans in zip(sentences, marked, strict=True)
            if all(span.end <= len(sentence.text) for span in spans)
        ]
    return examples


def _as_read(spans: list[Span], written: str, text: str) -> Iterator[Span]:
    """Move spans into the text that the reader made, which has other white space and may lack some words."""
    old, new = (list(re.finditer(r"\S+", one)) for one in (written, text))
    matcher = SequenceMatcher(None, [word[0] for word in old], [word[0] for word in new], autojunk=False)
    moved = {
        old[first + step].start() + inside: new[second + step].start() + inside
        for first, second, size in matcher.get_matching_blocks()
        for step in range(size)
        for inside in range(len(old[first + step][0]))
    }
    for span in spans:
        if span.start in moved and span.end - 1 in moved:
            yield Span(moved[span.start], moved[span.end - 1] + 1, span.label)


def _within_sentences(sentences: list[TaggerInput], spans: Iterable[Span]) -> list[list[Span]]:
    starts = [sentence.offset for sentence in sentences]
    return [
        [span.shifted(-start) for span in own] for start, own in zip(starts, by_sentence(starts, spans), strict=True)
    ]


def _read_texts(path: Path) -> dict[str, str]:
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        return {row["id"]: row["text"] for row in map(json.loads, lines)}


def weak_examples(contract: Contract) -> list[Example]:
    """One example a sentence. No set gives amounts, so the patterns' hits stand in as the MONEY labels."""
    projection = project_values(contract.document, contract.known)
    sentences = tagger_inputs(contract.document)
    examples = []
    for sentence, spans in zip(sentences, _within_sentences(sentences, projection.spans), strict=True):
        amounts = [hit for hit in sentence.hints if hit.label == "MONEY" and not any(map(hit.overlaps, spans))]
        labelled = tuple(sorted(Span(*span[:3]) for span in spans + amounts))
        examples.append(Example(sentence, labelled, contract.known.document, projection.unknown - {"MONEY"}))
    return _excuse_repeats(examples)


def _excuse_repeats(examples: list[Example]) -> list[Example]:
    """A running header must not outweigh the preamble, and a party's name must not be taught as O where unmarked."""

    def mentions(example: Example, *labels: str) -> list[str]:
        return [example.sentence.text[s.start : s.end].casefold() for s in example.spans if s.label in labels]

    names = {name for example in examples for name in mentions(example, "PARTY")}
    seen: Counter[str] = Counter()
    excused = []
    for example in examples:
        marked, text = mentions(example, "PARTY", "EDATE"), example.sentence.text.casefold()
        seen.update(marked)
        if marked and len(marked) == len(example.spans):
            example = replace(example, weight=min(1, _FULL_WEIGHT_MENTIONS / min(seen[name] for name in marked)))
        elif not marked and any(name in text for name in names):
            example = replace(example, unknown=example.unknown | {"PARTY"})
        excused.append(example)
    return excused
