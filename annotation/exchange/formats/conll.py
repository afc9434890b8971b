"""CoNLL: a word on each line with its tag in the last column, and an empty line after each sentence."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from annotation.errors import RefusedError
from annotation.exchange.formats.texts import Given, LabelledText, line_of
from models.text.bio import OUTSIDE, bio_to_spans
from models.text.spans import Span

TAG = re.compile(r"O|[BIESLU]-\S.*")
NEW_DOCUMENT = "-DOCSTART-"
_AS_BIO = {"B": "B", "S": "B", "U": "B", "I": "I", "E": "I", "L": "I"}
_TRAILING_TAG = re.compile(r"\s(?:O|[BIESLU]-\S+(?: [^\W\d][\w/&-]*){0,4})\s*$")


class TaggedWord(NamedTuple):
    text: str
    tag: str
    line: int
    document: int = 0


def looks_like_conll(lines: Sequence[str]) -> bool:
    return 2 * sum(bool(_TRAILING_TAG.search(line[-100:])) for line in lines) >= len(lines)


def _columns(line: str) -> list[str]:
    """With tabs, a word may hold spaces. Without, only a label's name may, as Label Studio writes it."""
    cells = [cell.strip() for cell in line.strip().split("\t")]
    if len(cells) > 1:
        return cells
    cells = line.split()
    if len(cells) > 2 and not TAG.fullmatch(cells[-1]):
        for place in range(len(cells) - 2, 0, -1):
            if cells[place] != OUTSIDE and TAG.fullmatch(cells[place]):
                return [*cells[:place], " ".join(cells[place:])]
    return cells


def conll_sentences(name: str, content: str, *, bare: bool = False) -> Iterator[list[TaggedWord]]:
    """Read the sentences of a CoNLL file. With `bare`, a tag may be a label with no prefix."""
    sentence: list[TaggedWord] = []
    document = widest = 0
    numbered = False
    for number, line in enumerate(io.StringIO(content + "\n\n", newline=None), 1):
        columns = _columns(line)
        if not columns or columns[0] == NEW_DOCUMENT:
            document += bool(columns)
            if sentence:
                yield sentence
            sentence = []
            continue
        is_tag = TAG.fullmatch(columns[-1])
        if (line.startswith("#") and not is_tag and "\t" not in line) or (columns == [OUTSIDE] and line[0].isspace()):
            continue  # a comment, or a word that is only white space
        if len(columns) < 2 or not (is_tag or bare):
            raise RefusedError(
                f"{line_of(name, number)}: “{line.strip()[:60]}” is not a word followed by a tag such as O or B-PARTY."
            )
        if not widest:
            widest = len(columns)
            numbered = widest > 2 and _counts_words(content)
        if len(columns) != widest:
            raise RefusedError(f"{line_of(name, number)} has {len(columns)} columns, where others have {widest}.")
        sentence.append(TaggedWord(columns[numbered], columns[-1], number, document))


def _counts_words(content: str) -> bool:
    """Whether the first column numbers each sentence's words, as in CoNLL-U."""
    firsts = [line.split()[0] for line in content[:2000].splitlines() if line.strip() and not line.startswith("#")]
    return len(firsts) > 1 and all(first.isdigit() for first in firsts)


def tagged_text(words: Sequence[TaggedWord]) -> tuple[str, list[Span]]:
    """The words joined by spaces, and the spans of their BIO, IOB1, BIOES or BILUO tags."""
    starts = accumulate((len(word.text) + 1 for word in words), initial=0)
    tokens = [(start, start + len(word.text)) for start, word in zip(starts, words, strict=False)]
    tags, closed = [], False
    for word in words:
        prefix, label = (word.tag[0], word.tag[2:]) if word.tag[1:2] == "-" else ("I", word.tag)
        tags.append(OUTSIDE if word.tag == OUTSIDE else f"{'B' if closed else _AS_BIO.get(prefix, 'I')}-{label}")
        closed = prefix in "ESLU"
    return " ".join(word.text for word in words), bio_to_spans(tokens, tags)


def conll_texts(name: str, content: str) -> Iterator[LabelledText]:
    for document, sentences in groupby(conll_sentences(name, content), key=lambda words: words[0].document):
        for words in sentences:
            text, spans = tagged_text(words)
            within = f"{name}, document {document}" if document else ""
            yield LabelledText(line_of(name, words[0].line), text, [Given(spans)], within, tokenized=True)
