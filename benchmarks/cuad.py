"""CUAD's contracts as our reader reads them, with the marked passages placed in that text."""

import json
import lzma
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from rapidfuzz import fuzz

from lexiscan.reading import read
from models.clauses.designs.patterns import TopicPatterns
from models.clauses.interface import ClauseDocument, Labelled, Topic

_LETTER = re.compile(r"[^\W_]")
_REACH = 6000
"""How far, in letters, a passage may have moved from its share of the way through the text."""
_LEAST_LIKENESS = 80
_LONG_OVERLAP = 80


def cuad_topics() -> list[Topic]:
    """CUAD's 37 passage topics. The file gives each a name, a definition and examples, one a line."""
    blocks = Path(__file__).with_name("cuad_topics.txt").read_text(encoding="utf-8").split("\n\n")
    return [Topic(name, definition, tuple(examples)) for name, definition, *examples in map(str.splitlines, blocks)]


def cuad_patterns() -> TopicPatterns:
    """The topics' patterns, in the same order. The file gives each a line, with " & " between its expressions."""
    blocks = Path(__file__).with_name("cuad_patterns.txt").read_text(encoding="utf-8").split("\n\n")
    return TopicPatterns([[line.split(" & ") for line in block.splitlines()[1:]] for block in blocks])


def read_cuad(data: Path, split: str, topics: Sequence[Topic]) -> Iterator[Labelled]:
    """From the split's PDFs, or where it has none, from its texts. A contract's group is its name."""
    with lzma.open(data / f"{split}.jsonl.xz", "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            pdf = data / split / f"{row['id']}.pdf"
            # The runs of spaces in CUAD's texts are left over from indents.
            plain = re.sub(r"[ \t\xa0]+", " ", row["text"]).encode()
            found = read(pdf.read_bytes(), pdf.name) if pdf.exists() else read(plain, "contract.txt")
            yield _labelled(ClauseDocument(found.text, found.sentences), row, topics)


def _labelled(document: ClauseDocument, row: dict, topics: Sequence[Topic]) -> Labelled:
    columns = {topic.name: column for column, topic in enumerate(topics)}
    marked = [span for span in row["spans"] if span["label"] in columns]
    starts, ends = np.array(document.sentences).T
    labels = np.zeros((len(starts), len(topics)), np.int8)
    passages = []
    for span, place in zip(marked, _places(document.text, row["text"], marked), strict=True):
        if place:
            shared = np.minimum(ends, place[1]) - np.maximum(starts, place[0])
            enough = np.minimum((ends - starts) / 2, min(_LONG_OVERLAP, shared.max()))
            labels[shared >= enough, columns[span["label"]]] = 1
            passages.append((columns[span["label"]], *place))
    return Labelled(document, labels, row["id"], passages)


def _places(text: str, source: str, spans: list[dict]) -> Iterator[tuple[int, int] | None]:
    """Only letters and digits are compared, because reading changes spaces, quotes and page furniture."""
    offsets = [letter.start() for letter in _LETTER.finditer(text)]
    letters = "".join(map(text.__getitem__, offsets))
    for span in spans:
        wanted = "".join(_LETTER.findall(source, span["start"], span["end"]))
        expected = len(letters) * span["start"] // len(source)
        exact = [match.start() for match in re.finditer(re.escape(wanted), letters)] if wanted else []
        if exact:
            first = min(exact, key=lambda place: abs(place - expected))
            yield offsets[first], offsets[first + len(wanted) - 1] + 1
            continue
        low = max(0, expected - _REACH - len(letters) // 20)
        window = letters[low : 2 * expected - low + len(wanted) + _REACH]
        near = fuzz.partial_ratio_alignment(wanted, window, score_cutoff=_LEAST_LIKENESS)
        yield (offsets[low + near.dest_start], offsets[low + near.dest_end - 1] + 1) if near else None
