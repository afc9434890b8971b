"""spaCy's DocBin, in bounded memory.

A DocBin is one compressed MessagePack map with a column for each thing it stores. spaCy builds it whole, so here it
builds batches, whose columns wait on disk and are then joined.
"""

import struct
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import islice
from typing import IO, Any

BATCH = 1000
SETTINGS = ("version", "attrs")
BYTES_HEADER, LIST_HEADER = b"\xc6", b"\xdd"

Sentence = tuple[str, list[str], list[str]]
"""The text, its words and their BIO tags."""


def _batches(sentences: Iterator[Sentence]) -> Iterator[dict[str, Any]]:
    import srsly
    from spacy.tokens import Doc, DocBin
    from spacy.util import get_words_and_spaces
    from spacy.vocab import Vocab

    while True:
        batch, vocabulary = DocBin(attrs=["ENT_IOB", "ENT_TYPE"]), Vocab()
        for text, words, tags in islice(sentences, BATCH):
            tokens, spaces = get_words_and_spaces(words, text)
            batch.add(Doc(vocabulary, tokens, spaces, ents=list(_with_spaces(tokens, tags))))
        yield srsly.msgpack_loads(zlib.decompress(batch.to_bytes()))
        if len(batch) < BATCH:
            return


def _with_spaces(tokens: list[str], tags: list[str]) -> Iterator[str]:
    """spaCy makes a token of any white space but one space. It is inside a span if the next word is."""
    remaining = ["O", *reversed(tags)]
    for token in tokens:
        yield remaining.pop() if not token.isspace() else remaining[-1] if remaining[-1].startswith("I-") else "O"


def _message(sentences: Iterator[Sentence]) -> Iterator[bytes]:
    from srsly import msgpack_dumps

    with ExitStack() as stack:
        columns: dict[str, IO[bytes]] = {}
        sizes: Counter[str] = Counter()
        for batch in _batches(sentences):
            for name in batch.keys() - SETTINGS:
                part = batch[name]
                if name not in columns:
                    columns[name] = stack.enter_context(tempfile.TemporaryFile())
                columns[name].write(part if isinstance(part, bytes) else b"".join(map(msgpack_dumps, part)))
                sizes[name] += len(part)
        yield bytes([0x80 + len(batch)])
        for name, part in batch.items():
            yield msgpack_dumps(name)
            if name in SETTINGS:
                yield msgpack_dumps(part)
            else:
                yield (BYTES_HEADER if isinstance(part, bytes) else LIST_HEADER) + struct.pack(">I", sizes[name])
                columns[name].seek(0)
                yield from iter(partial(columns[name].read, 2**20), b"")


def docbin_pieces(sentences: Iterable[Sentence]) -> Iterator[bytes]:
    compressor = zlib.compressobj()
    yield from map(compressor.compress, _message(iter(sentences)))
    yield compressor.flush()
